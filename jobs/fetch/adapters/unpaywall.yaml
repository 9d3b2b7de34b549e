title: "Unpaywall: open copies"
base_url: https://api.unpaywall.org/v2
rate: {requests: 10, per_day: 100000}
contact: {parameter: email, required: true}

single:
  path: /{id}

id_scheme: doi
recheck_days: 30
holds: papers
paper: {doi: doi, open_url: best_oa_location.url_for_pdf, open_licence: best_oa_location.license}
check: {id: 10.1016/j.addr.2015.01.008}

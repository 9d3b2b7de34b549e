title: PMC's open full texts
base_url: https://pmc-oa-opendata.s3.amazonaws.com
rate: {requests: 20, connections: 8}  # none is published

# services/pmc.py finds an article's newest version, and follows this metadata to its XML.
single:
  path: /metadata/{id}.json

id_scheme: pmcid
recheck_days: 7
paper: {doi: doi, pmid: pmid, pmcid: pmcid, retracted: is_retracted}
check: {id: PMC4558893}

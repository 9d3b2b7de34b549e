title: "RxNav: a drug's RxCUI, by its UNII"
base_url: https://rxnav.nlm.nih.gov/REST
rate: {requests: 20}
single:
  path: /rxcui.json
  parameters: {idtype: UNII_CODE, id: "{id}"}
id_pattern: "[0-9A-Z]{10}"
recheck_days: 30
holds: terms
check: {id: 9100L32L2N}

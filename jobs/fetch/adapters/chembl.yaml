title: "ChEMBL: a drug's id and development codes, by its name"
base_url: https://www.ebi.ac.uk/chembl/api/data
rate: {requests: 5}  # none is published
single:
  path: /molecule.json
  parameters: {pref_name__iexact: "{id}", limit: 2}
recheck_days: 90
holds: terms
check: {id: aspirin}

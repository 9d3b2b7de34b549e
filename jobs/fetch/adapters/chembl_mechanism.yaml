title: "ChEMBL: a drug's mechanisms of action, by its ChEMBL id"
extends: chembl
single:
  path: /mechanism.json
  parameters: {parent_molecule_chembl_id: "{id}", limit: 1000}
id_pattern: CHEMBL\d+
recheck_days: 90
holds: terms
check: {id: CHEMBL3137343}

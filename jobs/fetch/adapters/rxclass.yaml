title: "RxNav: a drug's established classes, by its RxCUI"
extends: rxnav
single:
  path: /rxclass/class/byRxcui.json
  parameters: {rxcui: "{id}", relaSource: DAILYMED, relas: has_epc}
id_pattern: '\d+'
recheck_days: 30
holds: terms
check: {id: "6809"}

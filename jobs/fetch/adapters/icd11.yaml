title: "ICD-11: a condition's code, by its name"
base_url: https://id.who.int/icd
rate: {requests: 5}  # none is published
authentication:
  kind: oauth
  token_url: https://icdaccessmanagement.who.int/connect/token
  scope: icdapi_access
  how: free at https://icd.who.int/icdapi
headers: {API-Version: v2, Accept-Language: en, Accept: application/json}
error: error && errorMessage
single:
  path: /release/11/2026-01/mms/search
  parameters: {q: "{id}", flatResults: true, highlightingEnabled: false}
recheck_days: 180
holds: terms
check: {id: obesity}

title: AccessGUDID devices, by device identifier
base_url: https://accessgudid.nlm.nih.gov/api/v3
rate: {requests: 5}  # none is published
error: error

single:
  path: /devices/lookup.json
  parameters: {di: "{id}"}

check: {id: "08717648200274"}

title: FAERS adverse-event reports, from openFDA
extends: openfda

search:
  path: /drug/event.json
  parameters: {sort: "receivedate:asc"}
  query: {search: "({query})"}
  dates: {search: "receiptdate:[{since:%Y%m%d} TO {until:%Y%m%d}]"}
  records: results
  total: meta.results.total
  paging: {style: link, size_parameter: limit, size: 500}
single:
  path: /drug/event.json
  parameters: {search: "safetyreportid:{id:quoted}", limit: 1}
  records: results

id: safetyreportid
id_pattern: '\d+(-\w)?'
overlap_days: 270  # reports are published by the quarter, some months after it ends
check: {query: "patient.drug.medicinalproduct:carvedilol", id: "10003301"}

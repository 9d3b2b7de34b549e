title: GUDID devices, from openFDA
extends: openfda

search:
  path: /device/udi.json
  parameters: {sort: "publish_date:asc"}
  query: {search: "({query})"}
  dates: {search: "public_version_date:[{since} TO {until}]"}
  records: results
  total: meta.results.total
  paging: {style: link, size_parameter: limit, size: 500}
single:
  path: /device/udi.json
  parameters: {search: "identifiers.id:{id:quoted}", limit: 1}
  records: results

id: identifiers[?type == 'Primary'].id
overlap_days: 45
check: {query: "brand_name:stent", id: "08717648200274"}

title: openFDA drug labels
base_url: https://api.fda.gov
rate: {requests: 240, seconds: 60, per_day: 1000}
rate_with_key: {requests: 240, seconds: 60, per_day: 120000}
authentication: {kind: parameter, name: api_key, required: false, how: "free at https://open.fda.gov/apis/authentication/"}
error: error
no_match: NOT_FOUND

# `skip` ends at 25,000 records, and the Link header does not.
search:
  path: /drug/label.json
  parameters: {sort: "effective_time:asc"}
  query: {search: "({query})"}
  dates: {search: "effective_time:[{since:%Y%m%d} TO {until:%Y%m%d}]"}
  records: results
  total: meta.results.total
  paging: {style: link, size_parameter: limit, size: 100}
single:
  path: /drug/label.json
  parameters: {search: "set_id:{id:quoted}", limit: 1}
  records: results

id: set_id
id_pattern: "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
overlap_days: 90  # a label reaches openFDA some time after it takes effect
check: {query: "openfda.generic_name:carvedilol", id: 9525f887-a055-4e33-8e92-898d42828cd1}

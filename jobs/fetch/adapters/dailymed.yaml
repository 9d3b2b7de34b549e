title: DailyMed drug labels
base_url: https://dailymed.nlm.nih.gov/dailymed/services/v2
rate: {requests: 5}  # none is published

listing:
  path: /spls.json
  query: {drug_name: "{query}"}
  dates: {published_date: "{since}", published_date_comparison: gte}
  records: data
  total: metadata.total_elements
  paging: {style: page, parameter: page, size_parameter: pagesize, size: 100}
versions:
  path: /spls.json
  parameters: {setid: "{id}"}
  records: data
single:
  path: /spls/{id}.xml
  reply: xml

id: setid
id_pattern: "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
version: spl_version
deletes: true
overlap_days: 4
check: {query: carvedilol, id: 9525f887-a055-4e33-8e92-898d42828cd1}

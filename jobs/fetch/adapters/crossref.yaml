title: "Crossref: citations and retractions"
base_url: https://api.crossref.org
rate: {requests: 5, connections: 1}
rate_with_key: {requests: 10, connections: 3}
contact: {parameter: mailto}

search:
  path: /works
  query: {query: "{query}"}
  dates: {filter: "from-index-date:{since},until-index-date:{until}"}
  records: message.items
  total: message."total-results"
  paging: {style: scroll, parameter: cursor, first: "*", next: message."next-cursor", size_parameter: rows, size: 500}
  weight: 5  # lists have a fifth of the rate of single records
single:
  path: /works/{id}
  records: message

id: DOI
id_scheme: doi
recheck_days: 30
holds: papers
paper:
  doi: DOI
  cited_by: '"is-referenced-by-count"'
  cites: reference[].DOI
  retracted: contains("updated-by"[].type || `[]`, 'retraction')
check: {id: 10.1016/j.addr.2015.01.008}

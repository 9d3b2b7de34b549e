title: "CORE: copies in repositories"
base_url: https://api.core.ac.uk/v3
rate: {requests: 25, seconds: 60, per_day: 1000, connections: 1}
authentication: {kind: bearer, how: "free at https://core.ac.uk/services/api"}

search: &search
  path: /search/works
  query: {q: "{query}"}
  records: results
  total: totalHits
  paging: {style: offset, parameter: offset, size_parameter: limit, size: 100, most: 10000}
batch:
  <<: *search
  query: {}
  parameters: {q: "{ids}"}
  each_id: doi:{id:quoted}
  separator: " OR "
  ids: 25

id: doi || id
id_scheme: doi
leads: pubmedId
recheck_days: 90
holds: papers
paper: {doi: doi, pmid: pubmedId, cited_by: citationCount, open_url: downloadUrl}
check: {id: 10.1016/j.addr.2015.01.008}

title: "OpenAlex: identifiers, citations, open copies, retractions"
base_url: https://api.openalex.org
rate: {requests: 100, connections: 8}
authentication: {kind: parameter, name: api_key, how: "free at https://openalex.org/settings/api"}
throttled: [403]

search:
  path: /works
  parameters: {select: &fields "id,doi,ids,cited_by_count,referenced_works,is_retracted,best_oa_location"}
  query: {search: "{query}"}
  dates: {filter: "from_publication_date:{since},to_publication_date:{until}"}
  records: results
  total: meta.count
  paging: {style: token, parameter: cursor, first: "*", next: meta.next_cursor, size_parameter: per_page, size: 100}
single:  # unlike lists, these cost nothing of the daily budget
  path: /works/https://doi.org/{id}
  parameters: {select: *fields}

id: doi || id
id_scheme: doi
leads: ids.pmid
overlap_days: 90
recheck_days: 30
holds: papers
paper:
  doi: doi
  pmid: ids.pmid
  pmcid: ids.pmcid
  cited_by: cited_by_count
  cites: referenced_works
  retracted: is_retracted
  open_url: best_oa_location.pdf_url
  open_licence: best_oa_location.license
check: {id: 10.1016/j.addr.2015.01.008}

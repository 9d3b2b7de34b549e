title: "Semantic Scholar: identifiers, citations, open copies"
base_url: https://api.semanticscholar.org/graph/v1
rate: {requests: 1, connections: 1}
authentication: {kind: header, name: x-api-key, how: "free at https://www.semanticscholar.org/product/api"}
no_match: No valid paper ids

search:
  path: /paper/search
  parameters: &fields {fields: "externalIds,citationCount,openAccessPdf"}
  query: {query: "{query}"}
  records: data
  total: total
  paging: {style: offset, parameter: offset, size_parameter: limit, size: 100, most: 1000}
batch:
  path: /paper/batch
  parameters: *fields
  json: {ids: ["DOI:{id}"]}
  ids: 500

id: externalIds.DOI || paperId
id_scheme: doi
leads: externalIds.PubMed
recheck_days: 30
holds: papers
paper:
  doi: externalIds.DOI
  pmid: externalIds.PubMed
  pmcid: externalIds.PubMedCentral
  cited_by: citationCount
  open_url: openAccessPdf.url
  open_licence: openAccessPdf.license
check: {id: 10.1016/j.addr.2015.01.008}

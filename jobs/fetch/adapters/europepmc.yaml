title: Europe PMC's open full texts
base_url: https://www.ebi.ac.uk/europepmc/webservices/rest
rate: {requests: 5}  # none is published
error: errCode && [errCode, errMsg]

listing:
  path: /search
  parameters: {format: json, resultType: core}  # only `core` results name the licence
  query: {query: "({query})"}
  dates: {query: "UPDATE_DATE:[{since} TO {until}]"}
  records: resultList.result
  total: hitCount
  paging: {style: token, parameter: cursorMark, first: "*", next: nextCursorMark, size_parameter: pageSize, size: 500}
versions:
  path: /search
  parameters: {format: json, resultType: core, query: "PMCID:{id}"}
  records: resultList.result
single:
  path: /{id}/fullTextXML
  reply: xml

id: pmcid || join(':', [source, id])
id_scheme: pmcid
version: dateOfRevision || firstIndexDate
licence: pmcid && isOpenAccess == 'Y' && (license || 'open access') || ''
check: {query: heart failure, id: PMC4558893}

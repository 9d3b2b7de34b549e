title: ClinicalTrials.gov studies
base_url: https://clinicaltrials.gov/api/v2
rate: {requests: 50, seconds: 60, connections: 2}  # as users report it; none is published

search: &search
  path: /studies
  parameters: {countTotal: true}
  query: {query.term: "{query}"}
  dates: {filter.advanced: "AREA[LastUpdatePostDate]RANGE[{since},{until|MAX}]"}
  records: studies
  total: totalCount
  paging: &pages {style: token, parameter: pageToken, next: nextPageToken, size_parameter: pageSize, size: 500}
listing:
  <<: *search
  parameters: {countTotal: true, fields: &fields "NCTId,LastUpdatePostDate,ReferencePMID,ReferenceType"}
  paging: {<<: *pages, size: 1000}
versions:
  path: /studies
  parameters: {filter.ids: "{ids}", fields: *fields}
  ids: 200
  records: studies
  paging: *pages
batch:
  path: /studies
  parameters: {filter.ids: "{ids}"}
  ids: 200
  records: studies
  paging: *pages
single:
  path: /studies/{id}

id: protocolSection.identificationModule.nctId
id_scheme: nct
version: protocolSection.statusModule.lastUpdatePostDateStruct.date
leads: protocolSection.referencesModule.references[?type == 'RESULT' || type == 'DERIVED'].pmid
deletes: true
overlap_days: 4  # updates are posted on working days only
topic:
  condition: AREA[ConditionSearch]"{words}"
  treatment: AREA[InterventionSearch]"{words}"
  other: '"{words}"'
check: {query: heart failure, id: NCT03036124}

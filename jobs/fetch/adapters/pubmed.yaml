title: PubMed citations and abstracts
base_url: https://eutils.ncbi.nlm.nih.gov/entrez/eutils
rate: {requests: 3, connections: 3}
rate_with_key: {requests: 10, connections: 6}
authentication: {kind: parameter, name: api_key, required: false, how: "free at https://account.ncbi.nlm.nih.gov/settings/"}
contact: {parameter: email}
error: error || esearchresult.ERROR

# services/pubmed.py splits a large search, and cuts a reply into its records.
listing:
  path: /esearch.fcgi
  method: POST
  parameters: {db: pubmed, retmode: json, tool: medkg}
  query: {term: "{query}"}
  dates: {mindate: "{since:%Y/%m/%d}", maxdate: "{until:%Y/%m/%d}"}
  records: esearchresult
batch:
  path: /efetch.fcgi
  method: POST
  parameters: {db: pubmed, retmode: xml, tool: medkg, id: "{ids}"}
  reply: xml
  ids: 200

id: "@"
id_scheme: pmid
topic:
  condition: '"{words}"[tiab] OR "{words}"[mh]'
  other: '"{words}"[tiab]'
  # The words catch reports that are not indexed yet.
  restriction: >-
    "clinical trial"[pt] OR "meta-analysis"[pt] OR "systematic review"[pt] OR "guideline"[pt]
    OR "randomized"[tiab] OR "randomised"[tiab]
check: {query: heart failure, id: "31535829"}

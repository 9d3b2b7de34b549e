-- Each service's latest reply about a paper, drug or condition.
SELECT source, lookup_id, doi, pmid, pmcid, cited_by, cites, retracted, open_url, open_licence, content, fetched_at
FROM (
    SELECT *, row_number() OVER (PARTITION BY source, lookup_id ORDER BY fetched_at DESC) AS recency FROM stored_lookups
) AS replies
WHERE recency = 1

-- The services disagree, on citation counts above all, so each keeps its own row.
SELECT source, doi, pmid, pmcid, cited_by, cites, retracted, open_url, open_licence, fetched_at
FROM lookups
WHERE coalesce(doi, pmid, pmcid) IS NOT NULL

-- A work is one thing published several ways. It is retracted when any of its documents, a notice
-- or a service says so.
WITH members AS (
    SELECT doc_id, pmid, pmcid, doi, retracted,
        coalesce(min(work_key) OVER (PARTITION BY coalesce(shared_id, doc_id)), shared_id, doc_id) AS work_id
    FROM live_documents
),
notices AS (
    SELECT DISTINCT name AS target
    FROM stated_terms
    WHERE kind = 'retracts'
    UNION
    SELECT coalesce(doi, pmcid) FROM paper_lookups WHERE retracted
)
SELECT members.doc_id, members.work_id,
    bool_or(members.retracted OR coalesce(by_pmid.target, by_pmcid.target, by_doi.target) IS NOT NULL)
        OVER (PARTITION BY members.work_id) AS retracted
FROM members
LEFT JOIN notices AS by_pmid ON members.pmid = by_pmid.target
LEFT JOIN notices AS by_pmcid ON members.pmcid = by_pmcid.target
LEFT JOIN notices AS by_doi ON members.doi = by_doi.target

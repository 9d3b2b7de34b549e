-- A work is one thing published several ways. It is retracted when any of its documents, a notice
-- or a service says so.
WITH stated AS (
    SELECT doc_id, source, pmid, pmcid, doi, retracted,
        coalesce(min(work_key) OVER (PARTITION BY coalesce(shared_id, doc_id)), shared_id, doc_id) AS work_id
    FROM live_documents
),
-- A PDF seldom states a PMID or a set id. It has a DOI, or the codes of a label's products.
marks AS (
    SELECT doc_id, source, work_id, 'doi:' || doi AS mark FROM stated WHERE doi IS NOT NULL
    UNION ALL
    SELECT stated.doc_id, stated.source, stated.work_id, term.code
    FROM stated_terms AS term
    JOIN stated ON term.doc_id = stated.doc_id
    WHERE term.kind = 'product' AND term.code IS NOT NULL
),
copies AS (
    SELECT pdf.doc_id,
        coalesce(min(CASE WHEN other.source <> 'pdf' THEN other.work_id END), min(other.work_id)) AS work_id
    FROM marks AS pdf
    JOIN marks AS other ON pdf.mark = other.mark
    WHERE pdf.source = 'pdf'
    GROUP BY pdf.doc_id
    HAVING count(DISTINCT CASE WHEN other.source <> 'pdf' THEN other.work_id END) <= 1
),
members AS (
    SELECT stated.doc_id, pmid, pmcid, doi, retracted, coalesce(copies.work_id, stated.work_id) AS work_id
    FROM stated
    LEFT JOIN copies ON stated.doc_id = copies.doc_id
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

-- From what a document says of a trial, and from the papers that a trial's record lists as its own.
WITH aliases AS (
    SELECT term.name AS alias, min(study.source_id) AS study_id
    FROM stated_terms AS term
    JOIN current_versions AS study ON term.doc_id = study.doc_id
    WHERE term.kind = 'registration' AND study.source = 'ctgov'
    GROUP BY term.name
),
claims AS (
    SELECT coalesce(aliases.study_id, link.study_id) AS study_id, link.doc_id, link.relation, link.reason
    FROM study_links AS link
    LEFT JOIN aliases ON link.study_id = aliases.alias AND link.relation <> 'record'
    UNION ALL
    -- Sponsors also file earlier papers and reviews as results, which cannot be reports of the trial.
    SELECT study.source_id, paper.doc_id, 'reports', 'listed as a result in the trial''s record'
    FROM stated_terms AS term
    JOIN live_documents AS study ON term.doc_id = study.doc_id
    JOIN live_documents AS paper ON term.name = paper.pmid
    WHERE term.kind = 'reference' AND term.subject = 'RESULT' AND paper.year > study.year
        AND instr(lower(concat_ws(' ', paper.document_types)), 'review') = 0
)
SELECT study_id, doc_id, relation, reason
FROM (
    SELECT *, row_number() OVER (
        PARTITION BY study_id, doc_id
        ORDER BY CASE relation WHEN 'record' THEN 1 WHEN 'reports' THEN 2 ELSE 3 END, reason
    ) AS strength
    FROM claims
) AS ranked
WHERE strength = 1

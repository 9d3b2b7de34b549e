-- Each figure's mean over the documents of a source or a condition. Every document weighs the same, however long.
WITH conditions AS (
    SELECT link.doc_id, concept_id FROM study_conditions JOIN study_documents AS link USING (study_id)
    WHERE relation <> 'cites' AND concept_id IS NOT NULL
    UNION
    SELECT doc_id, concept_id FROM mentions JOIN (SELECT doc_id, length(title) AS title_end FROM live_documents) USING (doc_id)
    WHERE family = 'condition' AND end_char <= title_end AND concept_id IS NOT NULL
),
-- Those of the report before stay, so that they can be compared.
commonest AS (
    SELECT concept_id FROM conditions GROUP BY concept_id
    ORDER BY list_contains($conditions::VARCHAR[], concept_id) AND count(*) > 1 DESC, count(*) DESC, concept_id LIMIT 15
),
members AS (
    SELECT doc_id, 'source' AS section, unnest(['all', source]) AS subject FROM extracted
    UNION ALL SELECT doc_id, 'condition', concept_id FROM conditions SEMI JOIN commonest USING (concept_id)
),
figures AS (
    SELECT doc_id, name, value FROM document_figures UNION ALL SELECT doc_id, 'documents', NULL FROM extracted
)
SELECT section, subject, name, coalesce(cohort, 'all') AS cohort, coalesce(avg(value), count(*)) AS value, count(*) AS cases,
    stddev_samp(value) AS deviation
FROM members JOIN figures USING (doc_id) JOIN extracted USING (doc_id)
GROUP BY GROUPING SETS ((section, subject, name), (section, subject, name, cohort))
HAVING grouping(cohort) = 1 OR cohort IS NOT NULL
ORDER BY ALL

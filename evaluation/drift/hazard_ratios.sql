-- The median of new documents beside that of older ones: by source, and for one drug, outcome and population.
WITH ratios AS (
    SELECT doc_id, study_id, fact_id, source, cohort, value, lower(concat_ws('|', outcome, subgroup)) AS question
    FROM effects JOIN extracted USING (doc_id)
    WHERE measure = 'HR' AND value IS NOT NULL AND len(flags) = 0 AND cohort IS NOT NULL
),
grouped AS (
    SELECT source AS subject, '' AS question, 20 AS fewest, * EXCLUDE (question) FROM ratios
    UNION ALL
    SELECT concept_id, question, 3, ratios.* EXCLUDE (question) FROM ratios
    JOIN (SELECT DISTINCT study_id, concept_id FROM study_interventions WHERE role = 'tested') USING (study_id)
    WHERE concept_id IS NOT NULL AND question <> ''
),
-- One for each document first, or a table of subgroups would outvote the trials.
by_document AS (
    SELECT subject, question, fewest, cohort, median(value) AS value, min(fact_id) AS fact_id
    FROM grouped GROUP BY subject, question, fewest, cohort, doc_id
)
SELECT 'hazard ratios' AS section, subject, if(question = '', 'median', 'median of one outcome, ' || md5(question)[:6]) AS name,
    cohort, median(value) AS value, count(*) AS cases, [min(fact_id)] AS ids
FROM by_document
GROUP BY subject, question, fewest, cohort
HAVING count(*) >= fewest
QUALIFY count(*) OVER (PARTITION BY subject, question) = 2
ORDER BY ALL

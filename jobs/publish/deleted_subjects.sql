-- What these versions were about: the trials that they report, and the concepts of a title, arms or conditions.
WITH attempts AS (
    SELECT version_id, attempt_id FROM winning_attempts WHERE version_id IN (SELECT unnest($versions::VARCHAR[]))
),
titles AS (
    SELECT version_id, length(title) AS title_end FROM stored_documents JOIN attempts USING (version_id, attempt_id)
),
subjects AS (
    SELECT version_id, concept_id AS subject FROM stored_mentions JOIN attempts USING (version_id, attempt_id)
    JOIN titles USING (version_id) WHERE start_char < title_end
    UNION SELECT version_id, concept_id FROM stored_study_interventions JOIN attempts USING (version_id, attempt_id)
    WHERE role = 'tested'
    UNION SELECT version_id, concept_id FROM stored_study_conditions JOIN attempts USING (version_id, attempt_id)
    UNION SELECT version_id, study_id FROM stored_study_links JOIN attempts USING (version_id, attempt_id)
    WHERE relation <> 'cites'
)
SELECT version_id, list(subject ORDER BY subject) FROM subjects WHERE subject IS NOT NULL GROUP BY version_id

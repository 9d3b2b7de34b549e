-- Drugs with the condition that they are most tried for, and the trials of that; then concepts that many documents name.
WITH topics AS (
    SELECT drug.concept_id AS drug_id, drug.concept_id || ' ' || condition.concept_id AS subject, list(DISTINCT drug.doc_id) AS trials
    FROM study_interventions AS drug JOIN study_conditions AS condition USING (study_id)
    WHERE role = 'tested' AND subject IS NOT NULL
    GROUP BY drug_id, subject
    QUALIFY list_contains($earlier::VARCHAR[], subject)
        OR row_number() OVER (PARTITION BY drug_id ORDER BY len(trials) DESC, subject) = 1
),
queries AS (
    SELECT subject, trials, len(trials) AS weight FROM topics
    UNION ALL
    SELECT concept_id, [], -1 / count(DISTINCT doc_id) FROM mentions
    WHERE concept_id IS NOT NULL AND family IN ('drug', 'condition') GROUP BY concept_id
)
SELECT subject, trials FROM queries
ORDER BY list_contains($earlier::VARCHAR[], subject) DESC, weight DESC, subject LIMIT 30

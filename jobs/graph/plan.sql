-- The documents that the graph lacks, holds otherwise, or should not hold, each with all that a task needs to read it.
-- Deletions come first. The rest lie in the order of their attempts, so that a task reads few files.
WITH wanted AS (
    SELECT doc_id, any_value(version_id) AS version_id, map(list(stage), list(attempt_id)) AS attempts,
        map(list(stage), list(activity_id)) AS activities,
        -- An attempt that holds for a new model keeps its id, under another activity.
        string_agg(activity_id, ' ' ORDER BY stage) AS made_by,
        -- A vector weighs about as much as ten other rows.
        sum(CASE stage WHEN 'parse' THEN 1 WHEN 'embed' THEN 10 * row_count ELSE row_count END)::BIGINT AS rows
    FROM chosen_attempts
    WHERE stage <> 'ingest' AND (stage <> 'embed' OR model = $encoder)
    GROUP BY doc_id
),
planned AS (
    SELECT doc_id, version_id, attempts, activities, rows, work_id, retracted, coalesce(studies, MAP {}) AS studies,
        md5(fingerprint || made_by || $mapping) AS fingerprint
    FROM wanted
    JOIN fingerprints USING (doc_id)
    JOIN all_works USING (doc_id)
    LEFT JOIN (
        SELECT doc_id, map(list(study_id), list([relation, reason])) AS studies FROM all_study_documents GROUP BY doc_id
    ) USING (doc_id)
)
SELECT doc_id, planned.* EXCLUDE (doc_id), coalesce(held.rows, 0) AS held_rows
FROM planned
FULL JOIN (SELECT id AS doc_id, fingerprint, rows FROM held_documents) AS held USING (doc_id)
WHERE planned.fingerprint IS NULL OR planned.fingerprint IS DISTINCT FROM held.fingerprint
ORDER BY version_id IS NOT NULL, attempts['extract'], attempts['parse'], doc_id

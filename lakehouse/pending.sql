-- Every stored record is parsed; later stages see only each document's current version.
WITH pending AS (
    SELECT earlier.*
    FROM winning_attempts AS earlier
    LEFT JOIN winning_attempts AS done ON done.version_id = earlier.version_id AND done.stage = $stage
    WHERE earlier.stage = $after AND earlier.status = 'done'
        AND done.recipe IS DISTINCT FROM earlier.recipe || ' > ' || $step
        -- A step that names no model is done by any.
        AND NOT coalesce(starts_with(done.recipe, earlier.recipe || ' > ' || $step || ' ('), false)
        AND ($after = 'ingest' OR earlier.version_id IN (SELECT version_id FROM live_attempts WHERE stage = $after))
),
history AS (
    SELECT version_id, map(list(stage), list(attempt_id)) AS attempts, max(attempt_id) FILTER (stage = 'ingest') AS pack
    FROM winning_attempts
    WHERE version_id IN (SELECT version_id FROM pending)
    GROUP BY version_id
)
SELECT version_id, origin, size, doc_id, source, source_id, revision, recipe, attempts
FROM pending
JOIN history USING (version_id)
-- Records that arrived together lie in the same files.
ORDER BY recipe, pack, origin, version_id

-- Every stored record is parsed; later stages see only each document's current version.
WITH pending AS (
    SELECT prior.*, CASE WHEN done.status = 'done' THEN done END AS earlier
    FROM winning_attempts AS prior
    LEFT JOIN winning_attempts AS done ON done.version_id = prior.version_id AND done.stage = $stage
    -- A PDF is parsed once it has been released.
    WHERE (prior.stage = $after OR ($after = 'ingest' AND prior.stage = 'postpdf')) AND prior.status = 'done'
        AND coalesce(done.holds_for, done.recipe) IS DISTINCT FROM prior.recipe || ' > ' || $step
        -- A step that names no model is done by any.
        AND NOT coalesce(starts_with(coalesce(done.holds_for, done.recipe), prior.recipe || ' > ' || $step || ' ('), false)
        AND ($after = 'ingest' OR prior.version_id IN (SELECT version_id FROM live_attempts WHERE stage = $after))
),
history AS (
    SELECT version_id, map(list(stage), list(attempt_id)) AS attempts, max(attempt_id) FILTER (stage = 'ingest') AS pack
    FROM winning_attempts
    WHERE version_id IN (SELECT version_id FROM pending)
    GROUP BY version_id
)
SELECT version_id, origin, size, doc_id, source, source_id, revision, recipe, attempts, earlier
FROM pending
JOIN history USING (version_id)
-- Records that arrived together lie in the same files.
ORDER BY recipe, pack, origin, version_id

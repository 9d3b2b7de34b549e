-- A letter is mended once its input has been replaced: by another version of a document that was parsed, and otherwise
-- by a later arrival under the same PDF key or from the same origin. Reading a file again leaves notes, which overrule.
WITH failures AS (
    SELECT *, doc_id IS NOT NULL AND stage NOT IN ('parse', 'pdf_read', 'postpdf') AS was_parsed
    FROM winning_attempts
    WHERE status = 'failed'
),
arrivals AS (
    SELECT version_id, attempt_id < max(attempt_id) OVER (PARTITION BY coalesce(doc_id, origin)) AS replaced
    FROM winning_attempts
    WHERE stage = 'ingest'
        AND coalesce(doc_id, origin) IN (SELECT coalesce(doc_id, origin) FROM failures WHERE NOT was_parsed)
),
notes AS (
    SELECT version_id, attempt_id, max_by(state, noted_at) AS state FROM stored_letter_notes GROUP BY version_id, attempt_id
)
SELECT letter.origin, letter.stage, letter.reason, letter.doc_id, letter.version_id, letter.finished_at,
    substr(md5(letter.version_id || letter.stage), 1, 12) AS letter_id,
    coalesce(
        notes.state,
        CASE WHEN (letter.was_parsed AND newest.version_id IS NULL) OR (NOT letter.was_parsed AND arrivals.replaced)
            THEN 'mended' ELSE 'open' END
    ) AS state
FROM failures AS letter
LEFT JOIN notes ON letter.version_id = notes.version_id AND letter.attempt_id = notes.attempt_id
LEFT JOIN arrivals ON letter.version_id = arrivals.version_id
LEFT JOIN current_versions AS newest ON letter.version_id = newest.version_id

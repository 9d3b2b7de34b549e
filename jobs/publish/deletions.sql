-- Documents that were held until their source deleted them, the latest first, each with its last version.
WITH ended AS (
    SELECT parsed.doc_id, min(received.finished_at) FILTER (NOT parsed.deleted) AS stored_at,
        max(received.finished_at) FILTER (parsed.deleted) AS deleted_at,
        arg_max(parsed.version_id, (parsed.revision, parsed.version_id)) FILTER (NOT parsed.deleted) AS version_id
    FROM winning_attempts AS parsed
    JOIN (SELECT version_id, min(finished_at) AS finished_at FROM stored_ledger WHERE stage = 'ingest' GROUP BY ALL)
        AS received USING (version_id)
    WHERE parsed.stage = 'parse' AND parsed.status = 'done'
        AND parsed.doc_id IN (SELECT doc_id FROM winning_attempts WHERE deleted EXCEPT SELECT doc_id FROM current_versions)
    GROUP BY parsed.doc_id
)
SELECT doc_id, version_id, strftime(stored_at, '%Y-%m-%d') AS stored_on, strftime(deleted_at, '%Y-%m-%d') AS deleted_on
FROM ended WHERE stored_at IS NOT NULL
ORDER BY deleted_at DESC, doc_id LIMIT $most

-- Where the newest version of each PDF stands at the gate. Attempt ids sort by time.
SELECT stored.doc_id, stored.source_id AS doc_key,
    CASE
        WHEN reading.status = 'failed' THEN 'failed'
        WHEN reading.status = 'pdf_ir_ready' AND released.attempt_id > reading.attempt_id THEN 'released'
        WHEN reading.status = 'pdf_ir_ready' THEN 'pdf_ir_ready'
        ELSE 'pdf_downloaded'
    END AS status,
    reading.model AS reader, reading.reason, stored.origin, stored.size AS bytes, stored.version_id
FROM (
    SELECT *, row_number() OVER (PARTITION BY doc_id ORDER BY revision DESC, attempt_id DESC, version_id) AS newness
    FROM winning_attempts
    WHERE stage = 'ingest' AND status = 'pdf_downloaded'
) AS stored
LEFT JOIN winning_attempts AS reading ON stored.version_id = reading.version_id AND reading.stage = 'pdf_read'
LEFT JOIN winning_attempts AS released ON stored.version_id = released.version_id AND released.stage = 'postpdf'
WHERE stored.newness = 1

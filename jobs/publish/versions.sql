-- Every stored version of each document, the oldest first, with what a registry record then said of its trial.
WITH attempts AS (
    SELECT * FROM winning_attempts WHERE status = 'done'
),
received AS (
    SELECT version_id, min(finished_at) AS stored_at FROM stored_ledger WHERE stage = 'ingest' GROUP BY version_id
)
SELECT parsed.doc_id, parsed.version_id, strftime(stored_at, '%Y-%m-%dT%H:%M:%S') AS stored_at, parsed.revision,
    extracted.attempt_id IS NOT NULL AS was_extracted, study.status, has_results, enrollment, completion_date
FROM attempts AS parsed
JOIN received USING (version_id)
LEFT JOIN attempts AS extracted ON extracted.version_id = parsed.version_id AND extracted.stage = 'extract'
LEFT JOIN stored_studies AS study ON study.version_id = parsed.version_id AND study.attempt_id = extracted.attempt_id
WHERE parsed.stage = 'parse' AND NOT parsed.deleted AND parsed.doc_id IN (SELECT doc_id FROM live_attempts)
ORDER BY parsed.doc_id, stored_at, parsed.revision, parsed.version_id

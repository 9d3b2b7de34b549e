SELECT origin, stage, reason, doc_id, version_id, finished_at
FROM winning_attempts
WHERE status = 'failed'

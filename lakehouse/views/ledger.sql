-- A record's ids are known once it is parsed.
SELECT parsed.doc_id, parsed.source, parsed.source_id, attempt.stage, attempt.status, attempt.reason, attempt.origin,
    attempt.version_id, attempt.row_count, attempt.activity_id, attempt.finished_at
FROM winning_attempts AS attempt
LEFT JOIN winning_attempts AS parsed ON attempt.version_id = parsed.version_id AND parsed.stage = 'parse'

-- A record's ids are known once it is parsed. A PDF's are given with it.
SELECT coalesce(parsed.doc_id, attempt.doc_id) AS doc_id, coalesce(parsed.source, attempt.source) AS source,
    coalesce(parsed.source_id, attempt.source_id) AS source_id, attempt.stage, attempt.status, attempt.reason,
    attempt.origin, attempt.version_id, attempt.row_count, attempt.activity_id, attempt.finished_at
FROM winning_attempts AS attempt
LEFT JOIN winning_attempts AS parsed ON attempt.version_id = parsed.version_id AND parsed.stage = 'parse'

-- The run whose reading each version of a PDF is parsed from.
SELECT attempt.doc_id, stored.run_id, stored.version_id, attempt.activity_id
FROM stored_released_pdfs AS stored
JOIN winning_attempts AS attempt ON stored.version_id = attempt.version_id AND stored.attempt_id = attempt.attempt_id

-- The latest reading of each version of a PDF, released or not.
SELECT attempt.doc_id, stored.reader, stored.reader_version, stored.run_id, stored.pages, stored.warnings,
    stored.artefacts, stored.version_id, attempt.activity_id
FROM stored_pdf_readings AS stored
JOIN winning_attempts AS attempt ON stored.version_id = attempt.version_id AND stored.attempt_id = attempt.attempt_id

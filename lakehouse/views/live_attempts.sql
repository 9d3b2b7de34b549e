-- The attempts whose rows are seen. Offsets hold only for the text that they were made on, so after a new
-- parser has run, the rows of later stages are hidden until those stages have run again.
SELECT newest.doc_id, newest.source, attempt.version_id, attempt.stage, attempt.attempt_id, attempt.activity_id,
    attempt.recipe, attempt.model, attempt.row_count
FROM winning_attempts AS attempt
JOIN current_versions AS newest ON attempt.version_id = newest.version_id
WHERE attempt.status = 'done'
    AND (attempt.stage IN ('ingest', 'parse') OR instr(attempt.recipe, newest.recipe || ' > ') = 1)
    -- A document to which a language model added nothing has not changed for the snapshot or the graph.
    AND (attempt.stage <> 'assist' OR attempt.row_count > 0)

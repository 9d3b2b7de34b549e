-- For each document version and stage, the latest attempt wins. An attempt is entered again when it is found to
-- hold for a new model.
SELECT *
FROM (
    SELECT *, row_number() OVER (PARTITION BY version_id, stage ORDER BY attempt_id DESC, finished_at DESC) AS recency
    FROM stored_ledger
) AS attempts
WHERE recency = 1

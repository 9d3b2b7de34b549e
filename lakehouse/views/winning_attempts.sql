-- For each document version and stage, the latest attempt wins.
SELECT *
FROM (
    SELECT *, row_number() OVER (PARTITION BY version_id, stage ORDER BY attempt_id DESC) AS recency
    FROM stored_ledger
) AS attempts
WHERE recency = 1

-- A run that was killed stays `running`.
SELECT run_id, source, request, step, request_key, queries, since, status, found, stored, unchanged, deleted, failed,
    left_out, left_out_reasons, error, watermark, started_at, updated_at
FROM (SELECT *, row_number() OVER (PARTITION BY run_id ORDER BY updated_at DESC) AS recency FROM stored_fetch_runs) AS runs
WHERE recency = 1

SELECT source, request, step, request_key, max(watermark) AS watermark
FROM stored_fetch_runs
GROUP BY source, request, step, request_key

SELECT request, step, source, item_id, outcome, reason, version, leads, checked_at
FROM (
    SELECT *, row_number() OVER (PARTITION BY request, step, source, item_id ORDER BY checked_at DESC) AS recency
    FROM stored_fetch_items
) AS items
WHERE recency = 1

SELECT name, source, arguments, saved_at
FROM (
    SELECT *, row_number() OVER (PARTITION BY lower(name) ORDER BY saved_at DESC) AS recency FROM stored_saved_requests
) AS requests
WHERE recency = 1 AND NOT forgotten

SELECT activity_id, stage, recipe, model, software, count(*) AS records,
    min(finished_at) AS first_at, max(finished_at) AS last_at
FROM winning_attempts
GROUP BY activity_id, stage, recipe, model, software

-- Restricted text is shown only to a caller who holds every licence that the release needs.
SELECT latest.attempt_id, latest.release, count(lacking.kind) = 0 AND count(restricted.kind) > 0 AS licensed
FROM (SELECT * FROM stored_catalog_releases ORDER BY release DESC, attempt_id DESC LIMIT 1) AS latest
LEFT JOIN stored_vocabulary_loads AS restricted
    ON array_contains(latest.loads, restricted.attempt_id) AND array_contains(latest.licences, restricted.kind)
LEFT JOIN stored_vocabulary_loads AS lacking
    ON lacking.attempt_id = restricted.attempt_id AND lacking.kind NOT IN (SELECT kind FROM held_licences)
GROUP BY latest.attempt_id, latest.release

-- All the bytes that were kept: old versions and rejected inputs too.
SELECT stored.version_id, stored.format, stored.origin, stored.content_hash, stored.content, stored.received_at
FROM stored_raw AS stored
JOIN winning_attempts AS attempt ON stored.version_id = attempt.version_id AND stored.attempt_id = attempt.attempt_id

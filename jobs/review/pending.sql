-- The documents whose decisions, or the rows that these apply to, are not those that their review last read.
WITH decided AS (
    SELECT doc_id, string_agg(decision_id, ' ' ORDER BY decision_id) AS decisions FROM stored_review_decisions GROUP BY doc_id
),
wanted AS (
    SELECT doc_id, version_id, md5($step || decisions || string_agg(attempt_id, ' ' ORDER BY stage)) AS inputs
    FROM live_attempts JOIN decided USING (doc_id)
    WHERE stage NOT IN ('ingest', 'embed', 'review')
    GROUP BY doc_id, version_id, decisions
)
SELECT parsed.recipe, version_id, parsed.origin, parsed.size, wanted.doc_id, parsed.source, parsed.source_id, inputs AS revision
FROM wanted
JOIN (FROM winning_attempts WHERE stage = 'parse') AS parsed USING (version_id)
LEFT JOIN (FROM winning_attempts WHERE stage = 'review') AS done USING (version_id)
WHERE done.revision IS DISTINCT FROM inputs
ORDER BY parsed.recipe, parsed.attempt_id, wanted.doc_id

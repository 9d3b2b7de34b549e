-- Each document's newest version by the source's own version or date, unless that version is a deletion.
-- Text has neither, and goes by when its file was last saved, which ingest records.
-- Of two with the same date the longer wins: the shorter is usually a reply limited to some fields.
SELECT doc_id, version_id, source, source_id, recipe
FROM (
    SELECT parsed.*, row_number() OVER (
        PARTITION BY parsed.doc_id
        ORDER BY coalesce(received.revision, parsed.revision) DESC, parsed.size DESC, parsed.version_id DESC
    ) AS newness
    FROM winning_attempts AS parsed
    JOIN winning_attempts AS received ON parsed.version_id = received.version_id AND received.stage = 'ingest'
    WHERE parsed.stage = 'parse' AND parsed.status = 'done'
) AS versions
WHERE newness = 1 AND NOT deleted

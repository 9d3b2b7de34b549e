-- Each row is a figure's name, its part and its whole.
WITH parts AS (
    SELECT doc_id, start_char, end_char, block_type, path,
        -- A table begins a passage of its own, and so does the text that follows one.
        block_type = 'heading'
            OR (path, table_id) IS DISTINCT FROM lag((path, table_id)) OVER (PARTITION BY doc_id ORDER BY start_char) AS opens
    FROM blocks
),
starts AS MATERIALIZED (
    SELECT chunk.*, part.block_type, part.path, part.start_char AS block_start, chunk.start_char > part.start_char AS is_cut,
        part.opens AND NOT is_cut AS is_aligned,
        CASE split_part(chunk.doc_id, ':', 1) WHEN 'ctgov' THEN 'registry records' WHEN 'dailymed' THEN 'labels'
            WHEN 'openfda' THEN 'labels' WHEN 'pmc' THEN 'articles' WHEN 'pubmed' THEN 'articles' END AS kind
    FROM (
        SELECT doc_id, start_char, tokens, header IS NOT NULL AS has_header,
            if(tokens > 1200, list_max([length(line) FOR line IN string_split(text, chr(10)) IF contains(line, ' | ')]), NULL)
                > length(text) / 2 AS is_one_row
        FROM chunks
    ) AS chunk
    ASOF JOIN parts AS part ON chunk.doc_id = part.doc_id AND chunk.start_char >= part.start_char
),
table_cuts AS (
    SELECT has_header, substr(block.text, cut.start_char - block_start, 1) = chr(10) AS is_between_rows
    FROM starts AS cut
    JOIN blocks AS block ON block.doc_id = cut.doc_id AND block.start_char = cut.block_start
    WHERE cut.is_cut AND cut.block_type = 'table'
)
SELECT kind || ': chunks that begin a section', count(*) FILTER (is_aligned), count(*), false
FROM starts WHERE kind IS NOT NULL GROUP BY kind
UNION ALL SELECT 'chunks that continue a table', (SELECT count(*) FROM table_cuts), count(*), true FROM starts
UNION ALL SELECT 'of those, cut within a row or without the header', count(*) FILTER (NOT (is_between_rows AND has_header)), count(*), true
FROM table_cuts
UNION ALL SELECT 'eligibility: chunks that cut a bullet', count(*) FILTER (is_cut AND block_type = 'list_item'), count(*), true
FROM starts WHERE starts_with(path, 'Eligibility')
UNION ALL SELECT 'chunks under 120 tokens', count(*) FILTER (tokens < 120), count(*), true FROM starts
UNION ALL SELECT 'chunks over 1,200 tokens, unless of one table row', count(*) FILTER (tokens > 1200 AND is_one_row IS NOT true), count(*), true
FROM starts
ORDER BY 1

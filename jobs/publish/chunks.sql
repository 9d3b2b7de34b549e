-- Nothing here gathers lists: DuckDB cannot spill them to disk, so a large layer would run out of memory.
SELECT chunk.doc_id, chunk.chunk_id, path, start_char, end_char, tokens, header, chunk.text, study_ids, phases, vector, terms
FROM chunks AS chunk
LEFT JOIN document_trials USING (doc_id)
LEFT JOIN (
    SELECT chunk_id, vector, terms FROM embeddings
    WHERE version_id IN (SELECT version_id FROM live_attempts WHERE stage = 'embed' AND model = $encoder)
) USING (chunk_id)
ORDER BY chunk.doc_id, start_char

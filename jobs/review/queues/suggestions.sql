-- A suggestion for a mention is shown with it in the queue of links.
SELECT 'effects' AS fact_view, fact_id, doc_id, quote AS words, 'a model suggests its outcome or arms' AS reason
FROM effects
SEMI JOIN suggestions USING (doc_id, fact_id)
WHERE review IS NULL
ORDER BY study_id IS NULL, doc_id, start_char, fact_id

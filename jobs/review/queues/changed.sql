-- Those that are withheld meanwhile come first.
SELECT fact_view, fact_id, doc_id, quote AS words, 'the source changed after a decision' AS reason
FROM all_facts
WHERE review = 'outdated'
ORDER BY len(flags) = 0, weight DESC, doc_id, start_char, fact_id

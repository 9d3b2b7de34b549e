-- By how much harm a wrong one could do, then by the size of its trial. A total or a cited result is no misreading.
SELECT fact_view, fact_id, fact.doc_id, quote AS words, replace(array_to_string(flags, ', '), '_', ' ') AS reason
FROM all_facts AS fact
LEFT JOIN (SELECT study_id, max(enrollment) AS enrollment FROM studies GROUP BY study_id) USING (study_id)
WHERE fact_view <> 'mentions' AND len(flags) > 0 AND review IS NULL AND NOT list_has_any(flags, $descriptive)
-- Stray limits leave the value itself usable.
ORDER BY flags = ['stray_limits'], weight DESC, enrollment DESC NULLS LAST, fact.doc_id, start_char, fact_id

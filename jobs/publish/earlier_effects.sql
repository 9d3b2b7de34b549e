-- The numbers that superseded versions gave, without their quotes.
SELECT attempt.doc_id, attempt.version_id, outcome, analysis_label, arms, measure, measure_text, value_text, ci_low_text,
    ci_high_text, ci_level, ci_sides, ci_kind, p_text
FROM stored_effects AS effect
JOIN winning_attempts AS attempt USING (version_id, attempt_id)
-- As they were reviewed.
ANTI JOIN (SELECT version_id, row_key FROM stored_review_marks JOIN winning_attempts USING (version_id, attempt_id)) AS mark
    ON mark.version_id = effect.version_id AND mark.row_key = effect.fact_id AND attempt.stage <> 'review'
WHERE attempt.doc_id IN (SELECT doc_id FROM live_attempts) AND attempt.version_id NOT IN (SELECT version_id FROM live_attempts)
    AND value_text IS NOT NULL AND outcome IS NOT NULL AND len(flags) = 0
ORDER BY attempt.doc_id, attempt.version_id, start_char, fact_id

-- The extracted rows that the views hide. What was rejected or corrected stays hidden also while the review stage
-- has yet to reach a new version of its document.
SELECT doc_id, fact_view, row_key, max(extracted_by) AS extracted_by
FROM (
    SELECT doc_id, fact_view, row_key, extracted_by FROM review_marks
    UNION ALL
    SELECT doc_id, fact_view, fact_id, NULL FROM review_decisions WHERE is_latest AND verdict IN ('reject', 'correct')
) AS marks
GROUP BY doc_id, fact_view, row_key

SELECT decision_id, decided_at, author, verdict, note, fact_view, fact_id, doc_id, version_id, changes, fact,
    row_number() OVER (PARTITION BY fact_id ORDER BY decision_id DESC) = 1 AS is_latest
FROM stored_review_decisions

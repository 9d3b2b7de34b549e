-- One item for each doubtful wording in a document. Each wording comes once, the commonest first, before any comes again.
WITH in_documents AS (
    SELECT doc_id, lower(quote) AS words, candidates, count(*) AS here, arg_min(fact_id, start_char) AS fact_id
    FROM mentions
    WHERE len(flags) > 0 AND review IS NULL
    GROUP BY doc_id, lower(quote), candidates
),
counted AS (
    SELECT *, sum(here) OVER (PARTITION BY words, candidates)::BIGINT AS in_all,
        row_number() OVER (PARTITION BY words, candidates ORDER BY here DESC, doc_id) AS round
    FROM in_documents
)
SELECT 'mentions' AS fact_view, fact_id, doc_id, words, format('{} in all, {} here', in_all, here) AS reason
FROM counted
ORDER BY round, in_all DESC, words, doc_id, fact_id

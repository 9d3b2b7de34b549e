-- Each wording that stayed under the threshold, with what it may mean.
SELECT lower(quote) AS words, candidates, count(*) AS mentions, count(DISTINCT doc_id) AS documents,
    max(confidence) AS confidence, min(fact_id) AS example
FROM mentions
WHERE concept_id IS NULL AND review IS DISTINCT FROM 'kept'
GROUP BY lower(quote), candidates

-- For each document, the figures that apply to it: each from 0 to 1, and the higher the better.
CREATE TABLE document_figures AS
WITH judged AS (
    SELECT doc_id, flags FROM effects UNION ALL SELECT doc_id, flags FROM arm_results
    UNION ALL SELECT doc_id, flags FROM adverse_events UNION ALL SELECT doc_id, flags FROM doses
    UNION ALL SELECT doc_id, flags FROM criteria UNION ALL SELECT doc_id, flags FROM thresholds
),
-- A trial that has posted no results can give none.
reporting AS (
    SELECT doc_id, source FROM extracted ANTI JOIN (FROM studies WHERE NOT has_results) USING (doc_id)
    WHERE source NOT IN ('gudid', 'faers')
)
SELECT doc_id, 'mentions linked' AS name, avg((concept_id IS NOT NULL)::INT) AS value FROM mentions GROUP BY doc_id
UNION ALL SELECT doc_id, 'facts not in doubt', avg(list_has_all($descriptive, flags)::INT) FROM judged GROUP BY doc_id
UNION ALL SELECT doc_id, 'effects with outcome and comparator', avg((outcome IS NOT NULL AND comparator IS NOT NULL)::INT)
FROM effects GROUP BY doc_id
UNION ALL SELECT doc_id, 'with effects', (doc_id IN (SELECT doc_id FROM effects))::INT FROM reporting
UNION ALL SELECT doc_id, 'with adverse events', (doc_id IN (SELECT doc_id FROM adverse_events))::INT FROM reporting
UNION ALL SELECT doc_id, 'with doses', (doc_id IN (SELECT doc_id FROM doses))::INT FROM extracted WHERE source NOT IN ('gudid', 'faers')
UNION ALL SELECT doc_id, 'with criteria', (doc_id IN (SELECT doc_id FROM criteria))::INT FROM extracted WHERE source = 'ctgov';

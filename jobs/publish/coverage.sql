-- Each row is a field of `Coverage`, a group, a key within it, and a count.
SELECT 'sources', source, 'documents', count(*) FROM documents GROUP BY source
UNION ALL SELECT 'sources', source, 'retracted', count(*) FILTER (retracted) FROM documents GROUP BY source
UNION ALL SELECT 'years', source, coalesce(year::VARCHAR, 'unknown'), count(*) FROM documents GROUP BY ALL
UNION ALL SELECT 'studies', coalesce(status, 'UNKNOWN'), 'all', count(*) FROM studies GROUP BY ALL
UNION ALL SELECT 'studies', coalesce(status, 'UNKNOWN'), 'with_results', count(*) FILTER (has_results)
FROM studies GROUP BY ALL
-- Past its colon, a reason may quote the input or name a path.
UNION ALL SELECT 'dead_letters', stage, if(contains(reason, ':'), split_part(reason, ':', 1), 'other'), count(*)
FROM dead_letters WHERE state = 'open' GROUP BY ALL
UNION ALL (
    SELECT 'topics', drug.concept_id AS drug_id, condition.concept_id AS condition_id, count(DISTINCT study_id) AS trials
    FROM studies
    JOIN study_interventions AS drug USING (study_id)
    JOIN study_conditions AS condition USING (study_id)
    WHERE has_results AND role = 'tested' AND drug_id IS NOT NULL AND condition_id IS NOT NULL
    GROUP BY drug_id, condition_id
    QUALIFY row_number() OVER (PARTITION BY drug_id ORDER BY trials DESC, condition_id) = 1
    ORDER BY trials DESC, drug_id LIMIT 12
)

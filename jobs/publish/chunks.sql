-- Each chunk with all that search knows of it.
WITH linked AS (
    SELECT doc_id, start_char, concept_id FROM mentions WHERE concept_id IS NOT NULL
),
named AS (
    SELECT chunk.chunk_id, list(linked.concept_id ORDER BY linked.start_char) AS concepts
    FROM chunks AS chunk
    JOIN linked ON chunk.doc_id = linked.doc_id AND linked.start_char BETWEEN chunk.start_char AND chunk.end_char - 1
    GROUP BY chunk.chunk_id
),
-- What the whole document is about, which its later chunks seldom repeat.
subjects AS (
    SELECT doc_id, list_sort(list_distinct(list(concept_id))) AS subjects,
        array_to_string(list_sort(list_distinct(list(name))), ' ; ') AS names
    FROM (
        SELECT doc_id, concept_id, NULL AS name FROM linked JOIN live_documents USING (doc_id)
        WHERE start_char < length(title)
        UNION ALL SELECT doc_id, concept_id, concat_ws(' ; ', name, array_to_string(other_names, ' ; '))
        FROM study_interventions WHERE role IS DISTINCT FROM 'background'
        UNION ALL SELECT doc_id, concept_id, name FROM study_conditions
        UNION ALL SELECT doc_id, NULL, acronym FROM studies
    )
    GROUP BY doc_id
),
summed_up AS (
    SELECT chunk_id, string_agg(summary, ' ' ORDER BY facet_type) AS facets,
        list(facet_type ORDER BY facet_type) AS facet_types
    FROM facets GROUP BY chunk_id
),
graded AS (
    SELECT chunk_id, list_distinct(list(grade)) AS grades
    FROM chunks AS chunk
    JOIN (SELECT doc_id, start_char, grade FROM adverse_events WHERE grade IS NOT NULL AND len(flags) = 0) AS event
        ON chunk.doc_id = event.doc_id AND event.start_char BETWEEN chunk.start_char AND chunk.end_char - 1
    GROUP BY chunk_id
),
encoded AS (
    SELECT chunk_id, vector, terms FROM embeddings
    WHERE version_id IN (SELECT version_id FROM live_attempts WHERE stage = 'embed' AND model = $encoder)
)
SELECT chunk.doc_id, chunk.chunk_id, path, start_char, end_char, tokens, header, chunk.text, concepts, subjects, names,
    facets, facet_types, grades, study_ids, phases, vector, terms
FROM chunks AS chunk
LEFT JOIN named USING (chunk_id)
LEFT JOIN subjects USING (doc_id)
LEFT JOIN summed_up USING (chunk_id)
LEFT JOIN graded USING (chunk_id)
LEFT JOIN document_trials USING (doc_id)
LEFT JOIN encoded USING (chunk_id)
ORDER BY chunk.doc_id, start_char

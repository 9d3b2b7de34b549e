-- The concepts that documents use, and all above them. `concepts` has no restricted text unless it is licensed.
-- One that the catalog has dropped stays, as a bare id, until the documents that use it are linked again.
WITH needed AS (
    SELECT id AS concept_id FROM held_concepts WHERE used
    UNION
    SELECT ancestor_id FROM concept_ancestors JOIN held_concepts ON concept_id = id WHERE used
),
wanted AS (
    SELECT concept_id AS id, family, label, synonyms, codes, parents, vocabulary,
        md5((family, label, synonyms, codes, parents, vocabulary, $mapping)::VARCHAR) AS fingerprint
    FROM needed LEFT JOIN concepts USING (concept_id)
)
SELECT id, wanted.* EXCLUDE (id), wanted.fingerprint IS DISTINCT FROM held.fingerprint AS changed
FROM wanted FULL JOIN held_concepts AS held USING (id)
ORDER BY wanted.fingerprint IS NULL, id

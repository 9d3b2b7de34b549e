SELECT concept_id, family, label, synonyms, codes, parents, vocabulary
FROM current_release AS latest
JOIN stored_concepts AS concept ON concept.attempt_id = latest.attempt_id AND concept.licensed = latest.licensed

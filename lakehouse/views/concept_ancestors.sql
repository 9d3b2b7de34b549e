SELECT concept_id, ancestor_id
FROM current_release AS latest
JOIN stored_concept_ancestors AS pair ON pair.attempt_id = latest.attempt_id

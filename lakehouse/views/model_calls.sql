-- Without the replies: they are unchecked, and may hold words and numbers that no document has.
SELECT call_id, doc_id, version_id, prompt, model, tokens, called_at
FROM stored_model_calls

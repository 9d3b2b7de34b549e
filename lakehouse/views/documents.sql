SELECT document.doc_id, source, source_id, work.work_id, title, year, doi, pmid, pmcid, url, licence, publisher,
    document_types, language, work.retracted, flags, text, version_id, activity_id
FROM live_documents AS document
JOIN works AS work ON document.doc_id = work.doc_id

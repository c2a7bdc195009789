-- Every checked statement, with the file that it is quoted from.
{{ config(incremental_by='doc_id') }}
SELECT claims.*, documents.path, documents.language
FROM store.claims AS claims
JOIN store.documents AS documents USING (doc_id)

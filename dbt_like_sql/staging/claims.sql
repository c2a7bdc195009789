-- Every checked statement, with the file that it is quoted from.
SELECT claims.*, documents.path, documents.language
FROM store.claims AS claims
JOIN store.documents AS documents USING (doc_id)

-- For each document, how much became typed claims and how much stayed as passages.
{{ config(incremental_by='doc_id') }}
SELECT
    doc_id,
    documents.source,
    documents.path,
    count(DISTINCT claims.entity_id) AS entities,
    count(*) FILTER (claims.kind NOT IN ('passage', 'name', 'link')) AS typed_claims,
    count(*) FILTER (claims.kind = 'passage') AS passages,
    round(coalesce(sum(claims.char_end - claims.char_start) FILTER (claims.kind = 'passage'), 0)
        / greatest(any_value(length(documents.text)), 1), 3) AS share_in_passages
FROM store.documents AS documents
LEFT JOIN {{ ref('claims') }} AS claims USING (doc_id)
GROUP BY doc_id, documents.source, documents.path
ORDER BY documents.source, documents.path

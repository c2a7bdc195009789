-- Each link, in a document that is in use, that leads to no page.
{{ config(materialized='view') }}
SELECT target, doc_id, kept.source, kept.path, char_start, char_end, quote
FROM {{ ref('dead_links') }}
JOIN {{ ref('claims') }} USING (claim_id)
JOIN {{ ref('health_documents') }} AS kept USING (doc_id)
ORDER BY target, kept.source, kept.path, char_start

-- The disagreements that wait in review: one row for each statement in dispute.
{{ config(materialized='view') }}
SELECT item_id, summary, doc_id, path, char_start, char_end, quote
FROM (SELECT item_id, summary, unnest(claim_ids) AS claim_id FROM {{ ref('review_items') }} WHERE kind = 'conflict')
JOIN {{ ref('claims') }} USING (claim_id)
ORDER BY summary, path, char_start

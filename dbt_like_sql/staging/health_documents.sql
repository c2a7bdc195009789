-- The prose that is in use, which is what the health report is about, with its owners and the day its review is due.
{{ config(materialized='view') }}
SELECT doc_id, source, path, title, coalesce(owners, []) AS owners, due_at::DATE AS due_on
FROM {{ ref('documents') }}
LEFT JOIN {{ ref('upkeep') }} USING (doc_id)
WHERE kind = 'prose' AND status NOT IN ('archived', 'deprecated') AND NOT json_exists(front_matter, '$.redirect_to')
ORDER BY source, path

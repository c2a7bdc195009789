-- Documents whose review was due before today, in UTC, the longest overdue first.
{{ config(materialized='view') }}
SELECT doc_id, source, path, title, owners, due_on, make_timestamp(epoch_us(now()))::DATE - due_on AS days_overdue
FROM {{ ref('health_documents') }}
WHERE days_overdue > 0
ORDER BY days_overdue DESC, source, path

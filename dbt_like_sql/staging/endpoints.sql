-- API endpoints.
SELECT
    claim_id,
    entity_id,
    qualifiers ->> 'method' AS method,
    value AS path,
    qualifiers ->> 'effect' AS effect
FROM {{ ref('claims') }}
WHERE kind = 'endpoint'

-- The steps of procedures.
SELECT
    claim_id,
    entity_id,
    qualifiers ->> 'procedure' AS procedure,
    TRY_CAST(qualifiers ->> 'number' AS INTEGER) AS number,
    value AS action,
    qualifiers ->> 'precondition' AS precondition,
    qualifiers ->> 'output' AS output,
    qualifiers ->> 'on_failure' AS on_failure
FROM {{ ref('claims') }}
WHERE kind = 'step'

-- Configuration parameters: one row for each claim.
SELECT
    claim_id,
    entity_id,
    replace(value, '\_', '_') AS name,  -- a claim spells it as its Markdown does
    qualifiers ->> 'type' AS type,
    qualifiers ->> 'default' AS default_value,
    qualifiers ->> 'range' AS range,
    TRY_CAST(qualifiers ->> 'required' AS BOOLEAN) AS required,
    qualifiers ->> 'effect' AS effect,
    qualifiers ->> 'scope' AS scope
FROM {{ ref('claims') }}
WHERE kind = 'parameter'

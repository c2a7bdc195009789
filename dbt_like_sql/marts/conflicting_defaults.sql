-- Parameters whose sources give different defaults: one row for each source.
WITH disputed AS (
    SELECT conflict_id, unnest(claim_ids) AS claim_id FROM {{ ref('conflicts') }} WHERE kind = 'default'
)
SELECT
    conflict_id,
    entities.entity_id,
    entities.name AS entity,
    params.name AS parameter,
    params.default_value,
    claims.path,
    claim_id
FROM disputed
JOIN {{ ref('config_params') }} AS params USING (claim_id)
JOIN {{ ref('claims') }} AS claims USING (claim_id)
JOIN {{ ref('entities') }} AS entities ON entities.entity_id = params.entity_id
ORDER BY entity, parameter, claims.path

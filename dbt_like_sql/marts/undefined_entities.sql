-- Entities that no source defines, the most referred to first: what to write next.
SELECT
    entity_id,
    name,
    (SELECT count(*) FROM {{ ref('relations') }} WHERE object_id = entity_id AND NOT inferred) AS referred_to,
    (SELECT count(*) FROM {{ ref('mentions') }} AS m WHERE m.entity_id = entities.entity_id) AS mentions
FROM {{ ref('entities') }} AS entities
ANTI JOIN (SELECT entity_id FROM {{ ref('claims') }} WHERE kind = 'definition') USING (entity_id)
ORDER BY referred_to DESC, mentions DESC, name

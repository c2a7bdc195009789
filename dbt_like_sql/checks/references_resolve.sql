-- Every id in a published table names a row that exists.
SELECT 'claims.entity_id' AS "column", entity_id AS missing
FROM {{ ref('claims') }} ANTI JOIN {{ ref('entities') }} USING (entity_id)
UNION ALL
SELECT 'claims.section_id', section_id
FROM {{ ref('claims') }} ANTI JOIN {{ ref('sections') }} USING (section_id)
UNION ALL
SELECT 'mentions.chunk_id', chunk_id
FROM {{ ref('mentions') }} ANTI JOIN {{ ref('chunks') }} USING (chunk_id)
UNION ALL
SELECT 'relations.subject_id', subject_id
FROM {{ ref('relations') }} ANTI JOIN {{ ref('entities') }} ON subject_id = entity_id
UNION ALL
SELECT 'relations.object_id', object_id
FROM {{ ref('relations') }} ANTI JOIN {{ ref('entities') }} ON object_id = entity_id
UNION ALL
SELECT 'relations.claim_id', claim_id
FROM {{ ref('relations') }} ANTI JOIN {{ ref('claims') }} USING (claim_id)
WHERE NOT inferred

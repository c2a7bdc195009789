-- Every id in a published table names a row that exists. Only an added id or a removed row can break that.
SELECT 'claims.entity_id' AS "column", entity_id AS missing
FROM store.claims SEMI JOIN (
    FROM (SELECT entity_id FROM added.claims UNION SELECT entity_id FROM removed.entities)
    ANTI JOIN store.entities USING (entity_id)
) USING (entity_id)
UNION ALL
SELECT 'claims.section_id', section_id
FROM store.claims SEMI JOIN (
    FROM (SELECT section_id FROM added.claims UNION SELECT section_id FROM removed.sections)
    ANTI JOIN store.sections USING (section_id)
) USING (section_id)
UNION ALL
SELECT 'mentions.chunk_id', chunk_id
FROM store.mentions SEMI JOIN (
    FROM (SELECT chunk_id FROM added.mentions UNION SELECT chunk_id FROM removed.chunks)
    ANTI JOIN store.chunks USING (chunk_id)
) USING (chunk_id)
UNION ALL
SELECT 'relations.subject_id', subject_id
FROM store.relations SEMI JOIN (
    FROM (SELECT subject_id FROM added.relations UNION SELECT entity_id FROM removed.entities)
    ANTI JOIN store.entities ON subject_id = entity_id
) USING (subject_id)
UNION ALL
SELECT 'relations.object_id', object_id
FROM store.relations SEMI JOIN (
    FROM (SELECT object_id FROM added.relations UNION SELECT entity_id FROM removed.entities)
    ANTI JOIN store.entities ON object_id = entity_id
) USING (object_id)
UNION ALL
SELECT 'relations.claim_id', claim_id
FROM store.relations AS stated SEMI JOIN (
    FROM (SELECT claim_id FROM added.relations WHERE NOT inferred UNION SELECT claim_id FROM removed.claims)
    ANTI JOIN store.claims USING (claim_id)
) AS lost ON stated.claim_id IS NOT DISTINCT FROM lost.claim_id
WHERE NOT inferred

-- What each entity needs, directly or through up to five others, by the shortest way.
-- Not stored, because a hub that everything needs and that calls everything gives a row for each pair.
{{ config(materialized='view') }}
WITH RECURSIVE
edges AS (
    SELECT DISTINCT subject_id, object_id
    FROM {{ ref('relations') }}
    WHERE predicate IN ('depends_on', 'calls', 'reads', 'writes') AND NOT inferred
),
reached AS (
    SELECT subject_id, object_id, 1 AS hops FROM edges
    UNION
    SELECT reached.subject_id, edges.object_id, reached.hops + 1
    FROM reached JOIN edges ON edges.subject_id = reached.object_id
    WHERE reached.hops < 6
)
SELECT
    subject_id AS entity_id,
    needing.name AS entity,
    object_id AS dependency_id,
    needed.name AS dependency,
    min(hops) AS hops
FROM reached
JOIN {{ ref('entities') }} AS needing ON needing.entity_id = subject_id
JOIN {{ ref('entities') }} AS needed ON needed.entity_id = object_id
WHERE subject_id <> object_id
GROUP BY ALL
ORDER BY entity, hops, dependency

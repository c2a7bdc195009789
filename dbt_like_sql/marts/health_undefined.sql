-- What three or more documents name and none describes: one row for each document, where it first has the name.
{{ config(materialized='view') }}
WITH named AS (
    SELECT
        entity_id,
        name,
        doc_id,
        min(char_start - 1 + nullif(strpos(text[char_start + 1:char_end], name), 0)) AS first_at
    FROM {{ ref('entities') }}
    -- Besides a definition, a document or a section about it, or a spelt-out acronym, tells what it is.
    ANTI JOIN (
        SELECT entity_id
        FROM {{ ref('claims') }}
        WHERE kind IN ('definition', 'alias') OR NOT (gathered OR kind IN ('relation', 'name', 'link', 'owner', 'contact'))
    ) USING (entity_id)
    ANTI JOIN (
        SELECT entity_id FROM {{ ref('subjects') }} JOIN {{ ref('documents') }} USING (doc_id) WHERE name = subject
    ) USING (entity_id)
    JOIN {{ ref('mentions') }} USING (entity_id)
    JOIN {{ ref('chunks') }} USING (chunk_id)
    JOIN {{ ref('documents') }} USING (doc_id)
    GROUP BY entity_id, name, doc_id
)
SELECT
    entity_id,
    name,
    doc_id,
    path,
    first_at AS char_start,
    first_at + length(name) AS char_end,
    count(*) OVER entity AS named_in
FROM named JOIN {{ ref('health_documents') }} USING (doc_id)
WINDOW entity AS (PARTITION BY entity_id)
-- One word that is often written otherwise is an ordinary word, and no name.
QUALIFY named_in >= 3 AND (regexp_matches(name, '[ _-]') OR count(first_at) OVER entity >= 0.75 * named_in)
ORDER BY named_in DESC, name, path

-- Near copies, each with the first document that it resembles. `likeness` is the share of three-word runs in common.
{{ config(materialized='view') }}
WITH
worded AS (
    SELECT
        doc_id,
        row_number() OVER (ORDER BY kept.source, kept.path) AS place,
        regexp_extract_all(
            lower(regexp_replace(text, '(?s)^\s*(---|\+\+\+)\n.*?\n(---|\+\+\+)\n', '')),
            '\p{Han}|[^\s\p{Han}\p{P}\p{S}]+'
        ) AS words
    FROM {{ ref('health_documents') }} AS kept
    JOIN {{ ref('documents') }} USING (doc_id)
),
shingled AS MATERIALIZED (
    SELECT
        doc_id,
        place,
        list_distinct([hash(concat_ws(' ', run[1], run[2], run[3])) FOR run IN list_zip(words, words[2:], words[3:], true)]) AS runs
    FROM worded
    -- Stubs are alike without being copies.
    WHERE len(words) >= 25
),
-- MinHash in ten bands of three, so that not every pair is compared. The last band is for exact copies.
least_hashes AS (
    SELECT place, seed, min(hash(xor(run, hash(seed)))) AS least
    FROM (SELECT place, unnest(runs) AS run FROM shingled), range(30) AS seeds(seed)
    GROUP BY ALL
),
bands AS (
    SELECT place, bit_xor(least) AS band FROM least_hashes GROUP BY place, seed // 3
    UNION ALL
    SELECT place, bit_xor(least) FROM least_hashes GROUP BY place
),
-- A template can put thousands in one band, so each is held against the first few only.
leaders AS (SELECT band, unnest(min(place, 4)) AS original FROM bands GROUP BY band),
pairs AS (SELECT DISTINCT original, place FROM bands JOIN leaders USING (band) WHERE original < place),
alike AS (
    SELECT
        later.doc_id,
        earlier.doc_id AS original_id,
        original,
        len(later.runs) + len(earlier.runs) AS summed,
        summed / len(list_distinct(later.runs || earlier.runs)) - 1 AS likeness
    FROM pairs
    JOIN shingled AS later USING (place)
    JOIN shingled AS earlier ON earlier.place = original
)
SELECT alike.doc_id, copies.source, copies.path, original_id, originals.path AS original_path, round(likeness, 3) AS likeness
FROM alike
JOIN {{ ref('health_documents') }} AS copies USING (doc_id)
JOIN {{ ref('health_documents') }} AS originals ON originals.doc_id = original_id
WHERE likeness >= 0.75
QUALIFY row_number() OVER (PARTITION BY alike.doc_id ORDER BY original) = 1
ORDER BY original, copies.source, copies.path

-- The health report, less the query log's part: one row for each finding, the most pressing of its kind first.
{{ config(materialized='view') }}
WITH
-- A row for each place to go to. Those of one kind and `finding` make one line.
found AS (
    SELECT
        'contradiction' AS kind, item_id AS finding, 0 AS weight, doc_id, char_start, char_end,
        summary || ' — settle it in review, or correct a source.' AS summary
    FROM {{ ref('health_contradictions') }}
    UNION ALL
    SELECT
        'broken_link', source || '/' || target, count(*) OVER (PARTITION BY source, target), doc_id, char_start, char_end,
        'The link to ' || target || ' leads to no page.'
    FROM {{ ref('health_broken_links') }}
    UNION ALL
    SELECT
        'overdue', doc_id, days_overdue, doc_id, NULL, NULL,
        format('“{}” was due for review on {}.', title, due_on)
    FROM {{ ref('health_overdue') }}
    UNION ALL
    SELECT
        'duplicate', original_id, min(likeness) OVER copies, unnest([original_id, doc_id]), NULL, NULL,
        format(
            '{} documents share {}% of their text. Keep one, and link to it.',
            1 + count(*) OVER copies, floor(100 * min(likeness) OVER copies)::INT
        )
    FROM {{ ref('health_duplicates') }}
    WINDOW copies AS (PARTITION BY original_id)
    UNION ALL
    SELECT
        'ownerless', if(stands_out, doc_id, source), stands_out::INT, doc_id, NULL, NULL,
        if(
            stands_out OR count(*) OVER alike = 1,
            format('“{}” has no owner.', title),
            format('{} documents have no owner, in folders where few have one.', count(*) OVER alike)
        )
    FROM {{ ref('health_ownerless') }}
    WINDOW alike AS (PARTITION BY source, stands_out)
    UNION ALL
    SELECT
        'undefined', entity_id, named_in, doc_id, char_start, char_end,
        format('{} documents name “{}”, and none says what it is. Add a sentence “{} is a …” to one.', named_in, name, name)
    FROM {{ ref('health_undefined') }}
),
placed AS (
    SELECT DISTINCT
        found.kind, finding, weight::DOUBLE AS weight, summary, source, path, doc_id, char_start, char_end,
        len(string_split(left(text, char_start), chr(10))) AS line
    FROM found JOIN {{ ref('documents') }} USING (doc_id)
    UNION ALL
    SELECT
        'unread', source || '/' || path, 0,
        format('{} could not be read{}: {}', path, if(doc_id IS NULL, '', ' in full, so the wiki may lag behind it'), failure),
        source, path, NULL, NULL, NULL, NULL
    FROM {{ ref('built_files') }} WHERE failure IS NOT NULL
    UNION ALL
    SELECT
        'unread', suffix || ' ' || reason, -1 / count(*) OVER alike,
        format(
            'Skipped {} {}{}{}: {}.', count(*) OVER alike, ltrim(suffix || ' file'),
            if(count(*) OVER alike > 1, 's', ''), if(suffix = '', ' without a suffix', ''), reason
        ),
        source, path, NULL, NULL, NULL, NULL
    FROM {{ ref('skipped') }}
    WINDOW alike AS (PARTITION BY suffix, reason)
),
gathered AS (
    SELECT
        kind,
        any_value(summary) AS summary,
        max(weight) AS weight,
        list_sort(list_distinct(list(path))) AS paths,
        list_sort(list_distinct(flatten(list(coalesce(owners, []))))) AS owners,
        list(
            struct_pack(source, path, line, doc_id, char_start, char_end)
            ORDER BY source, path, char_start, char_end
        ) AS places
    FROM placed LEFT JOIN {{ ref('upkeep') }} USING (doc_id)
    GROUP BY kind, finding
)
SELECT kind, summary, paths, owners, places FROM gathered ORDER BY kind, weight DESC, paths, summary

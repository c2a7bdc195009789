-- Documents with no owner, in sources where some have one. `stands_out` if half of its folder has one.
{{ config(materialized='view') }}
SELECT doc_id, source, path, title, avg((len(owners) > 0)::INT) OVER (PARTITION BY source, parse_dirpath('/' || path)) >= 0.5 AS stands_out
FROM {{ ref('health_documents') }}
-- Other formats have no front matter in which to name one.
WHERE regexp_matches(path, '\.(md|mdx|markdown)$', 'i') OR len(owners) > 0
QUALIFY len(owners) = 0 AND bool_or(len(owners) > 0) OVER (PARTITION BY source)
ORDER BY source, path

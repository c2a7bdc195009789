-- Source files that could not be read in full, and whether their last good content is in use.
SELECT source, path, failure AS reason, doc_id IS NOT NULL AS has_content
FROM store.built_files
WHERE failure IS NOT NULL

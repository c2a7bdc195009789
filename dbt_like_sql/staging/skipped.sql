-- Source files that are not read, each with its suffix and the reason.
SELECT source, path, lower(regexp_extract(path, '\.[^./]*$')) AS suffix, reason
FROM (
    SELECT source, path, problem AS reason FROM store.skipped_files
    UNION ALL
    SELECT source, path, skipped FROM store.built_files WHERE skipped IS NOT NULL
)

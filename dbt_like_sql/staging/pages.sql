-- The entities' pages under pages/, one for each language.
SELECT entity_id, language, path, title
FROM store.pages
WHERE entity_id IS NOT NULL

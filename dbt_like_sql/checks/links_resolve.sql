-- Every link between pages leads to a page.
SELECT page, target
FROM (SELECT path AS page, unnest(links) AS target FROM store.pages)
ANTI JOIN store.pages ON path = target

-- Every link between pages leads to a page. Only a new link or a removed page can break that.
WITH missing AS (
    SELECT target
    FROM (
        (SELECT unnest(links) AS target FROM added.pages EXCEPT SELECT unnest(links) FROM removed.pages)
        UNION (SELECT path FROM removed.pages EXCEPT SELECT path FROM added.pages)
    )
    ANTI JOIN store.pages ON path = target
)
SELECT page, target
FROM (SELECT path AS page, unnest(links) AS target FROM store.pages)
SEMI JOIN missing USING (target)

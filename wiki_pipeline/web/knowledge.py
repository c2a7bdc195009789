"""What `discover` says of an asset, with its SQL set apart so that it can be copied."""

import re
from collections.abc import Iterator

from wiki_pipeline.store.tables.warehouse import Annotation, Asset
from wiki_pipeline.store.tableset import Tables


def pieces(knowledge: str, tables: Tables, entity_id: str) -> Iterator[tuple[str, str]]:
    """Each is a `heading`, a `line`, or `sql` as its author laid it out."""
    assets = tables.where(Asset, entity_id=entity_id)
    notes = (note for asset in assets for note in tables.where(Annotation, asset_id=asset.asset_id))
    queries = {" ".join(note.sql.split()): note.sql for note in notes if note.sql and note.kind != "column"}
    any_query = "|".join(r"\s+".join(map(re.escape, one.split())) for one in sorted(queries, key=len, reverse=True))
    form = (
        rf"\n(?:- \s*(?P<sql>{any_query or '(?!)'})\s*?(?: -- (?P<words>.*))?"
        r"|(?!- )(?P<heading>.*):|(?:- )?(?P<line>.*))$"
    )
    for found in re.finditer(form, knowledge, re.MULTILINE):
        if line := found["words"] or found["line"]:
            yield "line", line
        if found["sql"]:
            yield "sql", queries[" ".join(found["sql"].split())].strip()
        if found["heading"]:
            yield "heading", found["heading"]

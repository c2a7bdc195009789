"""Exports of `information_schema.columns`."""

import re
from collections.abc import Iterable, Mapping, Sequence

from wiki_pipeline.parse.warehouse import families, layout
from wiki_pipeline.parse.warehouse.layout import Column, Table
from wiki_pipeline.records import ParsedDocument

#: What databases call each field, best first.
_HEADERS = {
    "catalog": ("table_catalog", "database_name", "catalog_name", "catalog", "database"),
    "schema": ("table_schema", "schema_name", "schema", "owner"),
    "table": ("table_name",),
    "column": ("field_path", "column_name"),
    "type": ("full_data_type", "data_type", "column_type", "type"),
    "comment": ("column_comment", "comment", "column_description", "description", "comments", "remarks"),
    "table_comment": ("table_comment", "table_description"),
    "position": ("ordinal_position", "column_index", "column_id"),
}
# How clients write a missing value.
_NULLS = frozenset({"NULL", "\\N", "[NULL]"})
# MySQL has no catalogs and fills the field with this word, which no query may use.
_NO_CATALOG = "def"


def header_key(header: str) -> str:
    return re.sub(r"\W+", "_", header.lower()).strip("_")


def is_header(header: Sequence[str]) -> bool:
    found = _places(header).keys()
    return {"table", "column"} <= found and bool({"type", "schema"} & found)


def read(header: Sequence[str], rows: Iterable[Sequence[str]]) -> ParsedDocument | None:
    """`header` holds keys, and passes `is_header`."""
    places = _places(header)
    tables: dict[tuple[str, str, str], Table] = {}
    positions: dict[tuple[str, str], int] = {}
    skipped = 0
    for row in rows:
        cells = dict.fromkeys(_HEADERS, "") | {
            name: row[place].strip() for name, place in places.items() if place < len(row) and row[place] not in _NULLS
        }
        if not cells["table"] or not cells["column"]:
            skipped += any(cell.strip() for cell in row)
            continue
        key = ("" if cells["catalog"] == _NO_CATALOG else cells["catalog"], cells["schema"], cells["table"])
        table = tables.get(key) or tables.setdefault(key, Table(layout.qualified(*key)))
        table.description = table.description or cells["table_comment"]
        table.columns[cells["column"]] = Column(cells["column"], cells["type"], cells["comment"])
        if cells["position"].isdecimal():
            positions[table.id, cells["column"]] = int(cells["position"])
    if not tables:
        return None
    if positions:
        for table in tables.values():
            order = sorted(table.columns, key=lambda name: positions.get((table.id, name), 0))
            table.columns = {name: table.columns[name] for name in order}
    notices = (f"{skipped} of its rows name no table or no column and were skipped",) if skipped else ()
    return layout.document("schema", families.fold(tables.values()), notices=notices)


def _places(header: Sequence[str]) -> Mapping[str, int]:
    return {
        name: header.index(found[0])
        for name, spellings in _HEADERS.items()
        if (found := [spelling for spelling in spellings if spelling in header])
    }

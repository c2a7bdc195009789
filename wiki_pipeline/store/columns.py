"""The columns of a declared table, and how each is stored."""

from datetime import datetime
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, NamedTuple, Union, get_args, get_origin, get_type_hints

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.row import Row

_SQL_TYPES = {
    str: "VARCHAR",
    int: "BIGINT",
    float: "DOUBLE",
    bool: "BOOLEAN",
    bytes: "BLOB",
    datetime: "TIMESTAMP",
    tuple: "VARCHAR[]",
    dict: "JSON",
}


class Column(NamedTuple):
    name: str
    type: str  # as DuckDB names it
    nullable: bool
    description: str


@cache
def columns(table: type[Row]) -> tuple[Column, ...]:
    hints = get_type_hints(table, include_extras=True)
    found = []
    for name in table.__struct_fields__:
        hint, description = hints[name], ""
        if get_origin(hint) is Annotated:
            hint, meta = get_args(hint)[:2]
            description = meta.description
        options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        (plain,) = (option for option in options if option is not NoneType)
        found.append(Column(name, _SQL_TYPES[get_origin(plain) or plain], NoneType in options, description))
    return tuple(found)


def layout(table: type[Row]) -> list[tuple[str, str, bool]]:
    """What its files depend on. A new description changes none of them."""
    return [column[:3] for column in columns(table)]


@cache
def layouts_fingerprint() -> str:
    """Changes when any table gains a column, or the store gains a table."""
    return fingerprint({name: layout(table) for name, table in all_tables().items()})

"""How a table is declared: one struct gives its rows, its Parquet schema and its reference page."""

from typing import ClassVar, Literal

from msgspec import Meta, Struct


class Row(Struct, frozen=True, gc=False):
    """A row. Columns are str, int, float, bool, bytes, datetime, a tuple of str, or a dict (stored as JSON)."""

    #: The table's name in the store and under `store.` in SQL models.
    table: ClassVar[str]
    #: Columns that are unique together. An asset check guards them.
    key: ClassVar[tuple[str, ...]]
    #: How a reader with less than full access gets this table.
    #: "supported": the rows whose `doc_id`, or all of whose `doc_ids`, the reader may read.
    #: "derived": made again from the supported tables, by the stage that makes it in a build.
    #: "operator": not at all.
    access: ClassVar[Literal["supported", "derived", "operator"]] = "operator"
    #: True if a difference in this table alone is no reason for a new version.
    bookkeeping: ClassVar[bool] = False


def col(description: str) -> Meta:
    return Meta(description=description)

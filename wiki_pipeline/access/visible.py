"""The rows that rest on no hidden document."""

from collections.abc import Iterable, Sequence
from typing import Any

from wiki_pipeline.store.tableset import R, Tables


class Visible(Tables):
    """Those of the supported tables. Every other table is empty: it is the operator's, or has to be linked anew."""

    def __init__(self, whole: Tables, hidden: frozenset[str]) -> None:
        super().__init__()
        self.whole, self.hidden = whole, hidden

    def rows(self, table: type[R]) -> Sequence[R]:
        return self.memo(self._all, table) if _is_supported(table) else ()

    def where(self, table: type[R], **equal: Any) -> Sequence[R]:
        """Through the index of the whole, which all audiences share."""
        return self._kept(self.whole.where(table, **equal)) if _is_supported(table) else ()

    def prefetch(self, table: type[R], column: str, values: Iterable[str]) -> None:
        if _is_supported(table):
            self.whole.prefetch(table, column, values)

    def _all(self, _: Tables, table: type[R]) -> list[R]:
        return self._kept(self.whole.rows(table))

    def _kept(self, rows: Sequence[R]) -> list[R]:
        return [
            row
            for row in rows
            if getattr(row, "doc_id", None) not in self.hidden and self.hidden.isdisjoint(getattr(row, "doc_ids", ()))
        ]


def _is_supported(table: type[Any]) -> bool:
    return getattr(table, "access", None) == "supported"

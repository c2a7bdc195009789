"""The LanceDB table of passages in `lance/`, with its full-text and vector indexes.

A table is written whole under a scratch name and then renamed. A small change is a new Lance
version of it. Each finished version is tagged with the digest of its rows, and is only ever opened
by that tag: half-written work has no tag, and a folder from another history lacks the right one.
"""

import shutil
import uuid
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.expr import Expr, col
from lancedb.index import FTS, IvfSq
from lancedb.query import LanceQueryBuilder, LanceVectorQueryBuilder
from numpy.typing import NDArray

from wiki_pipeline.errors import WikiError

_ROWS_PER_PARTITION = 4096
_LANCE_ERRORS = ValueError, RuntimeError, OSError
# Our own tokenizer has already done all of this: see `terms`.
_AS_GIVEN = FTS(
    base_tokenizer="whitespace",
    lower_case=False,
    stem=False,
    remove_stop_words=False,
    ascii_folding=False,
    max_token_length=None,
)


class TableLost(WikiError):
    """The table's files went away while it was open."""


def table_name(digest: str) -> str:
    return f"passages_{digest}"


class PassageTable:
    """One version of a table. Reading is safe from many threads."""

    def __init__(self, folder: Path, name: str, digest: str) -> None:
        self._table = table = lancedb.connect(folder).open_table(name)
        table.checkout(digest)
        self.name, self.path = name, folder / f"{name}.lance"
        self.version: int = table.version
        self.has_vectors = "vector" in table.schema.names

    @classmethod
    def open(cls, folder: Path, name: str, digest: str, *, checked: bool = True) -> "PassageTable | None":
        """The version with this digest, in this table or in one that was rebuilt for it.

        Lance does not wait for its files to reach the disk, so a power cut can leave them empty.
        """
        for candidate in (name, table_name(digest)):
            if (folder / f"{candidate}.lance").is_dir():
                with suppress(*_LANCE_ERRORS, TableLost):
                    opened = cls(folder, candidate, digest)
                    if checked:
                        opened.matching(["none"], 1, None)
                        opened._table.search().limit(1).to_arrow()
                    return opened
        return None

    @classmethod
    def create(cls, folder: Path, digest: str, rows: pa.Table) -> "PassageTable":
        name, scratch = table_name(digest), folder / f".{uuid.uuid4().hex}"
        try:
            table = lancedb.connect(scratch).create_table(name, rows, on_bad_vectors="null")
            table.create_index("terms", config=_AS_GIVEN)
            if "vector" in rows.column_names:
                partitions = 1 + (len(rows) - rows["vector"].null_count) // _ROWS_PER_PARTITION
                table.create_index("vector", config=IvfSq(distance_type="cosine", num_partitions=partitions))
            table.tags.create(digest, table.version)
            with suppress(FileNotFoundError):  # only a damaged table can be in the way
                (folder / f"{name}.lance").rename(scratch / "damaged")
            (scratch / f"{name}.lance").rename(folder / f"{name}.lance")
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return cls(folder, name, digest)

    def as_created(self) -> "PassageTable":
        return PassageTable(self.path.parent, self.name, self.name.removeprefix(table_name("")))

    def change(self, digest: str, removed: Collection[str], added: pa.Table) -> None:
        """Writes the next version. This object is spent."""
        table = self._table
        table.checkout_latest()
        if table.version != self.version:  # after a rollback, or a build that was killed or held back
            table.restore(self.version)
        if removed:
            table.delete(col("key").isin(removed))
        if len(added):
            table.add(added, on_bad_vectors="null")
        table.tags.create(digest, table.version)

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """Every row, with its `_rowid` and in order of it."""
        query = self._table.search().select(list(columns or self._table.schema.names))
        return _in_order(query.with_row_id(True).limit(None).to_arrow())

    def take(self, row_ids: Collection[int], column: str) -> pa.Table:
        with _reading():
            return _in_order(self._table.take_row_ids(sorted(row_ids)).select([column]).with_row_id().to_arrow())

    def vectors(self, row_ids: Collection[int]) -> dict[int, NDArray[np.float32]]:
        """Zeros for a row that has none."""
        taken = self.take(row_ids, "vector")
        column = taken["vector"].combine_chunks()
        present, width = column.is_valid().to_numpy(zero_copy_only=False), column.type.list_size
        matrix = np.zeros((len(column), width), np.float32)
        matrix[present] = column.flatten().to_numpy().reshape(-1, width)
        return dict(zip(taken["_rowid"].to_pylist(), matrix, strict=True))

    def matching(self, terms: Sequence[str], limit: int, where: Expr | None) -> NDArray[np.uint64]:
        """The `_rowid`s of the best full-text matches among the rows that pass the filter."""
        query = self._table.search(" ".join(terms), query_type="fts", fts_columns="terms").select(["_score"])
        return _row_ids(query, limit, where)

    def nearest(self, vector: NDArray[np.float32], limit: int, where: Expr | None) -> NDArray[np.uint64]:
        query = self._table.search(vector, vector_column_name="vector", query_type="vector")
        assert isinstance(query, LanceVectorQueryBuilder)
        return _row_ids(query.distance_type("cosine").select(["_distance"]), limit, where)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except _LANCE_ERRORS as error:
        raise TableLost(f"The search index cannot be read. Delete lance/ to have it made again. ({error})") from None


def _in_order(rows: pa.Table) -> pa.Table:
    row_ids = rows["_rowid"].to_numpy()
    return rows if (row_ids[1:] > row_ids[:-1]).all() else rows.sort_by("_rowid")


def _row_ids(query: LanceQueryBuilder, limit: int, where: Expr | None) -> NDArray[np.uint64]:
    if where is not None:
        query = query.where(where, prefilter=True)
    with _reading():
        found = query.with_row_id(True).limit(limit).to_arrow()
    return found["_rowid"].to_numpy() if len(found) else np.zeros(0, np.uint64)

"""Bringing the index up to date with a version's tables. A first build is an update from nothing."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock
from msgspec.structs import replace

from wiki_pipeline import hashing
from wiki_pipeline.home import Home
from wiki_pipeline.index import VERSION, prepared
from wiki_pipeline.index.embedding import Embedder, embedder, embedder_for
from wiki_pipeline.index.head_start import HeadStart
from wiki_pipeline.index.lance import PassageTable, table_name
from wiki_pipeline.index.passages import IndexEntry, passages
from wiki_pipeline.index.vectors import VectorFiles, text_key
from wiki_pipeline.runtime import progress
from wiki_pipeline.settings.search import EmbeddingSettings
from wiki_pipeline.store import differences, versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.ledger import IndexedKey
from wiki_pipeline.store.tableset import Tables

# Lance scans the rows that were added after indexing, so past these the table is written afresh.
_MOST_CHANGES, _MOST_ROWS, _MOST_SHARE = 32, 1000, 0.01
_ROWS_AT_ONCE = 50_000

Entries = Callable[[Sequence[IndexedKey]], Iterable[IndexEntry]]


class IndexState(msgspec.Struct, frozen=True):
    """`manifest.index`."""

    table: str
    #: Of the model and the rows. It is also the tag that pins the Lance version.
    digest: str
    #: Questions must be embedded by the model that made the version, whatever the settings say now.
    embedding: EmbeddingSettings
    format: str = VERSION
    #: Since the table was last written whole.
    changes: int = 0
    changed_rows: int = 0


class IndexUpdate(msgspec.Struct, frozen=True):
    state: dict[str, Any]
    #: Chunk texts that the model really read.
    embedded: int


def lance_folder(home: Home) -> Path:
    return home.path / "lance"


def writing(home: Home) -> FileLock:
    """Held to change `lance/`. Readers take it only to rebuild what is missing."""
    lance_folder(home).mkdir(parents=True, exist_ok=True)
    return FileLock(lance_folder(home) / ".lock")


def update(
    home: Home, manifest: Manifest, earlier: Manifest | None, entries: Entries, head_start: HeadStart | None = None
) -> IndexUpdate:
    """From the index of `earlier`, by the keys that only one of the two has."""
    model, previous, keys = embedder(home), earlier.index if earlier else {}, manifest.tables[IndexedKey.table]
    digest = hashing.fingerprint(VERSION, _identity(model), keys)
    state = IndexState(table_name(digest), digest, home.settings.embedding)
    last = msgspec.convert(previous, IndexState) if previous.get("format") == VERSION else state
    folder = lance_folder(home)
    if ready := PassageTable.open(folder, last.table, digest):
        state = replace(state, table=ready.name, changes=last.changes, changed_rows=last.changed_rows)
        return IndexUpdate(msgspec.to_builtins(state), 0)

    same_model = _identity(embedder_for(last.embedding, home.path)) == _identity(model)
    has_keys = earlier and IndexedKey.table in earlier.tables
    base = PassageTable.open(folder, last.table, last.digest) if same_model and has_keys else None
    since = earlier if base else None
    old, new = (side.differing(IndexedKey) for side in differences.sides(home.store, since, manifest))
    held = {row.entry_key for row in old}
    fresh, removed = [row for row in new if row.entry_key not in held], sorted(held - {row.entry_key for row in new})
    embedded, parts, files = 0, [], _files(home, model)
    for start in range(0, len(fresh) or 1, _ROWS_AT_ONCE):
        part = list(entries(fresh[start : start + _ROWS_AT_ONCE]))
        rows = _rows(model, part)
        if head_start:  # only now, so that no core is idle while the terms are made
            head_start.finish()
        embedded += _embed(files, part) if files else 0
        parts.append(_with_vectors(files, rows))
    added = pa.concat_tables(parts, promote_options="default")

    changed_rows = len(fresh) + len(removed)
    with writing(home):
        if base and not _is_many(changed_rows, keys.rows) and (base.has_vectors or "vector" not in added.column_names):
            base.change(digest, removed, added)
            state = replace(
                state, table=base.name, changes=last.changes + 1, changed_rows=last.changed_rows + changed_rows
            )
        else:
            PassageTable.create(folder, digest, _merged(base, removed, added) if base else added)
    return IndexUpdate(msgspec.to_builtins(state), embedded)


def tidied(home: Home, manifest: Manifest) -> dict[str, Any]:
    """Its index, prepared for readers, and with the table written afresh if many changes have piled up."""
    state, rows = msgspec.convert(manifest.index, IndexState), manifest.tables[IndexedKey.table].rows
    is_due = state.changes > _MOST_CHANGES or _is_many(state.changed_rows, rows)
    with writing(home):
        if table := PassageTable.open(lance_folder(home), state.table, state.digest):
            if is_due and table.name != table_name(state.digest):  # changes can lead back to what it began as
                table = PassageTable.create(lance_folder(home), state.digest, _merged(table, []))
                state = replace(state, table=table.name, changes=0, changed_rows=0)
            prepared.ensure(table, versions.tables_of(home.store, manifest))
    tidy: dict[str, Any] = msgspec.to_builtins(state)
    return tidy


def _is_many(changed_rows: int, rows: int) -> bool:
    return changed_rows > max(_MOST_ROWS, _MOST_SHARE * rows)


def rebuild(home: Home, state: IndexState, tables: Callable[[], Tables]) -> PassageTable:
    """Makes a version's table again from the store. Nothing is embedded."""
    with writing(home):
        if table := PassageTable.open(lance_folder(home), state.table, state.digest):
            return table  # another reader was first
        model, whole = embedder_for(state.embedding, home.path), tables()
        rows = _with_vectors(_files(home, model), _rows(model, list(passages(whole, model))))
        table = PassageTable.create(lance_folder(home), state.digest, rows)
        prepared.ensure(table, whole)
        return table


def _files(home: Home, model: Embedder | None) -> VectorFiles | None:
    return VectorFiles(home.store, model) if model else None


def _identity(model: Embedder | None) -> tuple[str, bool] | None:
    return (model.key, model.multilingual) if model else None


def _merged(base: PassageTable, removed: Sequence[str], *added: pa.Table) -> pa.Table:
    kept = base.read().drop_columns("_rowid").filter(~pc.field("key").isin(pa.array(removed, pa.string())))
    rows = pa.concat_tables([kept, *added], promote_options="default")
    is_empty = "vector" in rows.column_names and rows["vector"].null_count == len(rows)
    return rows.drop_columns("vector") if is_empty else rows


def _embed(files: VectorFiles, fresh: Sequence[IndexEntry]) -> int:
    texts = [entry.embedded_text(files.model) for entry in fresh]
    with files:
        made = files.fill(filter(None, texts), partial(progress.report, "Embedding"))
    return len({text for text, entry in zip(texts, fresh, strict=True) if entry.kind == "chunk"}.intersection(made))


def _rows(model: Embedder | None, items: Sequence[IndexEntry]) -> pa.Table:
    texts = (passage.embedded_text(model) if model else None for passage in items)
    columns = {
        "key": [passage.key for passage in items],
        "kind": [passage.kind for passage in items],
        "item_id": [passage.item_id for passage in items],
        "doc_id": [passage.doc_id for passage in items],
        "terms": [" ".join(passage.terms()) for passage in items],
        "vector_key": [text_key(text) if text else "" for text in texts],
    }
    return pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})


def _with_vectors(files: VectorFiles | None, rows: pa.Table) -> pa.Table:
    keys = rows["vector_key"].to_pylist()
    if not (files and any(keys) and (vectors := files.read(set(keys)))):
        return rows
    width = len(next(iter(vectors.values())))
    matrix = np.zeros((len(keys), width), np.float16)
    for row, key in enumerate(keys):
        if key in vectors:
            matrix[row] = vectors[key]
    absent = pa.array([key not in vectors for key in keys])
    return rows.append_column("vector", pa.FixedSizeListArray.from_arrays(matrix.ravel(), width, mask=absent))

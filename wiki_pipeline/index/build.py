"""Bringing the index up to date with a version's tables. A first build is an update from nothing."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock

from wiki_pipeline import hashing, progress
from wiki_pipeline.home import Home
from wiki_pipeline.index import VERSION
from wiki_pipeline.index.embedding import Embedder, Vectors, embedder, embedder_for
from wiki_pipeline.index.lance import PassageTable
from wiki_pipeline.index.passages import Passage, passages
from wiki_pipeline.index.vectors import VectorFiles, text_key
from wiki_pipeline.settings.search import EmbeddingSettings
from wiki_pipeline.store.tableset import Tables

# Lance scans the rows that were added after indexing, so past these the table is written afresh.
_MOST_CHANGED_ROWS = 1000
_MOST_CHANGED_SHARE = 0.01
_MOST_CHANGES = 16


class IndexState(msgspec.Struct, frozen=True):
    """`manifest.index`."""

    table: str
    #: Of the model and the rows. It is also the tag that pins the Lance version.
    digest: str
    #: Questions must be embedded by the model that made the version, whatever the settings say now.
    embedding: EmbeddingSettings
    format: str = VERSION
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


def update(home: Home, tables: Tables, previous: Mapping[str, Any]) -> IndexUpdate:
    model = embedder(home)
    wanted = {passage.key: passage for passage in passages(tables, model)}
    digest = hashing.fingerprint(VERSION, model and (model.key, model.multilingual), sorted(wanted))
    state = msgspec.convert(previous, IndexState) if previous.get("format") == VERSION else None
    folder = lance_folder(home)

    def done(table: PassageTable, embedded: int, changes: int = 0, changed_rows: int = 0) -> IndexUpdate:
        new = IndexState(table.name, digest, home.settings.embedding, VERSION, changes, changed_rows)
        return IndexUpdate(msgspec.to_builtins(new), embedded)

    if ready := PassageTable.open(folder, state.table if state else "", digest):
        same = state and state.table == ready.name
        return done(ready, 0, *((state.changes, state.changed_rows) if state and same else ()))

    base, held = _base(home, state, model)
    fresh = [passage for key, passage in wanted.items() if key not in held]
    removed = sorted(held - wanted.keys())
    embedded = _embed(home, model, fresh)
    added = _rows(home, model, fresh)
    with writing(home):
        if base is None or state is None:
            return done(PassageTable.create(folder, digest, added), embedded)
        changed_rows = state.changed_rows + len(fresh) + len(removed)
        if (
            state.changes < _MOST_CHANGES
            and changed_rows <= max(_MOST_CHANGED_ROWS, _MOST_CHANGED_SHARE * len(wanted))
            and (base.has_vectors or "vector" not in added.column_names)
        ):
            return done(base.changed(digest, removed, added), embedded, state.changes + 1, changed_rows)
        kept = (
            base.read().drop_columns("_rowid").filter(~pc.field("key").isin(pa.array(removed, pa.string())))
        )
        rows = pa.concat_tables([kept, added], promote_options="default")
        if "vector" in rows.column_names and rows["vector"].null_count == len(rows):
            rows = rows.drop_columns("vector")
        return done(PassageTable.create(folder, digest, rows), embedded)


def rebuild(home: Home, state: IndexState, tables: Callable[[], Tables]) -> PassageTable:
    """Makes a version's table again from the store. Nothing is embedded."""
    with writing(home):
        if table := PassageTable.open(lance_folder(home), state.table, state.digest):
            return table  # another reader was first
        model = embedder_for(state.embedding, home.path)
        rows = _rows(home, model, list(passages(tables(), model)))
        return PassageTable.create(lance_folder(home), state.digest, rows)


def _base(
    home: Home, state: IndexState | None, model: Embedder | None
) -> tuple[PassageTable | None, set[str]]:
    """The last version's table and its keys, if it is still there and was made with this model."""
    if state:
        last = embedder_for(state.embedding, home.path)
        same_model = (last and (last.key, last.multilingual)) == (model and (model.key, model.multilingual))
        if same_model and (table := PassageTable.open(lance_folder(home), state.table, state.digest)):
            return table, set(table.read(["key"])["key"].to_pylist())
    return None, set()


def _embed(home: Home, model: Embedder | None, fresh: Sequence[Passage]) -> int:
    if model is None:
        return 0
    texts, of_chunks = {}, set()
    for passage in fresh:
        if text := passage.embedded_text(model):
            texts[key := text_key(text)] = text
            if passage.kind == "chunk":
                of_chunks.add(key)
    made = VectorFiles(home.store, model.key).fill(
        model.embed, texts, lambda done, total: progress.report("Embedding", done, total)
    )
    return len(of_chunks.intersection(made))


def _rows(home: Home, model: Embedder | None, items: Sequence[Passage]) -> pa.Table:
    texts = [passage.embedded_text(model) if model else None for passage in items]
    vector_keys = [text_key(text) if text else "" for text in texts]
    columns = {
        "key": [passage.key for passage in items],
        "kind": [passage.kind for passage in items],
        "item_id": [passage.item_id for passage in items],
        "doc_id": [passage.doc_id for passage in items],
        "terms": [" ".join(passage.terms()) for passage in items],
        "vector_key": vector_keys,
    }
    rows = pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})
    vectors = VectorFiles(home.store, model.key).read(set(vector_keys)) if model and any(texts) else {}
    return rows.append_column("vector", _vector_column(vector_keys, vectors)) if vectors else rows


def _vector_column(keys: Sequence[str], vectors: Mapping[str, Vectors]) -> pa.Array:
    width = len(next(iter(vectors.values())))
    matrix = np.zeros((len(keys), width), np.float16)
    for row, key in enumerate(keys):
        if key in vectors:
            matrix[row] = vectors[key]
    absent = pa.array([key not in vectors for key in keys])
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), width, mask=absent)

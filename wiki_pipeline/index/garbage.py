"""Freeing the tables and vectors that no kept version needs."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from wiki_pipeline.home import Home
from wiki_pipeline.index import VERSION
from wiki_pipeline.index.build import IndexState, lance_folder, writing
from wiki_pipeline.index.embedding import embedder_for
from wiki_pipeline.index.lance import PassageTable
from wiki_pipeline.index.vectors import VectorFiles


def collect_garbage(home: Home, kept_states: Iterable[Mapping[str, Any]], *, vectors: bool = True) -> None:
    """No build may be running. `vectors=False` frees only Lance tables, which is quick."""
    states = {
        state["digest"]: msgspec.convert(state, IndexState) for state in kept_states if state.get("format") == VERSION
    }
    with writing(home):
        folder = lance_folder(home)
        tables = {
            digest: PassageTable.open(folder, state.table, digest, checked=False) for digest, state in states.items()
        }
        needed = {f"{table.name}.lance" for table in tables.values() if table}
        for path in folder.iterdir():
            if path.is_dir() and path.name not in needed:
                shutil.rmtree(path)
    if not vectors:
        return
    by_model = defaultdict(list)
    for digest, state in states.items():
        if model := embedder_for(state.embedding, home.path):
            by_model[model.key].append((model, tables[digest]))
    for pairs in by_model.values():
        models, kept = zip(*pairs, strict=True)
        # A version whose table is missing will be rebuilt from these vectors, and which it needs is unknown.
        if all(kept):
            keys = {key for table in kept if table for key in table.read(["vector_key"])[0].to_pylist()}
            VectorFiles(home.store, models[0]).keep_only(keys)

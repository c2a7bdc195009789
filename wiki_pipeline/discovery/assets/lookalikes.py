"""Assets that are easily taken for each other, and what sets them apart."""

from collections.abc import Iterator, Sequence

import numpy as np

from wiki_pipeline.discovery.assets.inventory import Entry
from wiki_pipeline.discovery.terms import matrices, words
from wiki_pipeline.store.tables.warehouse import Annotation, AssetEdge

# A name or column that more assets share than this makes no two of them alike, and would cost its square.
_MOST_SHARERS = 60
_CANDIDATES = 12
_SHOWN = 3
_LEAST_LIKENESS = 0.45
_COPY_LIKENESS = 0.9
_COLUMNS_NAMED = 5


def edges(entries: Sequence[Entry]) -> Iterator[AssetEdge]:
    names = [set(words.stems(entry.name)) for entry in entries]
    features = [
        [*entry.columns, *(f" {stem}" for stem in name), f".{entry.name.casefold()}"]
        for entry, name in zip(entries, names, strict=True)
    ]
    held = matrices.counts(features, {}).sign()
    sharers = held.sum(axis=0)
    rare = matrices.unit_rows(held[:, np.flatnonzero(sharers <= _MOST_SHARERS)])
    near = (rare @ rare.T).tocsr()
    near.sort_indices()
    for place, entry in enumerate(entries):
        others, closeness = matrices.row(near, place)
        alike = [
            (_likeness(names[place], names[other], entry, entries[other]), entries[other])
            for other in others[matrices.best(closeness, _CANDIDATES)]
            if other != place
        ]
        alike.sort(key=lambda each: (-each[0], each[1].id))
        for rank, (likeness, other) in enumerate(alike):
            if likeness >= _COPY_LIKENESS and other.name.casefold() == entry.name.casefold():
                yield AssetEdge(entry.id, "copy_of", other.id, round(likeness, 3), 0.9)
            elif likeness >= _LEAST_LIKENESS and rank < _SHOWN:
                yield AssetEdge(entry.id, "resembles", other.id, round(likeness, 3), 0.7)


def contrast(entry: Entry, other: Entry) -> Iterator[Annotation]:
    """How an asset differs from a look-alike, and so what it should not be used for."""
    cited = tuple(claim.claim_id for each in (entry, other) for claim in each.column_claims or each.claims[:1])
    ours, theirs = _own_columns(entry, other), _own_columns(other, entry)
    sides = [f"Only {side} has {_listed(own)}." for side, own in (("this one", ours), ("that one", theirs)) if own]
    same = "The same columns" + (" in another schema." if entry.namespace != other.namespace else ".")
    if entry.columns and other.columns:
        yield Annotation(entry.id, "difference", " ".join(sides) or same, other_id=other.id, claim_ids=cited)
        if theirs:
            yield Annotation(
                entry.id,
                "avoid",
                f"questions that need {_listed(theirs)}",
                other_id=other.id,
                claim_ids=cited,
            )


def _likeness(name: set[str], other_name: set[str], entry: Entry, other: Entry) -> float:
    by_name = len(name & other_name) / max(1, len(name | other_name))
    shared = len(entry.columns.keys() & other.columns.keys())
    return (by_name + shared / max(1, len(entry.columns) + len(other.columns) - shared)) / 2


def _own_columns(entry: Entry, other: Entry) -> list[str]:
    return [column.name for key, column in entry.columns.items() if key not in other.columns]


def _listed(names: list[str]) -> str:
    more = len(names) - _COLUMNS_NAMED
    return ", ".join(names[:_COLUMNS_NAMED]) + (f" and {more} more" if more > 0 else "")

"""Entities whose names begin like, hold or resemble what someone has typed so far."""

from msgspec import Struct

from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.knowledge import Entity, Name
from wiki_pipeline.store.tableset import Tables

_LIKENESS = 80
_SHORTEST_MISSPELLING = 4


class Suggestion(Struct, frozen=True):
    entity_id: str
    name: str
    #: The name or alias that matched.
    matched: str
    category: str | None


def suggest(tables: Tables, prefix: str, k: int = 10) -> list[Suggestion]:
    """Names that begin with the text, then those that hold it, shortest first; failing those, near misses."""
    typed = key(prefix)
    if not typed:
        return []
    rows = [row for row in tables.memo(_shortest_first) if typed in row.name_key]
    rows.sort(key=lambda row: not row.name_key.startswith(typed))
    return _distinct(tables, rows, k) or resembling(tables, prefix, k)


def resembling(tables: Tables, name: str, k: int = 3) -> list[Suggestion]:
    """The names that this may be a misspelling of, likeliest first."""
    from rapidfuzz import fuzz, process

    if len(key(name)) < _SHORTEST_MISSPELLING:
        return []
    rows = tables.memo(_shortest_first)
    keys = [row.name_key for row in rows]
    near = process.extract(key(name), keys, scorer=fuzz.ratio, score_cutoff=_LIKENESS, limit=4 * k)
    return _distinct(tables, [rows[position] for _, _, position in near], k)


def _shortest_first(tables: Tables) -> list[Name]:
    return sorted(tables.rows(Name), key=lambda row: (len(row.name_key), row.name_key))


def _distinct(tables: Tables, rows: list[Name], k: int) -> list[Suggestion]:
    found: dict[str, Suggestion] = {}
    for row in rows:
        if len(found) >= k:
            break
        entity = tables.get(Entity, row.entity_id)
        found.setdefault(row.entity_id, Suggestion(row.entity_id, entity.name, row.name, entity.category))
    return list(found.values())

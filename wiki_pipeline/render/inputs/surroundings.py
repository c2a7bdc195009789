"""Where the rest of the wiki speaks of a concept: how widely, and beside what."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nsmallest

from wiki_pipeline.link.concepts.candidates import DOCUMENTS
from wiki_pipeline.link.inputs import EACH_DOCUMENT, header
from wiki_pipeline.render.inputs.edges import SEE_ALSO, relations_of
from wiki_pipeline.render.inputs.neighbours import Naming, Tally
from wiki_pipeline.render.inputs.paths import Listed, Subjected
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.knowledge import CONCEPT
from wiki_pipeline.store.tableset import Tables

_MOST_COMPANIONS, _MOST_LONGER_NAMES = 6, 12
#: Two things are companions if so many pages name them in one passage, and that is no tiny share of the other's.
_TOGETHER, _LEAST_SHARE = 3, 0.15
#: A passage that names more things than this is a list, which ties them to nothing.
_CROWDED = 12


class Surroundings(Interim):
    entity_id: str
    named_in: int = 0
    companions: list[str] = []
    #: The concepts whose names begin with its own: "Acme Mail" and "Acme Drive", for Acme.
    longer_names: list[str] = []


class _Named(Interim):
    """A document that names a concept, with the others that its passages name beside that."""

    entity_id: str
    is_prose: bool
    page: str
    beside: list[str]


class Reach(Tally):
    """How many documents name a concept."""

    name: str


class _Magnitude(Tally):
    """The same, rounded down to a power of two. It seldom changes, and rules out most companions."""


class _Begins(Interim):
    words: str
    reach: Reach


class _Together(Interim):
    entity_id: str
    #: On how many pages each other concept is named beside it.
    pages: dict[str, int]


class _Concept(Interim):
    """One with a page. Thousands of documents may ask, so it holds no more."""

    entity_id: str


@step((Listed, "entity_id"), _Concept)
def concepts_with_pages(tables: Tables, entity_id: str) -> list[_Concept]:
    row = tables.get(Listed, entity_id)
    return [_Concept(entity_id)] if row.pages and row.entity.kind == CONCEPT else []


@step(EACH_DOCUMENT, _Named)
def named(tables: Tables, doc_id: str) -> list[_Named]:
    naming, own = tables.get(Naming, doc_id), tables.one(Subjected, doc_id=doc_id)
    beside: dict[str, set[str]] = {one: set() for one in naming.entity_ids if tables.has(_Concept, entity_id=one)}
    for concepts in (beside.keys() & passage for passage in naming.passages):
        for entity_id in concepts if len(concepts) <= _CROWDED else ():
            beside[entity_id] |= concepts
    is_prose, page = header(tables, doc_id).kind == "prose", own.entity_id if own else doc_id
    return [_Named(one, is_prose, page, sorted(others)) for one, others in beside.items() if is_prose or others]


@step((_Named, "entity_id"), Reach, _Magnitude, _Begins, _Together)
def reaches(tables: Tables, entity_id: str) -> Iterator[Interim]:
    rows, name = tables.where(_Named, entity_id=entity_id), tables.get(Listed, entity_id).entity.name
    if documents := sum(row.is_prose for row in rows):
        yield (reach := Reach(entity_id, documents, name))
        yield _Magnitude(entity_id, 1 << documents.bit_length() - 1)
        yield from (_Begins(name[: space.start()], reach) for space in re.finditer(" ", name) if documents >= DOCUMENTS)
    pages = Counter(other for other, _ in {(other, row.page) for row in rows for other in row.beside})
    del pages[entity_id]
    if together := {other: count for other, count in sorted(pages.items()) if count >= _TOGETHER}:
        yield _Together(entity_id, together)


def most_named(reaches: Iterable[Reach], limit: int) -> list[str]:
    shared = (row for row in reaches if row.count >= DOCUMENTS)
    return [row.entity_id for row in nsmallest(limit, shared, key=lambda row: (-row.count, row.name))]


def _documents(tables: Tables, table: type[Tally], entity_id: str) -> int:
    return row.count if (row := tables.one(table, entity_id=entity_id)) else 0


@value((_Together, "entity_id"))
def related(tables: Tables, entity_id: str) -> list[str]:
    return [other for predicate, _, other in relations_of(tables, entity_id) if predicate != SEE_ALSO]


@step((_Concept, "entity_id"), Surroundings)
def surroundings(tables: Tables, entity_id: str) -> Iterator[Surroundings]:
    """Companions go by cosine, so that what every document names does not head every list."""
    name, scored = tables.get(Listed, entity_id).entity.name, []
    longer = most_named((row.reach for row in tables.where(_Begins, words=name)), _MOST_LONGER_NAMES)
    for row in tables.where(_Together, entity_id=entity_id):
        stated = {*related(tables, entity_id), *longer}
        for other, pages in row.pages.items():
            is_possible = other not in stated and pages >= _LEAST_SHARE * _documents(tables, _Magnitude, other)
            if is_possible and pages >= _LEAST_SHARE * (documents := _documents(tables, Reach, other)):
                scored.append((-pages / math.sqrt(documents or 1), tables.get(Listed, other).entity.name, other))
    companions = [other for *_, other in sorted(scored)[:_MOST_COMPANIONS]]
    yield Surroundings(entity_id, _documents(tables, Reach, entity_id), companions, longer)

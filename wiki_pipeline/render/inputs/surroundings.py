"""Where the rest of the wiki speaks of a concept: how widely, and beside what."""

import math
import re
from collections import defaultdict
from heapq import nsmallest

from msgspec import Struct

from wiki_pipeline.link.concepts.candidates import DOCUMENTS
from wiki_pipeline.render.inputs.catalogue import Catalogue, PageRef
from wiki_pipeline.render.inputs.neighbours import Neighbours
from wiki_pipeline.store.tables.knowledge import CONCEPT
from wiki_pipeline.store.tableset import Tables

_MOST_COMPANIONS, _MOST_LONGER_NAMES = 6, 12
#: Two things are companions if so many pages name them in one passage, and that is no tiny share of the other's.
_TOGETHER, _LEAST_SHARE = 3, 0.15
#: A passage that names more things than this is a list, which ties them to nothing.
_CROWDED = 12


class Surroundings(Struct):
    named_in: int = 0
    companions: list[PageRef] = []
    #: The concepts whose names begin with its own: "Acme Mail" and "Acme Drive", for Acme.
    longer_names: list[PageRef] = []


class Concepts:
    """Get it with `tables.memo(Concepts)`."""

    def __init__(self, tables: Tables) -> None:
        self._catalogue, self._neighbours = tables.memo(Catalogue), tables.memo(Neighbours)
        self._ids = {key for key in self._catalogue.pages if self._catalogue.entities[key].kind == CONCEPT}
        self._naming: dict[str, set[str]] = defaultdict(set)
        for doc_id, entity_ids in self._neighbours.named_in.items():
            document, named = self._catalogue.documents[doc_id], entity_ids & self._ids
            for entity_id in named if document.kind == "prose" else ():
                self._naming[entity_id].add(doc_id)
        self._longer_names: dict[str, list[str]] = defaultdict(list)
        for entity_id in self.most_named(len(self._ids)):
            name = self._catalogue.entities[entity_id].name
            for space in re.finditer(" ", name):
                self._longer_names[name[: space.start()]].append(entity_id)
        self._passages: dict[str, list[tuple[str, set[str]]]] = defaultdict(list)
        for doc_id, entity_ids in self._neighbours.passages.values():
            named, page = entity_ids & self._ids, self._catalogue.subject_of.get(doc_id, doc_id)
            for entity_id in named if len(named) <= _CROWDED else ():
                self._passages[entity_id].append((page, named))

    def named_in(self, entity_id: str) -> int:
        """How many documents name it. 0 for a guide."""
        return len(self._naming.get(entity_id, ()))

    def most_named(self, limit: int) -> list[str]:
        shared = (key for key in self._catalogue.pages if self.named_in(key) >= DOCUMENTS)
        return nsmallest(limit, shared, key=lambda key: (-self.named_in(key), self._catalogue.entities[key].name))

    def around(self, entity_id: str, language: str) -> Surroundings:
        if entity_id not in self._ids:
            return Surroundings()
        longer = self._longer_names.get(self._catalogue.entities[entity_id].name, [])[:_MOST_LONGER_NAMES]

        def pages(entity_ids: list[str]) -> list[PageRef]:
            return [page for other in entity_ids if (page := self._catalogue.link_to(other, language))]

        return Surroundings(self.named_in(entity_id), pages(self._companions(entity_id, longer)), pages(longer))

    def _companions(self, entity_id: str, listed: list[str]) -> list[str]:
        """By cosine, so that what every document names does not head every list."""
        together: dict[str, set[str]] = defaultdict(set)
        for page, named in self._passages.get(entity_id, ()):
            for other in named:
                together[other].add(page)
        stated = self._neighbours.related(entity_id) | {entity_id, *listed}
        scored = [
            (-len(pages) / math.sqrt(self.named_in(other) or 1), self._catalogue.entities[other].name, other)
            for other, pages in together.items()
            if len(pages) >= _TOGETHER and other not in stated and len(pages) >= _LEAST_SHARE * self.named_in(other)
        ]
        return [other for *_, other in sorted(scored)[:_MOST_COMPANIONS]]

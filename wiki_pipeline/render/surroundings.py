"""Where the rest of the wiki speaks of a concept: how widely, in which guides, and beside what."""

import math
from collections import defaultdict
from heapq import nsmallest

from msgspec import Struct

from wiki_pipeline.link import names
from wiki_pipeline.link.concepts.candidates import DOCUMENTS
from wiki_pipeline.render.catalogue import Catalogue, PageRef
from wiki_pipeline.render.neighbours import Neighbours
from wiki_pipeline.store.tables.corpus import Document, Sentence
from wiki_pipeline.store.tables.knowledge import CONCEPT
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables

_MOST_GUIDES, _MOST_COMPANIONS = 10, 6
#: Two things are companions if so many pages name them in one passage, and that is no tiny share of the other's.
_TOGETHER, _LEAST_SHARE = 3, 0.15
#: A passage that names more things than this is a list, which ties them to nothing.
_CROWDED = 12
_OPENING_LENGTH = range(20, 260)


class Guide(Struct):
    page: PageRef
    document: Document
    opening: Sentence | None


class Surroundings(Struct):
    named_in: int = 0
    guides: list[Guide] = []
    companions: list[PageRef] = []


class Concepts:
    """Get it with `tables.memo(Concepts)`."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._catalogue, self._neighbours = tables.memo(Catalogue), tables.memo(Neighbours)
        self._ids = {key for key in self._catalogue.pages if self._catalogue.entities[key].kind == CONCEPT}
        self._naming: dict[str, set[str]] = defaultdict(set)
        self._guides: dict[str, list[Document]] = defaultdict(list)
        for doc_id, entity_ids in self._neighbours.named_in.items():
            document, named = self._catalogue.documents[doc_id], entity_ids & self._ids
            for entity_id in named if document.kind == "prose" else ():
                self._naming[entity_id].add(doc_id)
            if self._catalogue.subject_of.get(doc_id) not in self._ids and not document.is_retired:
                for entity_id in self._in_title(document, named):
                    self._guides[entity_id].append(document)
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
        companions = (self._catalogue.page(other, language) for other in self._companions(entity_id))
        return Surroundings(self.named_in(entity_id), self._guides_to(entity_id, language), [*filter(None, companions)])

    def _in_title(self, document: Document, entity_ids: set[str]) -> list[str]:
        """A name inside a longer one does not count."""
        title, found = _spaced(document.title), {}
        for entity in map(self._catalogue.entities.__getitem__, entity_ids):
            for name in map(_spaced, (entity.name, *entity.aliases)):
                if name.strip() and (name.strip() if names.is_cjk(name) else name) in title:
                    found[entity.entity_id] = name
        return [key for key, name in found.items() if not any(name != one and name in one for one in found.values())]

    def _guides_to(self, entity_id: str, language: str) -> list[Guide]:
        """Those that most pages refer to."""
        referrers, subject_of = self._neighbours.referrers, self._catalogue.subject_of
        found = {
            page: document
            for document in sorted(self._guides.get(entity_id, ()), key=lambda document: document.path)
            if document.language == language and (page := self._catalogue.document_page(document))
        }
        ranked = sorted(found, key=lambda page: (-len(referrers.get(subject_of[found[page].doc_id], ())), page.path))
        return [Guide(page, found[page], self._opening(found[page])) for page in ranked[:_MOST_GUIDES]]

    def _opening(self, document: Document) -> Sentence | None:
        """Its first sentence, unless that is a stub or a person has overruled it."""
        sentences = self._tables.where(Sentence, doc_id=document.doc_id)
        first = next((row for row in sentences if row.place == "paragraph" and row.words[-1] in ".!。！"), None)
        if not first or len(first.words.encode()) not in _OPENING_LENGTH:
            return None
        withdrawn = self._tables.where(WithdrawnClaim, section_id=first.section_id)
        is_overruled = any(row.char_start < first.char_end and first.char_start < row.char_end for row in withdrawn)
        return None if is_overruled else first

    def _companions(self, entity_id: str) -> list[str]:
        """By cosine, so that what every document names does not head every list."""
        together: dict[str, set[str]] = defaultdict(set)
        for page, named in self._passages.get(entity_id, ()):
            for other in named:
                together[other].add(page)
        stated = self._neighbours.related(entity_id) | {entity_id}
        scored = [
            (-len(pages) / math.sqrt(self.named_in(other) or 1), self._catalogue.entities[other].name, other)
            for other, pages in together.items()
            if len(pages) >= _TOGETHER and other not in stated and len(pages) >= _LEAST_SHARE * self.named_in(other)
        ]
        return [other for *_, other in sorted(scored)[:_MOST_COMPANIONS]]


def _spaced(text: str) -> str:
    return f" {' '.join(word.removesuffix('s') for word in names.humps(text))} "

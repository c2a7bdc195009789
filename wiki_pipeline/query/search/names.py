"""The names of documents and entities, the chunks that each leads to, and the edges between them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.search.corpus import Corpus, Scores
from wiki_pipeline.store.tables.corpus import Section
from wiki_pipeline.store.tables.knowledge import Entity, Mention, Relation, Subject

# "Mercury (planet)" and "Portland, Oregon" are mostly called by their first part.
_QUALIFIER = re.compile(r"\s*[(（].*|, .*")
_LONGEST_NAME = 16
_TITLE_TERMS = 10
_MOST_RELATED = 24
_CACHED_ENTITIES = 1024


class Naming(NamedTuple):
    """A place where a text says a name."""

    start: int
    end: int
    #: Those about what it names.
    chunks: Rows
    #: Set if it names an entity that has other names too.
    entity_id: str | None
    #: The document's number, if it names a file.
    file: int | None


class Names:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        of_document: dict[str, list[int]] = defaultdict(list)
        for number, chunk in enumerate(corpus.chunks):
            of_document[chunk.doc_id].append(number)
        #: For each entity, the chunks that are about it.
        self.about: dict[str, list[int]] = defaultdict(list)
        self._subject_of = self._find_subjects(of_document)

        targets: dict[tuple[str, ...], set[int]] = defaultdict(set)
        #: The terms of each document's title, and the share of the title's rarity that each has.
        self._title_terms = np.full((len(corpus.documents), _TITLE_TERMS), -1, np.intp)
        self._title_shares = np.zeros(self._title_terms.shape, np.float32)
        self._files: dict[tuple[str, ...], int] = {}
        for number, document in enumerate(corpus.documents):
            for name in _file_names(corpus, document.path):
                targets[name].update(of_document[document.doc_id])
                self._files.setdefault(name, number)
            short = words(_QUALIFIER.sub("", document.title))
            for title in (words(document.title), short):
                targets[tuple(title)].update(of_document[document.doc_id])
            if ids := corpus.term_ids(short)[:_TITLE_TERMS]:
                self._title_terms[number, : len(ids)] = ids
                self._title_shares[number, : len(ids)] = corpus.idf[ids] / corpus.idf[ids].sum()
        self._aliased: dict[tuple[str, ...], str] = {}
        for entity in corpus.tables.rows(Entity):
            for written in (entity.name, *entity.aliases):
                name = tuple(words(written))
                targets[name].update(self.about.get(entity.entity_id, ()))
                if entity.aliases:
                    self._aliased.setdefault(name, entity.entity_id)
        self._targets = {
            name: np.array(sorted(chunks), np.intp)
            for name, chunks in targets.items()
            if (chunks or name in self._aliased) and 0 < len(name) <= _LONGEST_NAME
        }
        self.mentioning = lru_cache(_CACHED_ENTITIES)(self._mentioning)
        self._beginnings = {name[:end] for name in self._targets for end in range(1, len(name) + 1)}

    def said_in(self, text: Sequence[str]) -> list[Naming]:
        """The names in a text's words, less those that lie inside a longer one."""
        found: list[Naming] = []
        for start in [place for place, word in enumerate(text) if (word,) in self._beginnings]:
            end, longest = start + 1, None
            while end <= len(text) and (phrase := tuple(text[start:end])) in self._beginnings:
                if phrase in self._targets:
                    longest = Naming(
                        start, end, self._targets[phrase], self._aliased.get(phrase), self._files.get(phrase)
                    )
                end += 1
            if longest and (not found or longest.end > found[-1].end):
                found.append(longest)
        return found

    def _mentioning(self, entity_id: str) -> Rows:
        """The chunks that are about an entity, or say any of its names."""
        numbers = self._corpus.chunk_numbers
        mentions = [numbers[row.chunk_id] for row in self._corpus.tables.where(Mention, entity_id=entity_id)]
        return np.array(sorted({*mentions, *self.about.get(entity_id, ())}), np.intp)

    def title_share(self, chunks: Rows, term_ids: Sequence[int]) -> Scores:
        """How much of each chunk's title these terms make up."""
        documents = self._corpus.document_of[chunks]
        given = np.zeros(len(self._corpus.idf) + 1, bool)
        given[list(term_ids)] = True
        return (given[self._title_terms[documents]] * self._title_shares[documents]).sum(axis=1)

    def title_terms(self, chunk: int) -> list[int]:
        return [term_id for term_id in self._title_terms[self._corpus.document_of[chunk]].tolist() if term_id >= 0]

    def related(self, chunk: int) -> list[Rows]:
        """The chunks about each entity that a stated relation joins to this chunk's subject."""
        entity_id = self._subject_of.get(chunk)
        if entity_id is None:
            return []
        tables = self._corpus.tables
        others = [row.object_id for row in tables.where(Relation, subject_id=entity_id)[:_MOST_RELATED]]
        others += [row.subject_id for row in tables.where(Relation, object_id=entity_id)[:_MOST_RELATED]]
        return [np.array(self.about[other], np.intp) for other in dict.fromkeys(others) if other in self.about]

    def _find_subjects(self, of_document: dict[str, list[int]]) -> dict[int, str]:
        """A chunk is about its document's subject, and about any subject that a heading above it names."""
        corpus = self._corpus
        entity_of = {(row.doc_id, row.name): row.entity_id for row in corpus.tables.rows(Subject)}
        headings = {section.section_id: section.heading_path for section in corpus.tables.rows(Section)}
        innermost = {}
        for document in corpus.documents:
            for number in of_document[document.doc_id]:
                for name in dict.fromkeys((document.subject, *headings[corpus.chunks[number].section_id])):
                    if entity_id := entity_of.get((document.doc_id, name)):
                        self.about[entity_id].append(number)
                        innermost[number] = entity_id
        return innermost


def _file_names(corpus: Corpus, path: str) -> list[tuple[str, ...]]:
    """Its path and name, and its name without the suffix where no text has those words."""
    file = PurePosixPath(path)
    stem = words(file.stem)
    is_distinct = len(stem) > 1 and any(corpus.term_id(word) is None for word in stem)
    return [tuple(name) for name in (words(path), words(file.name), stem * is_distinct) if len(name) > 1]

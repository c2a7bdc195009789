"""The names of documents and entities, the chunks that each leads to, and the edges between them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from posixpath import splitext
from typing import NamedTuple

import numpy as np

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.search.corpus import Corpus, Scores
from wiki_pipeline.query.search.subjects import Subjects
from wiki_pipeline.store.tables.knowledge import Entity, Mention, Relation

# "Mercury (planet)" and "Portland, Oregon" are mostly called by their first part.
_QUALIFIER = re.compile(r"\s*[(（].*|, .*")
_LONGEST_NAME = 16
_TITLE_TERMS = 10
_MOST_RELATED = 24
_CACHED_ENTITIES = 1024

Name = tuple[str, ...]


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
    """Every name is listed at once. Where it leads is worked out when it is first said."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._subjects = corpus, Subjects(corpus)
        self._documents: dict[Name, list[int]] = defaultdict(list)
        self._files: dict[Name, int] = {}
        has_chunks = np.bincount(corpus.document_of, minlength=len(corpus.documents)).tolist()
        for number, document in enumerate(corpus.documents):
            files = _file_names(corpus, document.path)
            for name in files:
                self._files.setdefault(name, number)
            titles = {document.title, _QUALIFIER.sub("", document.title)}
            for name in (*files, *(tuple(words(title)) for title in titles)) if has_chunks[number] else ():
                self._documents[name].append(number)
        self._entities: dict[Name, list[str]] = defaultdict(list)
        self._aliased: dict[Name, str] = {}
        for entity_id, main, aliases in corpus.tables.select(Entity, "entity_id", "name", "aliases"):
            for written in (main, *aliases) if aliases or entity_id in self._subjects else ():
                self._entities[name := tuple(words(written))].append(entity_id)
                if aliases:
                    self._aliased.setdefault(name, entity_id)
        #: For each word, the lengths of the names that begin with it.
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for name in chain(self._documents, self._entities):
            if 0 < len(name) <= _LONGEST_NAME:
                self._lengths[name[0]].add(len(name))
        #: The terms of each document's title, and the share of the title's rarity that each has.
        self._title_terms = np.full((len(corpus.documents), _TITLE_TERMS), -1, np.intp)
        self._title_shares = np.zeros(self._title_terms.shape, np.float32)
        self._is_weighed = np.zeros(len(corpus.documents), bool)
        self._targets = cache(self._find_targets)
        self.mentioning = lru_cache(_CACHED_ENTITIES)(self._mentioning)

    def said_in(self, text: Sequence[str]) -> list[Naming]:
        """The names in a text's words, less those that lie inside a longer one."""
        found: list[Naming] = []
        for start in [place for place, word in enumerate(text) if word in self._lengths]:
            for length in sorted(self._lengths[text[start]], reverse=True):
                name = tuple(text[start : (end := start + length)])
                if end <= len(text) and (name in self._documents or name in self._entities):
                    if not found or end > found[-1].end:
                        targets = self._targets(name)
                        found.append(Naming(start, end, targets, self._aliased.get(name), self._files.get(name)))
                    break
        return found

    def _find_targets(self, name: Name) -> Rows:
        of_documents = map(self._corpus.chunks_of, self._documents.get(name, ()))
        return np.unique(np.concatenate([*of_documents, *map(self._subjects.about, self._entities.get(name, ()))]))

    def _mentioning(self, entity_id: str) -> Rows:
        """The chunks that are about an entity, or say any of its names."""
        corpus = self._corpus
        mentions = [corpus.chunk_numbers[row.chunk_id] for row in corpus.tables.where(Mention, entity_id=entity_id)]
        return np.union1d(np.array(mentions, np.intp), self._subjects.about(entity_id))

    def title_share(self, chunks: Rows, term_ids: Sequence[int]) -> Scores:
        """How much of each chunk's title these terms make up."""
        documents = self._weighed(chunks)
        given = np.zeros(len(self._corpus.idf) + 1, bool)
        given[list(term_ids)] = True
        return (given[self._title_terms[documents]] * self._title_shares[documents]).sum(axis=1)

    def title_terms(self, chunk: int) -> list[int]:
        (terms,) = self._title_terms[self._weighed(np.array([chunk]))].tolist()
        return [term_id for term_id in terms if term_id >= 0]

    def _weighed(self, chunks: Rows) -> Rows:
        """The documents of these chunks, once their titles' terms are filled in."""
        corpus = self._corpus
        documents = corpus.document_of[chunks]
        for number in set(documents[~self._is_weighed[documents]].tolist()):
            if ids := corpus.term_ids(words(_QUALIFIER.sub("", corpus.documents[number].title)))[:_TITLE_TERMS]:
                self._title_terms[number, : len(ids)] = ids
                self._title_shares[number, : len(ids)] = corpus.idf[ids] / corpus.idf[ids].sum()
            self._is_weighed[number] = True
        return documents

    def related(self, chunk: int) -> list[Rows]:
        """The chunks about each entity that a stated relation joins to this chunk's subject."""
        entity_id = self._subjects.innermost(chunk)
        if entity_id is None:
            return []
        tables = self._corpus.tables
        others = [row.object_id for row in tables.where(Relation, subject_id=entity_id)[:_MOST_RELATED]]
        others += [row.subject_id for row in tables.where(Relation, object_id=entity_id)[:_MOST_RELATED]]
        return [self._subjects.about(other) for other in dict.fromkeys(others) if other in self._subjects]


def _file_names(corpus: Corpus, path: str) -> list[Name]:
    """Its path and name, and its name without the suffix where no text has those words."""
    folder, _, file = path.rpartition("/")
    name, stem = words(file), words(splitext(file)[0])
    is_distinct = len(stem) > 1 and any(corpus.term_id(word) is None for word in stem)
    return [tuple(one) for one in (words(folder) + name, name, stem * is_distinct) if len(one) > 1]

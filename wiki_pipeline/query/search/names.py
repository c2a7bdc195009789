"""The names of documents and entities, the chunks that each leads to, and the edges between them."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from wiki_pipeline.index.names import QUALIFIER, Written
from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.search.corpus import Corpus, Scores
from wiki_pipeline.query.search.subjects import Subjects
from wiki_pipeline.store.tables.knowledge import Entity, Mention, Relation

_QUALIFIER = re.compile(QUALIFIER)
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
    """The names stay in columns. Those that begin with a word are listed when a text first has that word."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._subjects = corpus, Subjects(corpus)
        self._entities = corpus.tables.arrow(Entity, "entity_id", "name", "aliases")
        self._owners_of_aliases = pc.list_parent_indices(self._entities["aliases"]).to_numpy()
        written = Written.of(corpus.documents, self._entities)
        self._phrases = written.phrases(corpus.snapshot.prepared)["phrases"]
        #: Where each kind of name begins among them.
        self._starts = np.cumsum([0, *map(len, written)])
        firsts = pc.list_element(pc.split_pattern(self._phrases, " ", max_splits=1), 0).dictionary_encode()
        self._firsts, self._first_words = firsts.indices.to_numpy(), dict(zip(firsts.dictionary.to_pylist(), count()))
        #: The hashes of the terms of each document's title, and the share of the title's rarity that each has.
        self._title_terms = np.zeros((len(corpus.documents), _TITLE_TERMS), np.int64)
        self._title_shares = np.zeros(self._title_terms.shape, np.float32)
        self._is_weighed = np.zeros(len(corpus.documents), bool)
        self._beginning, self._meaning = cache(self._find_beginning), cache(self._find_meaning)
        self.mentioning = lru_cache(_CACHED_ENTITIES)(self._mentioning)

    def said_in(self, text: Sequence[str]) -> list[Naming]:
        """The names in a text's words, less those that lie inside a longer one."""
        found: list[Naming] = []
        for start in [place for place, word in enumerate(text) if word in self._first_words]:
            phrases, lengths = self._beginning(text[start])
            for end in (start + length for length in lengths if start + length <= len(text)):
                if (phrase := " ".join(text[start:end])) in phrases and (meaning := self._meaning(phrase)):
                    if not found or end > found[-1].end:
                        found.append(Naming(start, end, *meaning))
                    break
        return found

    def _find_beginning(self, word: str) -> tuple[set[str], list[int]]:
        """The names that begin with it, and their lengths, the longest first."""
        phrases = self._phrases.take(np.flatnonzero(self._firsts == self._first_words[word])).unique()
        lengths = (spaces + 1 for spaces in pc.count_substring(phrases, " ").unique().to_pylist())
        return set(phrases.to_pylist()), sorted((one for one in lengths if one <= _LONGEST_NAME), reverse=True)

    def _find_meaning(self, phrase: str) -> tuple[Rows, str | None, int | None] | None:
        """The last three fields of its `Naming`, or None if it leads nowhere."""
        corpus, name = self._corpus, phrase.split()
        rows = np.flatnonzero(self._firsts == self._first_words[name[0]])
        rows = rows[pc.equal(self._phrases.take(rows), phrase).to_numpy(zero_copy_only=False)]
        paths, files, stems, titles, short_titles, mains, aliases = (
            rows[(start <= rows) & (rows < stop)] - start for start, stop in pairwise(self._starts)
        )
        # A file goes by its name without the suffix only where no text has those words.
        of_files = [*paths, *files, *(() if all(map(corpus.frequency, name)) else stems)] if name[1:] else []
        targets = [chunks for one in {*of_files, *titles, *short_titles} if len(chunks := corpus.chunks_of(one))]
        entities = self._entities.take(np.union1d(mains, self._owners_of_aliases[aliases])).to_pylist()
        aliased = next((entity["entity_id"] for entity in entities if entity["aliases"]), None)
        targets += (chunks for entity in entities if len(chunks := self._subjects.about(entity["entity_id"])))
        if not targets and not aliased:
            return None
        return np.unique(np.concatenate([rows[:0], *targets])), aliased, min(map(int, of_files), default=None)

    def _mentioning(self, entity_id: str) -> Rows:
        """The chunks that are about an entity, or say any of its names."""
        mentions = [row.chunk_id for row in self._corpus.tables.where(Mention, entity_id=entity_id)]
        return np.union1d(self._corpus.numbers(mentions), self._subjects.about(entity_id))

    def title_share(self, chunks: Rows, terms: Iterable[str]) -> Scores:
        """How much of each chunk's title these terms make up."""
        documents, given = self._weighed(chunks), np.sort([0, *map(hash, terms)])
        own = self._title_terms[documents]
        return ((given[given[:-1].searchsorted(own)] == own) * self._title_shares[documents]).sum(axis=1)

    def title_terms(self, document: int) -> list[str]:
        return self._corpus.known(words(_QUALIFIER.sub("", self._corpus.titles[document])))[:_TITLE_TERMS]

    def _weighed(self, chunks: Rows) -> Rows:
        """The documents of these chunks, once their titles' terms are filled in."""
        documents = self._corpus.document_of[chunks]
        for number in set(documents[~self._is_weighed[documents]].tolist()):
            terms = self.title_terms(number)
            idf = self._corpus.idf(terms)
            self._title_terms[number, : len(terms)] = list(map(hash, terms))
            self._title_shares[number, : len(terms)] = idf / idf.sum()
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
        return list(map(self._subjects.about, dict.fromkeys(others)))

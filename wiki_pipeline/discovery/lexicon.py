"""The words of a warehouse, and a question put in those words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from wiki_pipeline.discovery import matrices, synonyms, vectors, words
from wiki_pipeline.discovery.matrices import Floats, Places
from wiki_pipeline.store.tables.warehouse import AssetVector
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wiki_pipeline.index import Embedder

_NEIGHBOURS = 12
_LEAST_SIMILARITY = 0.45
_MOST_WORDS = 300


@dataclass(frozen=True)
class Question:
    text: str
    #: In reading order, followed by those of the synonyms of its phrases.
    stems: tuple[str, ...]
    #: Its distinct words that the warehouse has, as columns of the term matrices.
    terms: Places
    #: Terms that stand for its words, themselves included: the term, for which word, and how well.
    near_terms: Places
    near_words: Places
    near_weights: Floats
    vector: Floats | None


class Lexicon:
    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        self.columns: dict[str, int] = {}
        self.stop = words.stop_stems(vocabulary)
        self._groups = synonyms.groups(tables, vocabulary)
        self._synonyms = words.Phrases(self._groups)
        rows = {row.text: row for row in tables.rows(AssetVector) if not row.about}
        self._vectors = rows
        self._words = sorted(text for text in rows if vectors.embeddable(text) == [text])
        self._word_vectors = vectors.unpack([rows[word] for word in self._words]) if self._words else None
        self._neighbours: dict[str, list[tuple[str, float]]] = {}
        self.terms = lru_cache(maxsize=200_000)(self._terms)

    def _terms(self, text: str) -> tuple[str, ...]:
        return tuple(stem for stem in words.stems(text) if stem not in self.stop)

    def count(self, rows: Sequence[Iterable[str]]) -> matrices.Matrix:
        """A row of term counts for each list of texts. Call `widen` on it once all are counted."""
        return matrices.counts(
            [[term for text in row for term in self.terms(text)] for row in rows], self.columns
        )

    def widen(self, *counted: matrices.Matrix) -> None:
        for matrix in counted:
            matrix.resize((matrix.shape[0], len(self.columns)))

    def vectors_of(self, texts: Sequence[str]) -> Floats | None:
        """A row for each past question or word, of zeros where it has no vector."""
        places = [place for place, text in enumerate(texts) if text in self._vectors]
        return vectors.spread(places, [self._vectors[texts[place]] for place in places], len(texts))

    def read(self, text: str, model: "Embedder | None" = None) -> Question:
        """Without a model, only the vectors that the build stored are used."""
        stems = words.stems(text)
        said = [phrase for group in self._synonyms.find(stems) for phrase in self._groups[group]]
        spelled = words.split(text)[:_MOST_WORDS]
        # "zip code" should find `zipcode`.
        joined = [one + other for one, other in pairwise(spelled) if self.terms(one) and self.terms(other)]
        joined = [word for word in joined if self.terms(word) and self.terms(word)[0] in self.columns]
        every = [*spelled, *joined, *words.split(" ".join(said))]
        by_stem = {stem: word for word in reversed(every) for stem in self.terms(word)}
        model = model if model and self._words and model.understands(text) else None
        self._find_neighbours([word for word in by_stem.values() if vectors.embeddable(word)], model)
        near = [
            (self.columns[term], number, weight)
            for number, (stem, word) in enumerate(by_stem.items())
            for term, weight in (dict(self._neighbours.get(word, ())) | {stem: 1.0}).items()
            if term in self.columns
        ]
        terms, owners, weights = np.array(near).reshape(-1, 3).T
        stored = None if model else self.vectors_of([text])
        return Question(
            text,
            stems + tuple(stem for phrase in said for stem in ("", *words.stems(phrase))),
            np.array([self.columns[stem] for stem in by_stem if stem in self.columns], np.int64),
            terms.astype(np.int64),
            owners.astype(np.int64),
            weights.astype(np.float32),
            model.embed_query(text) if model else None if stored is None else stored[0],
        )

    def _find_neighbours(self, wanted: list[str], model: "Embedder | None") -> None:
        new = [word for word in wanted if word not in self._neighbours and (model or word in self._vectors)]
        if not new or self._word_vectors is None:
            return
        unknown = [word for word in new if word not in self._vectors]
        known = [word for word in new if word in self._vectors]
        found = [vectors.unpack([self._vectors[word] for word in known])] if known else []
        found += [model.embed(unknown)] if model and unknown else []
        for word, similarity in zip(known + unknown, np.vstack(found) @ self._word_vectors.T, strict=True):
            strength = (similarity - _LEAST_SIMILARITY) / (1 - _LEAST_SIMILARITY)
            self._neighbours[word] = [
                (term, float(strength[place]))
                for place in matrices.best(strength, _NEIGHBOURS)[::-1]
                for term in self.terms(self._words[place])
            ]

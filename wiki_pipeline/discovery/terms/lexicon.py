"""The words of a warehouse, and a question put in those words."""

from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from wiki_pipeline.discovery.terms import matrices, synonyms, vectors, words
from wiki_pipeline.discovery.terms.matrices import Floats, Matrix, Places
from wiki_pipeline.store.tables.warehouse import AssetVector
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

if TYPE_CHECKING:
    from wiki_pipeline.index import Embedder

#: Terms that hold a word as a part or are near it in meaning, with their weights, best first.
Related = list[tuple[int, float]]

_NEIGHBOURS = 20
# A word counts for another in proportion as their similarity goes from the first to the second.
_UNRELATED, _SAME_MEANING = 0.4, 0.85
_NEARLY_ALL = 0.9
_PART_OF_WORD = 0.6
_SHORTEST_PART = 4
# A long question says enough in its own words, and its time must not grow with every related one.
_RELATED_PER_QUESTION, _FEWEST_RELATED = 240, 4
_WORDS_EMBEDDED, _LONG_QUESTION = 3, 20
_MOST_WORDS = 300
_WORDS_REMEMBERED = 100_000
_EMBEDDING = ThreadPoolExecutor(thread_name_prefix="embedding")


@dataclass(frozen=True)
class WarehouseQuery:
    text: str
    #: In reading order, followed by those of the synonyms of its phrases.
    stems: tuple[str, ...]
    #: Its words that the warehouse has, each with its term.
    spelled: tuple[tuple[str, str], ...]
    #: Terms of the warehouse that stand for its words: the term, for which word, and how well.
    terms: Places
    words: Places
    weights: Floats
    #: Waits for the model, which works while the words are being matched.
    embedding: Callable[[], Floats | None]

    @cached_property
    def vector(self) -> Floats | None:
        return self.embedding()

    @cached_property
    def exact(self) -> Places:
        return self.terms[self.weights == 1]

    @cached_property
    def length(self) -> int:
        return int(self.words.max(initial=0)) + 1

    @cached_property
    def best_terms(self) -> tuple[Places, Floats]:
        """Each term once, with its highest weight."""
        terms, groups = np.unique(self.terms, return_inverse=True)
        return terms, matrices.highest(groups, self.weights, len(terms))

    def by_word(self, matrix: Matrix) -> Floats:
        """For each word and each column of a matrix of terms, the best term that stands for the word."""
        owners, columns, values = matrices.entries(matrix, self.terms)
        width = matrix.shape[1]
        weighted = (values * self.weights[owners]).astype(np.float32)
        return matrices.highest(self.words[owners] * width + columns, weighted, self.length * width).reshape(-1, width)


class Lexicon:
    def __init__(self, tables: Tables, vocabulary: Vocabulary, without: Collection[str] = ()) -> None:
        self.columns: dict[str, int] = {}
        self.terms = lru_cache(_WORDS_REMEMBERED)(self._terms)
        self._stop = words.stop_stems(vocabulary)
        self._groups = synonyms.groups(tables, vocabulary)
        self._synonyms = words.Phrases(self._groups)
        self._exact_only = "related_words" in without
        rows = () if "vectors" in without else tables.rows(AssetVector)
        self._vectors = {row.text: row for row in rows if not row.about}
        self._words = sorted(text for text in self._vectors if vectors.embeddable(text) == [text])
        self._word_vectors = vectors.unpack([self._vectors[word] for word in self._words])
        self._spelling = {stem: word for word in reversed(self._words) for stem in self.terms(word)}
        self._related: dict[str, Related] = {}
        self._names = ""

    def _terms(self, text: str) -> tuple[str, ...]:
        return tuple(stem for stem in words.stems(text) if stem not in self._stop)

    def count(self, rows: Sequence[Iterable[str]]) -> Matrix:
        """A row of term counts for each list of texts."""
        return matrices.counts([[term for text in row for term in self.terms(text)] for row in rows], self.columns)

    def finish(self, names: Matrix, *counted: Matrix) -> None:
        """Gives all that was counted one width. The terms of `names` can be found by a part."""
        for matrix in (names, *counted):
            matrix.resize((matrix.shape[0], len(self.columns)))
        spelled = list(self.columns)
        self._names = "".join(f"{spelled[column]}\n" for column in np.unique(names.indices))

    def vectors_of(self, texts: Sequence[str]) -> Floats | None:
        """A row for each past question or word, of zeros where it has no vector."""
        places = [place for place, text in enumerate(texts) if text in self._vectors]
        return vectors.spread(places, [self._vectors[texts[place]] for place in places], len(texts))

    def read(self, text: str, model: "Embedder | None" = None) -> WarehouseQuery:
        """Without a model, only the vectors that the build stored are used."""
        model = model if model and self._words and model.understands(text) else None
        embedding = _EMBEDDING.submit(model.embed_query, text).result if model else lambda: self._stored(text)
        stems = words.stems(text)
        said = [phrase for group in self._synonyms.find(stems) for phrase in self._groups[group]]
        spelled = words.split(text)[:_MOST_WORDS]
        # "zip code" should find `zipcode`.
        joined = [one + other for one, other in pairwise(spelled) if self.terms(one) and self.terms(other)]
        joined = [word for word in joined if self.columns.keys() >= set(self.terms(word))]
        every = [*spelled, *joined, *words.split(" ".join(said))]
        by_stem = {stem: word for word in every for stem in self.terms(word)}
        related = {} if self._exact_only else self._related_to(by_stem, model)
        each = max(_FEWEST_RELATED, _RELATED_PER_QUESTION // max(1, len(by_stem)))
        found = [
            dict(related.get(stem, ())[:each]) | ({self.columns[stem]: 1.0} if stem in self.columns else {})
            for stem in by_stem
        ]
        return WarehouseQuery(
            text,
            stems + tuple(stem for phrase in said for stem in ("", *words.stems(phrase))),
            tuple((word, stem) for stem, word in by_stem.items() if stem in self.columns),
            np.array([term for terms in found for term in terms], np.int64),
            np.repeat(np.arange(len(found)), np.array([len(terms) for terms in found], np.int64)),
            np.array([weight for terms in found for weight in terms.values()], np.float32),
            embedding,
        )

    def _stored(self, text: str) -> Floats | None:
        return vectors.unpack([self._vectors[text]])[0] if text in self._vectors else None

    def _related_to(self, by_stem: dict[str, str], model: "Embedder | None") -> dict[str, Related]:
        """A word with no stored vector, in any form, costs a call of the model, so only a few get one."""
        wanted = {
            stem: word if word in self._vectors else self._spelling.get(stem, word)
            for stem, word in by_stem.items()
            if vectors.embeddable(word)
        }
        unknown = sorted((word for word in wanted.values() if word not in self._vectors), key=len, reverse=True)
        embedded = unknown[:_WORDS_EMBEDDED] if model and len(wanted) <= _LONG_QUESTION else []
        found = {word: self._related.get(word) for word in wanted.values() if word in self._vectors or word in embedded}
        if new := [word for word, related in found.items() if related is None]:
            rows = [self._word_vector(word, model) for word in new]
            found |= zip(new, map(self._relate, new, np.array(rows) @ self._word_vectors.T), strict=True)
            if len(self._related) < _WORDS_REMEMBERED:
                self._related.update({word: found[word] or [] for word in new})
        return {stem: found.get(word) or list(self._holders(word).items()) for stem, word in wanted.items()}

    def _word_vector(self, word: str, model: "Embedder | None") -> Floats:
        if word in self._vectors or model is None:
            return vectors.unpack([self._vectors[word]])[0]
        return model.embed([word])[0]

    def _relate(self, word: str, similarity: Floats) -> Related:
        related = self._holders(word)
        strength = (similarity - _UNRELATED) / (_SAME_MEANING - _UNRELATED)
        nearest = matrices.best(strength, _NEIGHBOURS)
        for place, closeness in zip(nearest.tolist(), strength[nearest].tolist(), strict=True):
            weight = round(min(_NEARLY_ALL, closeness), 3)
            for column in (self.columns.get(term) for term in self.terms(self._words[place])):
                if column is not None:
                    related[column] = max(weight, related.get(column, 0))
        return sorted(related.items(), key=lambda each: -each[1])

    def _holders(self, word: str) -> dict[int, float]:
        """Names that were written without breaks, such as `ipallocationpools` for "allocation"."""
        stem = "".join(self.terms(word))
        if len(stem) < _SHORTEST_PART:
            return {}
        found: dict[int, float] = {}
        at = self._names.find(stem)
        while at >= 0 and len(found) < _NEIGHBOURS:
            end = self._names.index("\n", at)
            name = self._names[self._names.rfind("\n", 0, at) + 1 : end]
            if len(name) > len(stem) + 2:
                found[self.columns[name]] = _PART_OF_WORD
            at = self._names.find(stem, end)
        return found

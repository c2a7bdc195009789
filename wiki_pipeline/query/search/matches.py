"""The first round: the chunks that match a question, and how well."""

from collections.abc import Sequence

import numpy as np

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.query.search.corpus import Corpus, Mask, Scores
from wiki_pipeline.query.search.names import Names, Naming
from wiki_pipeline.query.search.question import SearchQuery
from wiki_pipeline.query.search.scope import Scope

Signals = dict[str, Scores]

_BY_WORDS, _BY_VECTOR, _BY_NAME, _BY_RARE_WORD = 80, 40, 12, 50
# Less than one plain occurrence of a word in a chunk of usual length.
_STRENGTH_OF_AN_ALIAS = 0.35
# The best match counts as a full one only if it has this much of the question's weight.
_WEAKEST_FULL_MATCH = 0.15
_LEAST_RANGE_OF_COSINES = 0.15
_LEAST_MERIT, _LEAST_MERIT_BY_WORDS, _MERIT_OF_A_NAME, _NEAR_IN_OTHER_WORDS = 0.52, 0.35, 0.2, 0.25


class Matches:
    """One question's state. Chunks are measured against it as they are gathered."""

    def __init__(self, corpus: Corpus, names: Names, question: SearchQuery, scope: Scope, k: int) -> None:
        self.corpus, self.names, self.question, self.allowed = corpus, names, question, scope.allowed
        size, snapshot = corpus.size, corpus.snapshot
        #: Chunks by the question's terms.
        self.strengths = np.zeros((size, len(question.terms)), np.float32)
        #: The cosine with the question; 0 where either has no vector.
        self.similarity = np.zeros(size, np.float32)
        self._measured = np.zeros(size, bool)
        self._named = np.zeros(size, np.float32)
        self._aliases: list[tuple[Mask, Mask]] = []

        named = [chunks for naming in question.namings for chunks in self._take_name(naming)]
        found = self.gather([self._credit(self._ask_the_index(scope, k)), self._holding_rare_words(), *named])
        floor = snapshot.model.settings.min_similarity if snapshot.model else 1
        has_words = self.strengths[found].any(axis=1) | (self._named[found] > 0)
        #: The candidates for first place.
        self.pool = found[has_words | (self.similarity[found] >= floor)]
        #: With those that are only the nearest there is.
        self.gathered = found

        weakest = _WEAKEST_FULL_MATCH * (question.word_weights.sum() + question.missing_weight)
        self.best_lexical = max(float((self.strengths[found] @ question.weights).max(initial=0)), weakest, 1e-6)
        cosines = sorted(filter(None, self.similarity[found].tolist()), reverse=True)[:_BY_VECTOR] or [0.0]
        self._nearest, self._farthest = cosines[0], cosines[-1]
        #: For each document, how many more of its chunks match: a page on the matter beats a passing mention.
        matched = np.bincount(corpus.document_of[self.pool], minlength=len(corpus.documents))
        self._support = np.log(np.maximum(matched, 1), dtype=np.float32)

    def signals(self, chunks: Rows) -> Signals:
        corpus, question = self.corpus, self.question
        words = self.strengths[chunks] @ question.weights / self.best_lexical
        coverage = self.coverage(chunks)
        # Models differ in the range of their cosines, so it is measured from the nearest hit to the farthest.
        spread = max(self._nearest - self._farthest, _LEAST_RANGE_OF_COSINES)
        vector = np.maximum(1 - (self._nearest - self.similarity[chunks]) / spread, -1)
        has_vector = self.similarity[chunks] != 0
        foreign = corpus.is_unspaced[chunks] != question.is_unspaced
        # Where one kind of evidence cannot exist, the other stands in for it.
        translated = vector * (foreign & has_vector)
        return {
            "words": np.maximum(words, translated),
            "coverage": np.maximum(coverage, 0.6 * translated),
            "vector": np.where(has_vector, vector, 1.2 * words - 0.7),
            "named": self._named[chunks],
            "title": self.names.title_share(chunks, question.terms) ** 2,
            "other_language": foreign.astype(np.float32),
            "document": self._support[corpus.document_of[chunks]],
            **{name: values[chunks] for name, values in corpus.traits.items()},
        }

    def coverage(self, chunks: Rows) -> Scores:
        return self.share(self.strengths[chunks] > 0)

    def joint_coverage(self, chunks: Sequence[int]) -> float:
        return float(self.share(self.strengths[list(chunks)].max(axis=0) > 0))

    def is_relevant(self, chunks: Rows) -> bool:
        """Whether the best of these is likely to be about the question, and not only the nearest there is."""
        if not len(chunks):
            return False
        question, model = self.question, self.corpus.snapshot.model
        merit = self.coverage(chunks) + _MERIT_OF_A_NAME * self._named[chunks] ** 2
        missing = question.missing_weight / max(question.missing_weight + question.word_weights.sum(), 1e-6)
        similarity = self.similarity[chunks]
        if model is None or not similarity.any():
            return bool(merit.max() - missing / 2 >= _LEAST_MERIT_BY_WORDS)
        nearness = self.nearness(chunks).max()
        in_other_words = self.corpus.is_unspaced[chunks[0]] != question.is_unspaced or not merit[0]
        if in_other_words and nearness >= _NEAR_IN_OTHER_WORDS:
            return True
        return bool(merit.max() + 0.7 * nearness - missing / 2 >= _LEAST_MERIT)

    def nearness(self, chunks: Rows) -> Scores:
        """Similarity on a scale that any model shares: 0 at its floor, and 1 for the same text."""
        model = self.corpus.snapshot.model
        floor = model.settings.min_similarity if model else 1
        return (self.similarity[chunks] - floor) / max(1 - floor, 1e-6)

    def lexical(self, chunks: Rows) -> Scores:
        """BM25, for chunks that need not have been gathered."""
        strengths = self.corpus.strengths(self.corpus.row_of[chunks], self.question.terms)
        return strengths @ self.question.weights

    def best_of(self, chunks: Rows) -> Rows:
        """Those of a document's or an entity's chunks that match best; its first ones if none does."""
        if len(chunks) <= _BY_NAME:
            return chunks
        chunks = chunks[self.allowed[chunks]]
        return chunks[np.argsort(-self.lexical(chunks), kind="stable")[:_BY_NAME]]

    def gather(self, groups: Sequence[Rows]) -> Rows:
        """The allowed chunks of these groups, each once and measured."""
        corpus, question = self.corpus, self.question
        chunks = np.unique(np.concatenate(groups))
        chunks = chunks[self.allowed[chunks]]
        new = chunks[~self._measured[chunks]]
        if len(new):
            self._measured[new] = True
            strengths = corpus.strengths(corpus.row_of[new], question.terms)
            for mentioning, of_name in self._aliases:  # any name of an entity matches the one that was asked
                strengths = np.maximum(strengths, _STRENGTH_OF_AN_ALIAS * np.outer(mentioning[new], of_name))
            self.strengths[new] = strengths
            if question.vector is not None:
                self.similarity[new] = corpus.snapshot.cosines(corpus.row_of[new], question.vector)
        return chunks

    def share(self, held: Mask) -> Scores:
        weights = self.question.word_weights
        return held @ weights / max(weights.sum() + self.question.missing_weight, 1e-6)

    def _take_name(self, naming: Naming) -> list[Rows]:
        """Notes a name that the question says, and gives the chunks that it brings in."""
        question = self.question
        name = question.words[naming.start : naming.end]
        self._named[naming.chunks] = np.maximum(self._named[naming.chunks], self.corpus.idf_of(tuple(name)))
        if naming.entity_id is None:
            return [self.best_of(naming.chunks)]
        mentioning = self.names.mentioning(naming.entity_id)
        mentions = np.zeros(self.corpus.size, bool)
        mentions[mentioning] = True
        terms = {part for word in name for part in question.stand_ins.get(word, [word])}
        self._aliases.append((mentions, np.array([term in terms for term in question.terms], bool)))
        return [self.best_of(naming.chunks), self.best_of(mentioning)]

    def _ask_the_index(self, scope: Scope, k: int) -> Rows:
        question, snapshot = self.question, self.corpus.snapshot
        hits, k = [np.zeros(0, np.intp)], min(k, snapshot.size)
        if question.terms and self.allowed.any():
            forms = [form for of_term in question.forms for form in of_term]
            hits.append(snapshot.matching(forms, max(_BY_WORDS, 2 * k), scope.where))
        if question.vector is not None and self.allowed.any():
            hits.append(snapshot.nearest(question.vector, max(_BY_VECTOR, k), scope.where))
        return np.unique(np.concatenate(hits))

    def _holding_rare_words(self) -> Rows:
        """An identifier must find the long table that holds it, which Lance puts behind any short mention."""
        rare = [term for term in self.question.terms if self.corpus.frequency(term) <= _BY_RARE_WORD]
        chunks, _ = self.corpus.chunks_with(rare)
        return self.best_of(np.unique(chunks))

    def _credit(self, rows: Rows) -> Rows:
        """The chunks behind rows of the index. A definition or a summary lends its match to its chunks."""
        corpus, question = self.corpus, self.question
        chunks = corpus.chunk_at[rows]
        cited = [(row, c) for row in rows[chunks < 0].tolist() for c in corpus.cited_by(row)]
        own = np.stack([rows, chunks], axis=1)[chunks >= 0]
        pairs = np.concatenate([own, np.array(cited, np.intp).reshape(-1, 2)])
        self.gather([pairs[:, 1]])
        lenders, borrowers = pairs[corpus.row_of[pairs[:, 1]] != pairs[:, 0]].T
        if len(lenders):
            np.maximum.at(self.strengths, borrowers, corpus.strengths(lenders, question.terms) / 2)
            if question.vector is not None:
                np.maximum.at(self.similarity, borrowers, corpus.snapshot.cosines(lenders, question.vector))
        return pairs[:, 1]

"""What speaks for each candidate: its match with the question, and its ties to chunks already chosen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.index.terms import name_terms, words
from wiki_pipeline.query.search.corpus import Corpus, Scores
from wiki_pipeline.query.search.names import Names
from wiki_pipeline.query.search.question import Question
from wiki_pipeline.query.search.scope import Scope

Signals = dict[str, Scores]

_BY_WORDS, _BY_VECTOR, _BY_BRIDGE = 80, 40, 60
_PER_NAME = 12
# A name that more chunks hold than this says little about any two of them.
_COMMONEST_BRIDGE = 300
_WORDS_OF_CONTEXT = 8
_READ_OF_A_CHUNK = 4000


class Leads(NamedTuple):
    """Where one chunk points, with a value for every chunk of the corpus."""

    linked: Scores  # it says their name
    linked_in_context: Scores  # and says it near the question's words
    related: Scores  # a relation joins their subjects
    best_bridge: Scores  # the rarest name that they share, the question's own aside
    all_bridges: Scores
    bridge_in_context: Scores
    term_ids: list[int]
    candidates: Rows


class Evidence:
    def __init__(self, corpus: Corpus, names: Names, question: Question, scope: Scope, k: int) -> None:
        self._corpus, self._names, self._question, self._allowed = corpus, names, question, scope.allowed
        self._leads: dict[int, Leads] = {}
        size, snapshot = len(corpus.chunks), corpus.snapshot
        self._strengths = np.zeros((size, len(question.term_ids)), np.float32)
        self._similarity = np.zeros(size, np.float32)
        self._measured = np.zeros(size, bool)

        self._namings = names.said_in(question.words)
        self._named = np.zeros(size, np.float32)
        for naming in self._namings:
            self._named[naming.chunks] = np.maximum(
                self._named[naming.chunks], self._rarity(question.words[naming.start : naming.end])
            )
        hits = [np.zeros(0, np.intp)]
        if question.terms:
            hits.append(snapshot.matching(question.terms, max(_BY_WORDS, 2 * k), scope.where))
        if question.vector is not None:
            hits.append(snapshot.nearest(question.vector, max(_BY_VECTOR, k), scope.where))
        found = self._credit(np.unique(np.concatenate(hits)))
        self.pool = self._gather([found, *(self._best(naming.chunks) for naming in self._namings)])

        self._best_lexical = max(float(self._lexical(self.pool).max(initial=0)), 1e-6)
        similarities = np.sort(self._similarity[self.pool][self._has_vector(self.pool)])[::-1][:_BY_VECTOR]
        self._nearest, self._farthest = similarities[[0, -1]] if len(similarities) else (0, 0)

    def direct(self, chunks: Rows) -> Signals:
        """How each chunk matches the question."""
        question = self._question
        lexical = self._lexical(chunks) / self._best_lexical
        # Models differ in the range of their cosines, so it is measured from the nearest to the farthest hit.
        vector = (self._similarity[chunks] - self._farthest) / max(self._nearest - self._farthest, 0.15)
        return {
            "words": lexical,
            "vector": np.where(self._has_vector(chunks), np.maximum(vector, -1), 1.4 * lexical - 0.6),
            "coverage": self.coverage(chunks),
            "named": self._named[chunks],
            "title": self._names.title_share(chunks, question.term_ids) ** 2,
        }

    def following(self, chain: Sequence[int]) -> tuple[Rows, Signals]:
        """The chunks that might answer what a chain of chunks has left open, and what speaks for each."""
        corpus, question, chosen = self._corpus, self._question, np.array(chain)
        leads = [self._leads_of(chunk) for chunk in chain]
        chunks = self._gather([self.pool, *(lead.candidates for lead in leads)])
        chunks = chunks[(chunks[:, None] != chosen).all(axis=1)]
        signals = self.direct(chunks)

        open_weights = question.weights * ~self._strengths[chosen].any(axis=0)
        rest = self._strengths[chunks] @ open_weights
        signals["rest"] = rest / max(rest.max(initial=0), 1e-6)
        signals["rest_share"] = rest / max(open_weights.sum(), 1e-6)
        for naming in self._namings:
            if np.isin(chosen, naming.chunks).any():
                signals["named"][np.isin(chunks, naming.chunks)] = 0
        for name in Leads._fields[:6]:
            signals[name] = np.max([getattr(lead, name)[chunks] for lead in leads], axis=0)
        term_ids = [term_id for lead in leads for term_id in lead.term_ids]
        signals["title_in_chain"] = self._names.title_share(chunks, term_ids + question.term_ids) ** 2
        rows = corpus.row_of[chunks]
        titles = map(self._names.title, chain)
        signals["links_back"] = np.max([(corpus.strengths(rows, t) > 0) @ s for t, s in titles], axis=0) ** 2
        signals["bridge_and_rest"] = signals["best_bridge"] * signals["rest"]
        signals["title_and_rest"] = signals["title_in_chain"] * signals["rest"]
        vectors = corpus.snapshot.vectors(rows)
        signals["likeness"] = (vectors @ corpus.snapshot.vectors(corpus.row_of[chosen]).T).max(axis=1)
        return chunks, signals

    def coverage(self, chunks: Rows) -> Scores:
        return self._share(self._strengths[chunks] > 0)

    def joint_coverage(self, chunks: Sequence[int]) -> float:
        return float(self._share(self._strengths[list(chunks)].any(axis=0)))

    def similarity(self, chunks: Rows) -> Scores:
        return self._similarity[chunks]

    def _share(self, held: np.ndarray) -> Scores:
        weights = self._question.word_weights
        return held @ weights / max(weights.sum() + self._question.missing_weight, 1e-6)

    def _lexical(self, chunks: Rows) -> Scores:
        return self._strengths[chunks] @ self._question.weights

    def _has_vector(self, chunks: Rows) -> np.ndarray:
        return self._similarity[chunks] != 0

    def _rarity(self, name: Sequence[str]) -> float:
        """From 0 for a name made of everyday words to 1 for one that could mean nothing else."""
        corpus = self._corpus
        return min(float(corpus.rarity[corpus.term_ids(name)].sum()) / (2 * corpus.highest_rarity), 1)

    def _credit(self, rows: Rows) -> Rows:
        """The chunks behind rows of the index. A definition or summary lends its match to its chunks."""
        corpus, question = self._corpus, self._question
        chunks = corpus.chunk_at[rows]
        cited = [
            (row, c) for row in rows[chunks < 0].tolist() for c in corpus.cited_by_summaries.get(row, ())
        ]
        pairs = np.concatenate(
            [np.stack([rows, chunks], 1)[chunks >= 0], np.array(cited, np.intp).reshape(-1, 2)]
        )
        lent = pairs[corpus.row_of[pairs[:, 1]] != pairs[:, 0]]
        self._gather([pairs[:, 1]])
        np.maximum.at(self._strengths, lent[:, 1], corpus.strengths(lent[:, 0], question.term_ids) / 2)
        if question.vector is not None:
            np.maximum.at(self._similarity, lent[:, 1], corpus.snapshot.vectors(lent[:, 0]) @ question.vector)
        return pairs[:, 1]

    def _gather(self, groups: Sequence[Rows]) -> Rows:
        """The allowed chunks of these groups, each measured against the question."""
        corpus, question = self._corpus, self._question
        chunks = np.unique(np.concatenate(groups))
        chunks = chunks[self._allowed[chunks]]
        new = chunks[~self._measured[chunks]]
        if len(new):
            self._measured[new] = True
            self._strengths[new] = corpus.strengths(corpus.row_of[new], question.term_ids)
            if question.vector is not None:
                self._similarity[new] = corpus.snapshot.vectors(corpus.row_of[new]) @ question.vector
        return chunks

    def _best(self, chunks: Rows) -> Rows:
        """Those of a document's or entity's chunks that match best; its first ones if none does."""
        if len(chunks) <= _PER_NAME:
            return chunks
        chunks = chunks[self._allowed[chunks]]
        question = self._question
        lexical = self._corpus.strengths(self._corpus.row_of[chunks], question.term_ids) @ question.weights
        return chunks[np.argsort(-lexical, kind="stable")[:_PER_NAME]]

    def _leads_of(self, chunk: int) -> Leads:
        if chunk in self._leads:
            return self._leads[chunk]
        corpus, question = self._corpus, self._question
        text = corpus.text(chunk)[:_READ_OF_A_CHUNK]
        said = words(text)
        linked, in_context, related, best, total, bridge_in_context = np.zeros(
            (6, len(corpus.chunks)), np.float32
        )
        own_title = {corpus.snapshot.terms[term_id] for term_id in self._names.title(chunk)[0]}
        asked = set(question.terms) - own_title
        cues = np.array([word in asked for word in said], np.float32)
        reach = np.arange(-_WORDS_OF_CONTEXT, _WORDS_OF_CONTEXT + 1)
        kernel = (1 - np.abs(reach) / (_WORDS_OF_CONTEXT + 1)) * np.where(reach > 0, 1, 0.5)
        context = np.minimum(np.convolve(np.append(cues, 0), kernel)[_WORDS_OF_CONTEXT:], 1)
        context_of: dict[str, float] = {}
        for word, nearness in zip(said, context.tolist(), strict=False):
            context_of[word] = max(nearness, context_of.get(word, 0))

        groups = []
        for naming in self._names.said_in(said):
            name = said[naming.start : naming.end]
            if chunk not in naming.chunks and not set(name) <= set(question.words):
                rarity = self._rarity(name)
                linked[naming.chunks] = np.maximum(linked[naming.chunks], rarity)
                in_context[naming.chunks] = np.maximum(
                    in_context[naming.chunks], rarity * context[naming.start]
                )
                groups.append(self._best(naming.chunks))
        for chunks in self._names.related(chunk):
            related[chunks] = 1
            groups.append(chunks[:2])

        title = corpus.documents[corpus.document_of[chunk]].title
        term_ids = corpus.term_ids(name_terms(f"{title}\n{text}"))
        for term_id in term_ids:
            if term_id not in question.term_ids and corpus.frequency[term_id] <= _COMMONEST_BRIDGE:
                holding = corpus.holding(term_id)
                rarity = corpus.rarity[term_id] / corpus.highest_rarity
                best[holding] = np.maximum(best[holding], rarity)
                total[holding] += rarity**2
                if nearness := context_of.get(corpus.snapshot.terms[term_id]):
                    bridge_in_context[holding] = np.maximum(bridge_in_context[holding], rarity * nearness)
        bridged = np.flatnonzero((best > 0) & self._allowed)
        lexical = corpus.strengths(corpus.row_of[bridged], question.term_ids) @ question.weights
        promise = best[bridged] + lexical / self._best_lexical
        groups.append(bridged[np.argsort(-promise, kind="stable")[:_BY_BRIDGE]])
        self._leads[chunk] = Leads(
            linked,
            in_context,
            related,
            best,
            np.log1p(total),
            bridge_in_context,
            corpus.term_ids(said),
            np.concatenate(groups),
        )
        return self._leads[chunk]

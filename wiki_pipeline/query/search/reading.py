"""The windows of matching chunks: which are worth reading, and what the reader makes of them."""

import heapq
import math
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.home import Home
from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.index.terms import terms
from wiki_pipeline.query.reading.windows import Window, windows
from wiki_pipeline.query.search.matches import Matches
from wiki_pipeline.query.search.ranking import weighed
from wiki_pipeline.store.tables.corpus import Document, Section

#: So that one long table leaves room for other places.
_MOST_OF_A_CHUNK = 6


class Scored(NamedTuple):
    window: Window
    chunk: int
    #: The share of the question's words, weighted by rarity, that it and its headings hold.
    coverage: float
    #: Log odds from words and vectors alone.
    promise: float
    #: The reader's logit, or what stands for it. It can be compared between questions.
    reading: float = -math.inf
    #: Log odds from both, which order the windows of one question.
    score: float = -math.inf
    #: Whether a model gave `reading`.
    by_model: bool = False


class Reading:
    """One question's."""

    def __init__(self, home: Home, matches: Matches, question: str) -> None:
        self.matches, self.reader, self._question = matches, reader(home), question
        self._tuning = home.vocabulary.load("search")
        # Windows repeat their headings and lead-ins, and most hold the same few of the question's terms.
        self._held = cache(partial(_held, matches.question.forms))
        self._share = cache(lambda held: float(matches.share(np.array(held, bool))))

    @property
    def has_model(self) -> bool:
        return self.reader.reads(self._question)

    def likeliest_chunks(self, count: int) -> Rows:
        chunks = self.matches.gathered
        return chunks[np.argsort(-self._of_chunks(chunks), kind="stable")[:count]]

    def windows(self, chunks: Rows) -> list[Scored]:
        """Unread, the most promising first."""
        corpus, found = self.matches.corpus, []
        for table in (Document, Section):
            corpus.tables.prefetch(table, "doc_id", [corpus.chunk(chunk).doc_id for chunk in chunks.tolist()])
        for chunk, base in zip(chunks.tolist(), self._of_chunks(chunks).tolist(), strict=True):
            own = (self._promising(window, chunk, base) for window in windows(corpus.tables, corpus.chunk(chunk)))
            found += heapq.nlargest(_MOST_OF_A_CHUNK, own, key=lambda one: one.promise)
        return sorted(found, key=lambda one: -one.promise)

    def pieces(self, whole: Scored) -> list[Scored]:
        """A window's sentences, each read by itself, in their order."""
        if len(whole.window.own) == 1:
            return [whole]
        each = (whole._replace(window=one, coverage=self.coverage(one.text)) for one in whole.window.each_piece())
        return self.read(each)

    def read(self, unread: Iterable[Scored]) -> list[Scored]:
        """In the order given."""
        given = list(unread)
        readable = (one.window for one in given if self.has_model)
        texts = dict.fromkeys(one.text for one in readable if self.reader.reads(one.body, one.document.language))
        logits = dict(zip(texts, self.reader.scores(self._question, list(texts)), strict=True)) if texts else {}
        return [self._with_reading(one, logits.get(one.window.text)) for one in given]

    def coverage(self, *texts: str) -> float:
        """Of these texts together."""
        share = self._share(tuple(map(any, zip(*map(self._held, texts), strict=True))))
        # Half of a Chinese question's pairs straddle two words, so its characters count too.
        characters = self.matches.question.characters
        return (share + len(characters.intersection("".join(texts))) / len(characters)) / 2 if characters else share

    def _of_chunks(self, chunks: Rows) -> NDArray[np.float64]:
        signals = self.matches.signals(chunks)
        weights = self._tuning["promise"]
        return weights["chunk"] * weighed(signals, self._tuning["first"]) + weighed(signals, weights)

    def _promising(self, window: Window, chunk: int, base: float) -> Scored:
        weights, body, lead_in = self._tuning["promise"], window.body, window.lead_in
        coverage = self.coverage(window.place, lead_in.text if lead_in else "", body)
        promise = base + weights["window"] * coverage + weights["own_words"] * self.coverage(body)
        return Scored(window, chunk, coverage, promise + weights["length"] * math.log1p(window.words))

    def _with_reading(self, one: Scored, logit: float | None) -> Scored:
        by_model = logit is not None
        if logit is None:
            weights, chunk = self._tuning["without_reader"], np.array([one.chunk])
            has_vector = self.matches.similarity[one.chunk] != 0
            nearness = (
                max(float(self.matches.nearness(chunk)[0]), 0) if has_vector else one.coverage * weights["stand_in"]
            )
            logit = weights["base"] + weights["coverage"] * one.coverage + weights["nearness"] * nearness
        weights = self._tuning["reading"]
        traits = [one.window.document.status, *[one.window.own[0].kind] * by_model]
        score = logit + weights["promise"] * one.promise + sum(weights.get(trait, 0) for trait in traits)
        return one._replace(reading=logit, score=score, by_model=by_model)


def _held(forms: Sequence[Sequence[str]], text: str) -> list[bool]:
    """For each term, given as its forms, whether the text has it."""
    own = set(terms(text))
    return [not own.isdisjoint(of_term) for of_term in forms]

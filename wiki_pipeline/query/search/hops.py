"""Later rounds: where the chunks chosen so far point, and what they have left of the question."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.index.terms import name_terms, words
from wiki_pipeline.query.search.corpus import Scores
from wiki_pipeline.query.search.matches import Matches, Signals

_BY_BRIDGE = 40
# A name that more chunks hold than this says little about any two of them.
_COMMONEST_BRIDGE = 300
_READ_OF_A_CHUNK = 3000
_MOST_LINKS = 12
_OF_A_RELATED_ENTITY = 2
# A word of the question bears on the names after it ("directed by X") more than on those before.
_REACH = 8
_CONTEXT = np.concatenate([np.linspace(0.1, 0.5, _REACH + 1), np.linspace(0.9, 0.1, _REACH)])


class _Leads(NamedTuple):
    """Where one chunk points."""

    signals: Signals  # with a value for every chunk of the corpus
    candidates: Rows
    words: list[str]


class Hops:
    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self._leads: dict[int, _Leads] = {}

    def following(self, chain: Sequence[int]) -> tuple[Rows, Signals]:
        """The chunks that might answer what a chain of chunks has left open, and what speaks for each."""
        matches, question = self._matches, self._matches.question
        for chunk in chain:
            if chunk not in self._leads:
                self._leads[chunk] = self._find_leads(chunk)
        leads, chosen = [self._leads[chunk] for chunk in chain], np.array(chain)
        chunks = matches.gather([matches.pool, *(lead.candidates for lead in leads)])
        chunks = chunks[(chunks[:, None] != chosen).all(axis=1)]
        signals = matches.signals(chunks)

        for naming in question.namings:
            if (naming.chunks[:, None] == chosen).any():  # that name has been answered
                signals["named"][np.isin(chunks, naming.chunks, kind="table")] = 0
        rest = matches.strengths[chunks] @ (question.weights * ~matches.strengths[chosen].any(axis=0))
        signals["rest"] = rest / max(rest.max(initial=0), 1e-6)
        for name in leads[0].signals:
            signals[name] = np.maximum.reduce([lead.signals[name][chunks] for lead in leads])
        said = set(question.terms).union(*(lead.words for lead in leads))
        signals["title_in_chain"] = matches.names.title_share(chunks, said) ** 2
        signals["bridge_and_rest"] = signals["best_bridge"] * signals["rest"]
        signals["title_and_rest"] = signals["title_in_chain"] * signals["rest"]
        return chunks, signals

    def _find_leads(self, chunk: int) -> _Leads:
        matches, corpus = self._matches, self._matches.corpus
        text = corpus.text(chunk)[:_READ_OF_A_CHUNK]
        said = words(text)
        asked = set(matches.question.terms).difference(matches.names.title_terms(corpus.document_of[chunk]))
        cues = [word in asked for word in said]
        #: For each word, how near it stands to words of the question.
        context = np.minimum(np.convolve([*cues, 0], _CONTEXT)[_REACH:], 1)

        title = corpus.titles[corpus.document_of[chunk]]
        names = corpus.known(name_terms(f"{title}\n{text}"))
        links, linked = self._links(chunk, said, context)
        bridges, bridged = self._bridges(names, said, context)
        return _Leads(links | bridges, np.concatenate([bridged, *linked]), said)

    def _links(self, chunk: int, said: list[str], context: Scores) -> tuple[Signals, list[Rows]]:
        """To what the chunk names, and to what a relation joins its subject with."""
        matches, corpus = self._matches, self._matches.corpus
        linked, in_context, related = np.zeros((3, corpus.size), np.float32)
        asked = set(matches.question.words)
        found: dict[tuple[str, ...], tuple[float, Rows]] = {}
        for naming in matches.names.said_in(said):
            name, targets = tuple(said[naming.start : naming.end]), naming.chunks
            if not asked.issuperset(name) and chunk not in targets:
                idf = corpus.idf_of(name)
                linked[targets] = np.maximum(linked[targets], idf)
                in_context[targets] = np.maximum(in_context[targets], idf * context[naming.start])
                found[name] = idf, targets
        rarest = sorted(found.values(), key=lambda link: -link[0])[:_MOST_LINKS]
        candidates = [matches.best_of(targets) for _, targets in rarest]
        for targets in matches.names.related(chunk):
            related[targets] = 1
            candidates.append(targets[:_OF_A_RELATED_ENTITY])
        return {"linked": linked, "linked_in_context": in_context, "related": related}, candidates

    def _bridges(self, names: list[str], said: list[str], context: Scores) -> tuple[Signals, Rows]:
        """To the chunks that share a rare name with this one, the question's own names aside."""
        matches, corpus = self._matches, self._matches.corpus
        rare = [n for n in names if n not in matches.question.terms and corpus.frequency(n) <= _COMMONEST_BRIDGE]
        near = {said[place]: context[place] for place in np.argsort(context[: len(said)]).tolist()}
        nearness = np.array([near.get(name, 0) for name in rare], np.float32)
        chunks, places = corpus.chunks_with(rare)
        idf = corpus.idf(rare)[places] / corpus.highest_idf

        best, total, in_context = np.zeros((3, corpus.size), np.float32)
        np.maximum.at(best, chunks, idf)
        np.maximum.at(in_context, chunks, idf * nearness[places])
        np.add.at(total, chunks, idf**2)
        bridged = np.flatnonzero((best > 0) & matches.allowed)
        total[bridged] = np.log1p(total[bridged])
        promise = best[bridged] + matches.lexical(bridged) / matches.best_lexical
        signals = {"best_bridge": best, "all_bridges": total, "bridge_in_context": in_context}
        return signals, bridged[np.argsort(-promise, kind="stable")[:_BY_BRIDGE]]

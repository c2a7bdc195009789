"""Answers to open questions: retrieve chunks, read their windows, and judge the best."""

import math
from functools import cached_property

from wiki_pipeline import markup
from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask.from_claims import files, parameters, sections
from wiki_pipeline.query.ask.from_prose import quoting, selection
from wiki_pipeline.query.ask.from_prose.confidence import Judge
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.results import NearPage
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.search import Filters
from wiki_pipeline.query.search.reading import Reading, Scored
from wiki_pipeline.query.search.searcher import match

#: The confidence is that in the likeliest of this many windows, which the answer then shows.
JUDGED = 3
#: Added to the score under a heading such as "Root cause", when the question asks why.
_FOR_A_PURPOSE = 5.0
_CHARACTERS_OF_A_REPLY = 600
#: A window that scores this much below one of the document that it replaces is about something else.
_UNRELATED = 5.0


class Evidence:
    """What the documents that this reader may see hold for one question."""

    def __init__(self, view: View, question: Question) -> None:
        self._view, self._question = view, question
        count = view.home.settings.reader.windows
        # Each past version of a page would take one of the few places that are read.
        matches = match(view, question.text, count, Filters(past_versions=False))
        self.reading = Reading(view.home, matches, files.with_titles(question))
        self.reading.reader.prepare()
        self.judge = Judge(question, self.reading)
        self.chunks = self.reading.likeliest_chunks(count + count // 2)
        #: Every window of those chunks, the most promising first.
        self.seen = self.reading.windows(self.chunks)

    @cached_property
    def read(self) -> list[Scored]:
        """Best first. Of windows with the same words, only one is read: a current one, or the most promising."""
        distinct: dict[str, Scored] = {}
        for one in self.seen:
            first = distinct.setdefault(one.window.body, one)
            if first.window.document.is_retired and not one.window.document.is_retired:
                distinct[one.window.body] = one
        read = self.reading.read(list(distinct.values())[: self._view.home.settings.reader.windows])
        judged = (one._replace(score=one.score + self.judge.penalty(one) + self._for_purpose(one)) for one in read)
        return sorted(_behind_successors(list(judged)), key=lambda one: -one.score)

    def _for_purpose(self, one: Scored) -> float:
        return _FOR_A_PURPOSE * sections.serves(self._question, one.window.section)

    @cached_property
    def confidence(self) -> float:
        return max(map(self.judge.confidence, self.read[:JUDGED]), default=0) if self._question.content() else 0

    @property
    def nearest(self) -> list[NearPage]:
        documents = (one.window.document for one in [*self.read, *self.seen])
        return [NearPage(row.path, row.title, row.doc_id) for row in documents]

    def agrees_with(self, reply: Reply) -> bool:
        """Whether the best window is one that this reply cites."""
        return any(
            cited.doc_id == best.document.doc_id and cited.char_start < best.span[1] and best.span[0] < cited.char_end
            for best in (one.window for one in self.read[:1])
            for cited in reply.citations
        )

    def confidence_in(self, reply: Reply) -> float:
        """What the reader makes of another answerer's reply."""
        said = markup.plain("\n\n".join(reply.paragraphs)[:_CHARACTERS_OF_A_REPLY])
        return self.judge.confidence_in(self.reading.reader.scores(self._question.text, [said])[0])

    def answer(self, reply: Reply, with_model: bool) -> None:
        pieces = selection.best_pieces(self.reading, self.read)
        if with_model and not quoting.must_come_whole(self._question, pieces[0]):
            from wiki_pipeline.query.ask.from_prose import written  # its libraries take seconds to import

            written.answer(self._view, self._question, reply, pieces)
        if not reply.paragraphs:
            quoting.answer(self._question, reply, pieces, self.seen)
        parameters.disputes_in_passages(reply)
        reply.about_named(self._question)


def _behind_successors(read: list[Scored]) -> list[Scored]:
    """However well a replaced document puts it, what its successor says on the matter comes first."""
    best = {one.window.document.doc_id: one.score for one in sorted(read, key=lambda one: one.score)}

    def behind(one: Scored) -> Scored:
        successor = best.get(one.window.document.replaced_by or "", math.inf)
        return one._replace(score=min(one.score, successor - 1)) if one.score < successor + _UNRELATED else one

    return list(map(behind, read))

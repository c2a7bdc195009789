"""The answerers, each of which may propose a reply, and the choice among their proposals."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask.from_claims import (
    browse,
    declared,
    entities,
    files,
    parameters,
    provenance,
    relations,
    sections,
    titles,
)
from wiki_pipeline.query.ask.reply import EXACT, LACKING, Reply
from wiki_pipeline.query.ask.results import NearPage, Route
from wiki_pipeline.query.ask.understanding import rewording
from wiki_pipeline.query.ask.understanding.question import Question


class _Answerer(NamedTuple):
    route: Route
    #: The shapes of question that it knows. Each writes into a reply or leaves it empty.
    shapes: tuple[Callable[[Question, Reply], None], ...]
    #: Other wordings that it tries when it has nothing for the question as it stands.
    rewordings: Callable[[Question], Iterable[Question]] = lambda _: ()


_ANSWERERS = (
    _Answerer("entity", (parameters.by_name, entities.endpoint), rewording.with_full_names),
    _Answerer("relation", (relations.answer,), rewording.with_full_names),
    _Answerer("entity", (declared.answer, provenance.answer, entities.answer), rewording.with_full_names),
    _Answerer(
        "entity", (files.answer, titles.asked_before, titles.procedure, sections.answer), rewording.with_synonyms
    ),
    _Answerer("browse", (browse.deprecated, browse.category, browse.folder_or_tag)),
    _Answerer("entity", (parameters.of_any_entity, parameters.by_description)),
)


def choose(view: View, question: Question, with_model: bool) -> tuple[Reply, list[NearPage]]:
    """The best reply, which is empty for "not found", and the nearest pages.

    An exact fit wins at once, and so costs no search. Any other must do as well as the best window.
    """
    proposed = []
    for reply in _proposals(view, rewording.without_exceptions(question)):
        if reply.confidence == EXACT:
            return reply, _cited(reply)
        proposed.append(reply)

    from wiki_pipeline.query.ask.from_claims import members  # search takes seconds to import
    from wiki_pipeline.query.ask.from_prose.reading import Evidence
    from wiki_pipeline.query.ask.from_tables import rows  # search takes seconds to import

    evidence = Evidence(view, question)
    for answer in (rows.answer, members.answer):
        reply = Reply(question, view.home, "browse")
        answer(question, reply, evidence)
        if reply.paragraphs:
            return reply, _cited(reply)

    read = Reply(question, view.home, "search")
    read.confidence = evidence.confidence
    for reply in (reply for reply in proposed if reply.confidence > LACKING):
        if evidence.agrees_with(reply):
            reply.confidence = max(reply.confidence, read.confidence)
        elif evidence.reading.has_model:
            reply.confidence = evidence.confidence_in(reply)
    best = max([*proposed, read], key=lambda reply: reply.confidence)
    if best.confidence < view.home.settings.reader.min_confidence or not (best.paragraphs or evidence.read):
        return read, evidence.nearest
    if best is read:
        evidence.answer(read, with_model)
    return best, [*_cited(best), *evidence.nearest]


def _proposals(view: View, question: Question) -> Iterator[Reply]:
    """At most one from each answerer. The question's own wording goes to all before any other is tried."""
    waiting = list(_ANSWERERS)
    for wordings in (lambda _: [question], lambda answerer: answerer.rewordings(question)):
        for answerer in list(waiting):
            if reply := _first(view, answerer, wordings(answerer)):
                waiting.remove(answerer)
                yield reply


def _first(view: View, answerer: _Answerer, wordings: Iterable[Question]) -> Reply | None:
    for question in wordings:
        for shape in answerer.shapes:
            reply = Reply(question, view.home, answerer.route)
            shape(question, reply)
            if reply.paragraphs:
                return reply
    return None


def _cited(reply: Reply) -> list[NearPage]:
    return [NearPage(cited.path, cited.title, cited.doc_id) for cited in reply.citations]

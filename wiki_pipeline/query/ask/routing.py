"""The order in which a question is tried, and the cache of answers."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import partial
from threading import Lock

from wiki_pipeline.query.ask import browse, entities, parameters, provenance, relations, rewording, sections, titles
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.results import Answer, EntityRef, Route
from wiki_pipeline.query.ask.wording import wording_of
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.view import View

CACHED_ANSWERS = 512

_Step = tuple[Route, Callable[[Question, Reply], None]]

#: Each writes into the reply or leaves it empty. Those that ask most of a question come first.
_STEPS: tuple[_Step, ...] = (
    ("entity", parameters.by_name),
    ("entity", entities.endpoint),
    ("relation", relations.answer),
    ("entity", provenance.answer),
    ("entity", entities.answer),
    ("entity", titles.asked_before),
    ("entity", titles.procedure),
    ("entity", sections.answer),
    ("browse", browse.deprecated),
    ("browse", browse.category),
    ("browse", browse.folder_or_tag),
    ("entity", parameters.of_any_entity),
    ("entity", parameters.by_description),
)
#: "Who calls payments?" is about the Payment Service, but "what are payments?" need not be.
_WITH_FULL_NAMES: tuple[_Step, ...] = (
    ("entity", parameters.by_name),
    ("relation", relations.answer),
    ("entity", provenance.answer),
    ("entity", partial(entities.answer, may_define=False)),
)
_WITH_SYNONYMS: tuple[_Step, ...] = (
    ("entity", titles.asked_before),
    ("entity", titles.procedure),
    ("entity", sections.answer),
)


class _Cache:
    """The latest answers of one view, which is one version as one reader sees it."""

    def __init__(self, _: Tables, *_key: object) -> None:
        self._answers: OrderedDict[str, Answer] = OrderedDict()
        self._lock = Lock()

    def get(self, question: str) -> Answer | None:
        with self._lock:
            if question in self._answers:
                self._answers.move_to_end(question)
            return self._answers.get(question)

    def put(self, answer: Answer) -> None:
        with self._lock:
            self._answers[answer.question] = answer
            if len(self._answers) > CACHED_ANSWERS:
                self._answers.popitem(last=False)


def ask(view: View, question: str) -> Answer:
    """The cited answer. Its `answer` is None when nothing that this reader may see gives one."""
    question = question.encode(errors="replace").decode()  # a command line may hold lone surrogates
    # Versions and readers that see the same rows may share tables, and settings name the model.
    cache = view.tables.memo(_Cache, view.version, view.hidden, view.home)
    answer = cache.get(question)
    if answer is None:
        answer = answer_afresh(view, question)
        if answer.notice is None:  # a model that failed may work next time
            cache.put(answer)
    return answer


def _attempts(question: Question) -> Iterator[tuple[Question, _Step]]:
    yield from ((question, step) for step in _STEPS)
    yield from ((other, step) for other in rewording.with_full_names(question) for step in _WITH_FULL_NAMES)
    yield from ((other, step) for other in rewording.with_synonyms(question) for step in _WITH_SYNONYMS)


def answer_afresh(view: View, text: str) -> Answer:
    vocabulary = view.home.vocabulary
    question = Question(text, view.tables, wording_of(vocabulary))
    suggestions: tuple[str, ...] = ()
    for worded, (route, step) in _attempts(question):
        reply = Reply(worded, vocabulary, route)
        step(worded, reply)
        if reply.paragraphs:
            break
    else:
        from wiki_pipeline.query.ask import passages  # search takes seconds to import

        reply = Reply(question, vocabulary, "search")
        passages.answer(view, question, reply)
        if not reply.paragraphs:
            suggestions = passages.near_names(question)
    return Answer(
        question=text,
        route=reply.route,
        answer="\n\n".join(reply.paragraphs) or None,
        citations=tuple(reply.citations),
        version=view.version,
        language=question.language,
        entities=tuple(EntityRef(entity.entity_id, entity.name) for entity in reply.entities.values()),
        written_by=reply.written_by,
        notice=reply.notice,
        suggestions=suggestions,
    )

"""A question's way to its answer, and the cache of answers."""

from collections import OrderedDict
from threading import Lock

from msgspec.structs import replace

from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask import decided
from wiki_pipeline.query.ask.choosing import choose
from wiki_pipeline.query.ask.reply import LOOSE, Reply
from wiki_pipeline.query.ask.results import Answer, EntityRef, NearPage
from wiki_pipeline.query.ask.suggestions import near_names
from wiki_pipeline.query.ask.understanding import follow_ups, rewording
from wiki_pipeline.query.ask.understanding.manual_versions import at_named_version
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import wording_of
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

CACHED_ANSWERS = 512
_NEAREST = 5

_Chosen = tuple[Reply, list[NearPage]]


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


def ask(view: View, question: str, *, with_model: bool = True) -> Answer:
    """The cited answer. Its `answer` is None when nothing that this reader may see gives one."""
    question, with_model = _valid(question), with_model and _has_model(view)
    # Versions and readers that see the same rows may share tables, and settings name the model.
    cache = view.tables.memo(_Cache, view.version, view.hidden, view.home, with_model)
    answer = cache.get(question)
    if answer is None:
        answer = answer_afresh(view, question, with_model)
        if answer.notice is None and not reader(view.home).model.has_failed:  # a model that failed may work next time
            cache.put(answer)
    return answer


def standing_alone(view: View, question: str, after: str | None, *, with_model: bool = True) -> str:
    """A follow-up with its subject filled in from the question that it comes `after`. Any other is left as it is."""
    if not after:
        return question
    asked, earlier = (understood(view, _valid(text)) for text in (question, after))
    whole = follow_ups.standing_alone(view, asked, earlier, with_model and _has_model(view))
    return question if whole == asked.text else whole


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()  # a command line may hold lone surrogates


def _has_model(view: View) -> bool:
    return view.home.settings.models.compile is not None


def understood(view: View, text: str) -> Question:
    return rewording.without_references(Question(text, view.tables, wording_of(view.home.vocabulary)))


def _choose_at_version(view: View, question: Question, with_model: bool) -> _Chosen | None:
    """None unless the version that the question names answers it: the number may have meant something else."""
    named = at_named_version(view, question)
    if named is None:
        return None
    reply, nearest = choose(named.view, understood(named.view, named.text), with_model)
    if not reply.citations or reply.citations[0].doc_id not in named.doc_ids:
        return None
    version = view.tables.get(Document, reply.citations[0].doc_id).manual_version or ""
    reply.paragraphs.insert(0, reply.phrase("at_version", version=version))
    # Without its other versions, a manual passes for current.
    reply.citations = [replace(one, status=view.tables.get(Document, one.doc_id).status) for one in reply.citations]
    return reply, nearest


def _choose_in_other_words(view: View, question: Question, not_found: Reply) -> _Chosen | None:
    from wiki_pipeline.query.ask.from_prose import written  # their libraries take seconds to import
    from wiki_pipeline.query.ask.understanding import other_words  # their libraries take seconds to import

    try:
        wordings = other_words.for_a_second_search(view, question)
    except (WikiError, OSError) as error:
        not_found.notice = not_found.phrase("no_other_words", reason=written.reason(view, error))
        return None
    for wording in wordings:
        # Quoted, since a sentence written for another wording would hide that the question has drifted.
        reply, nearest = choose(view, wording, with_model=False)
        if reply.paragraphs:
            reply.say(f"*{reply.phrase('other_words')}*")
            reply.confidence = min(reply.confidence, LOOSE)
            return reply, nearest
    return None


def answer_afresh(view: View, text: str, with_model: bool = False) -> Answer:
    question = understood(view, text)
    reply, nearest = _choose_at_version(view, question, with_model) or choose(view, question, with_model)
    if with_model and not reply.paragraphs and question.content():
        reply, nearest = _choose_in_other_words(view, question, reply) or (reply, nearest)
    reply.dispute_what_is_cited()
    decided.tell(reply)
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
        suggestions=() if reply.paragraphs else near_names(question),
        confidence=round(reply.confidence, 3),
        nearest=tuple(dict.fromkeys(nearest))[:_NEAREST],
    )

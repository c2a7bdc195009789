"""An answer that a model writes from the reader's best sentences. What fails the check gives way to its source."""

from collections.abc import Sequence

from pydantic import BaseModel

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home.view import View
from wiki_pipeline.llm import Models
from wiki_pipeline.query.ask.from_prose import quoting
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.reading.pieces import count_words
from wiki_pipeline.query.reading.windows import Window
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.synthesis.sentences import Checked, SentenceCheck, Source

#: In words. More lines than this seldom add the answer, and a small model is slow to read them.
_SHOWN, _ROOM = 150, 50


class WrittenAnswer(BaseModel):
    #: Asked for first, so that the model chooses before it writes. The check finds each sentence's own source.
    lines: list[int]
    text: str


def answer(view: View, question: Question, reply: Reply, pieces: Sequence[Window]) -> None:
    """Leaves the reply empty, with a notice, when the model fails or writes nothing that holds."""
    model = Models(view.home).compile
    assert model
    readable = [piece for piece in pieces if model.may_read(_is_confidential(piece))]
    if readable[:1] != pieces[:1]:
        return  # an answer written without the best passage would be worse than that passage
    shown = _lines(readable)
    try:
        # Not `ask`: people's questions are endless, and the store's cache of replies has no bound.
        prompt, request = question.wording.words["written"]["prompt"], _request(question, shown)
        written = model.call("answer", prompt, request, WrittenAnswer, any(map(_is_confidential, shown)))
    except (WikiError, OSError) as error:
        reply.notice = reply.phrase("model_failed", reason=reason(view, error))
        return
    lines = [line for _, line in sorted(enumerate(shown, 1), key=lambda pair: pair[0] not in written.lines)]
    checked = SentenceCheck(view.home.vocabulary).read(written.text, [Source(line.body) for line in lines])
    # A source's bare "Yes." was said to another question.
    _say(question, reply, [one for one in checked if one.sources and count_words(one.text) > 1], lines)
    if not reply.paragraphs:
        reply.notice = reply.phrase("model_unsupported")
        return
    reply.written_by = model.name
    # A small model passes over the right line about as often as the reader does, but seldom for the same question.
    if not _is_cited(reply, pieces[0]):
        reply.say(reply.phrase("best_match"))
        quoting.alone(question, reply, pieces[0])
    reply.say(f"*{reply.phrase('written', model=literal(model.name))}*")


def reason(view: View, error: Exception) -> str:
    """Why a call failed. That may name the operator's endpoint, which is not for other readers."""
    return (str(error) if view.principals is None else type(error).__name__).rstrip(".")


def _is_confidential(piece: Window) -> bool:
    return piece.document.visibility == "confidential"


def _is_cited(reply: Reply, line: Window) -> bool:
    return reply.has_quoted(line.document.doc_id, *line.span)


def _lines(pieces: Sequence[Window]) -> list[Window]:
    """The best that there is room for, each place's in its own order."""
    chosen: dict[str, Window] = {}
    for piece in pieces:
        if chosen and sum(one.words for one in [piece, *chosen.values()]) > _SHOWN:
            break
        chosen.setdefault(piece.body, piece)
    places = [piece.section for piece in chosen.values()]
    return sorted(chosen.values(), key=lambda piece: (places.index(piece.section), piece.span))


def _request(question: Question, shown: Sequence[Window]) -> str:
    lines, above = [], ""
    for number, line in enumerate(shown, 1):
        if above != (above := f"# {line.place}"):
            lines.append(above)
        lead_in = line.lead_in.text if line.lead_in and line.lead_in.leads_on else ""
        lines += [lead_in] * bool(lead_in and not any(one.endswith(lead_in) for one in lines))
        lines.append(f"{number}. {line.body}")
    return "\n".join([*lines, f"Question: {question.text}"])


def _say(question: Question, reply: Reply, checked: Sequence[Checked], lines: Sequence[Window]) -> None:
    is_running = False
    for sentence in checked:
        sources = [lines[at] for at in sentence.sources]
        if all(_is_cited(reply, line) for line in sources):
            continue
        if reply.paragraphs and count_words(" ".join([*reply.paragraphs, sentence.text])) > _ROOM:
            break
        if sentence.problem or not all(_stands_alone(question, reply, line) for line in sources):
            for line in (line for line in sources if not _is_cited(reply, line)):
                quoting.alone(question, reply, line)
                is_running = False
        else:
            marks = "".join(reply.cite_span(line.section, *line.span) for line in sources)
            before = reply.paragraphs.pop() + " " if is_running else ""
            reply.say(f"{before}{literal(sentence.text)} {marks}")
            is_running = True


def _stands_alone(question: Question, reply: Reply, line: Window) -> bool:
    """A row needs its header, an item its lead-in, an "it" the sentence before, and an old page its mark."""
    piece, before = line.own[0], line._replace(first=line.first - 1, stop=line.first)
    dangles = line.first and question.wording.dangles(piece.text) and not _is_cited(reply, before)
    is_introduced = line.lead_in and line.lead_in.leads_on
    return piece.kind == "sentence" and not (dangles or is_introduced or piece.leads_on or line.document.is_retired)

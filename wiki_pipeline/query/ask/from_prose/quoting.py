"""An answer made of the windows that were read: the best piece first, then what else may answer."""

from collections.abc import Iterator, Sequence

from wiki_pipeline.query.ask.from_claims import sections
from wiki_pipeline.query.ask.from_prose import excerpts, selection
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import share, terms_of
from wiki_pipeline.query.reading.pieces import count_words
from wiki_pipeline.query.reading.windows import Window
from wiki_pipeline.query.search.reading import Scored
from wiki_pipeline.render.inputs.standing import standing
from wiki_pipeline.render.writing.escaping import literal

#: In words, for a fact and for a procedure or a list. Only the first excerpt may be longer.
_ROOM, _MORE_ROOM = 106, 250
#: If the piece that answers stands further than this share of the room into its list, it is quoted first too.
_DEEP = 0.4
_MOST_COPIES = 5
_ECHO = 0.9


def answer(question: Question, reply: Reply, pieces: Sequence[Window], seen: Sequence[Scored]) -> None:
    """`pieces` are in order of score. Copies are looked for among all that were `seen`."""
    lead, *others = pieces
    wants_steps, wants_list = _wants_steps(question, lead), question.wording.asks_for_many(question.text)
    room = _MORE_ROOM if wants_steps or wants_list else _ROOM

    def forms(piece: Window) -> list[Window]:
        """The fullest first."""
        alone = [excerpts.standing_alone(piece, question.wording.dangles, whole) for whole in (wants_list, False)]
        return [*([excerpts.procedure(piece)] if wants_steps else []), *alone]

    chosen = forms(lead)[:1]
    if excerpts.words_in(chosen[0]._replace(stop=lead.first)) > _DEEP * room:
        _quote(question, reply, forms(lead)[-1:], seen)
    for piece in others:
        chosen = selection.with_one_of(question, chosen, [*forms(piece), piece], room)
    before = None
    for group in _grouped(chosen):
        if reply.has_quoted(group[0].document.doc_id, *group[0].span) and before:
            continue
        reply.say(_label(reply, group[0], before))
        if wants_steps and before is None and len(group) == 1:
            _with_other_steps(question, reply, group[0], seen)
        else:
            _quote(question, reply, group, seen)
        before = group[0]


def alone(question: Question, reply: Reply, piece: Window) -> None:
    excerpt = excerpts.standing_alone(piece, question.wording.dangles, wants_list=False)
    if any(reply.has_quoted(piece.document.doc_id, one.start, one.end) for one in excerpt.own):
        excerpt = piece
    reply.say(_label(reply, excerpt, None))
    _quote(question, reply, [excerpt], ())


def must_come_whole(question: Question, lead: Window) -> bool:
    """Whether the answer is steps or a list, of which a sentence or two would leave some out."""
    if _wants_steps(question, lead):
        if sections.steps_around(question.tables, lead.section):
            return True
        whole = excerpts.procedure(lead)
    elif question.wording.asks_for_many(question.text):
        whole = excerpts.standing_alone(lead, question.wording.dangles, wants_list=True)
    else:
        return False
    return any(piece.lists or piece.kind != "sentence" for piece in whole.own)


def _wants_steps(question: Question, lead: Window) -> bool:
    # A pasted error message finds itself, and what the asker needs stands around it.
    is_echo = share(question.wording.content(lead.body), terms_of(question.text)) > _ECHO
    return is_echo or not question.meanings().isdisjoint(("how", "section:response"))


def _grouped(chosen: Sequence[Window]) -> list[list[Window]]:
    """Rows of one table share its header."""
    groups: dict[object, list[Window]] = {}
    for at, one in enumerate(chosen):
        is_rows = all(piece.kind == "row" and piece.block == one.own[0].block for piece in one.own)
        groups.setdefault((one.document.doc_id, one.own[0].block) if is_rows else at, []).append(one)
    return list(groups.values())


def _copies(question: Question, excerpt: Window, seen: Sequence[Scored]) -> Iterator[Window]:
    """One from each other document: of the whole excerpt, or else of the sentence that it opens with."""
    cited = {excerpt.document.doc_id}
    for part in (excerpt, excerpt.each_piece()[0]) if not excerpt.own[0].leads_on else (excerpt,):
        for one in seen:
            if one.window.document.doc_id not in cited and (copy := selection.copy_within(question, part, one.window)):
                cited.add(copy.document.doc_id)
                yield copy


def _quote(question: Question, reply: Reply, group: Sequence[Window], seen: Sequence[Scored]) -> None:
    sources = [one for excerpt in group for one in [excerpt, *_copies(question, excerpt, seen)][:_MOST_COPIES]]
    marks = "".join(reply.cite_span(one.section, *excerpts.span(one)) for one in sources)
    reply.quote(excerpts.markdown(group), marks)


def _label(reply: Reply, excerpt: Window, before: Window | None) -> str:
    """Where an excerpt is from, if that is another place than the last one's or is not current."""
    document, headings = excerpt.document, excerpt.section.heading_path
    status = f" ({mark})" if (mark := standing(document, reply.labels)) else ""
    if excerpt.section == before.section if before else not status:
        return ""
    is_same_page = before and before.document.doc_id == document.doc_id
    return f"**{literal(headings[-1] if is_same_page and headings else document.title)}**{status}"


def _with_other_steps(question: Question, reply: Reply, excerpt: Window, seen: Sequence[Scored]) -> None:
    """Where steps are headings, they come whole. Of a long procedure's middle step, the others are only named."""
    steps = sections.steps_around(question.tables, excerpt.section)
    others = [step for step in steps if step != excerpt.section]
    is_short = sum(count_words(excerpt.document.text[one.char_start : one.char_end]) for one in steps) <= _MORE_ROOM
    if excerpt.section in steps and others and (is_short or excerpt.section == steps[0]):
        sections.quote(reply, steps)
        return
    _quote(question, reply, [excerpt], seen)
    if excerpt.section in steps:
        reply.say(reply.phrase("other_steps") if others else "")
        reply.list_items((sections.named(reply, step) for step in others), len(others))
    else:
        sections.quote(reply, steps)

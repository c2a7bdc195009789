"""Answers to open questions: the best passages, if they are about what was asked."""

from wiki_pipeline.query.ask import parameter_names, parameters, sections
from wiki_pipeline.query.ask.evidence import Passage, bearing_on
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.wording import KIND, share, spells, terms_of
from wiki_pipeline.query.search import search
from wiki_pipeline.query.suggest import resembling
from wiki_pipeline.render.escaping import literal
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.view import View

_SEARCHED, _SHOWN, _ROWS_SHOWN = 8, 3, 5
#: A passage after the first is shown if it covers this much of what the best one does.
_NEARLY = 0.8
#: A section up to this long is shown whole, since a command or a tab means little without its neighbours.
_SHORT_SECTION = 1500


def answer(view: View, question: Question, reply: Reply) -> None:
    if not question.content():
        return
    passages = bearing_on(question, search(view, question.text, _SEARCHED))
    if not passages:
        return
    passages.sort(key=lambda passage: passage.result.status == "archived")
    if view.home.settings.models.compile:
        from wiki_pipeline.query.ask import written  # its libraries take seconds to import

        written.answer(view, question, reply, passages)
    if not reply.paragraphs:
        best = _best(question, passages)
        # Search finds the page of "my pod keeps crashing", and "what do I do?" says which part of it.
        wanted = sections.wanted_of(question, best[0].result.doc_id)
        if not wanted or sections.by_purpose(question, wanted):
            for passage in best[:1] if wanted else best:
                if all(section.section_id != passage.section_id for section in wanted):
                    _show(question, reply, passage)
        sections.quote(reply, wanted)
    parameters.disputes_in_passages(reply)
    reply.about_named(question)
    reply.warn()


def _best(question: Question, passages: list[Passage]) -> list[Passage]:
    """Those nearly as good as the best, in the question's language if any of them is."""
    best = max(passage.result.coverage for passage in passages)
    good = [
        passage
        for passage in passages
        if passage is passages[0]
        or passage.result.coverage >= _NEARLY * best
        or (passage.result.via and best < _NEARLY)  # the second hop of a question that no passage covers
    ]
    coded = [name.entities[0] for name in question.names if name.strength > 1]
    good = [p for p in good if any(spells(p.text, entity.name) for entity in coded)] or good
    own = [p for p in good if p.result.language == question.language and p.result.status != "archived"]
    return (own or good)[:_SHOWN]


def _show(question: Question, reply: Reply, passage: Passage) -> None:
    result = passage.result
    if reply.has_quoted(result.doc_id, result.char_start, result.char_end):
        return
    title = " › ".join(dict.fromkeys([result.title, *result.heading_path[-1:]]))
    status = "" if result.status == "published" else f" ({reply.labels(result.status)})"
    reply.say(f"**{literal(title)}**{status}")
    if result.modality == "table" and result.text.startswith("|"):
        _show_rows(question, reply, passage)
        return
    chunks = reply.tables.where(Chunk, section_id=passage.section_id)
    start, end = chunks[0].char_start, chunks[-1].char_end
    if end - start > _SHORT_SECTION or any(chunk.modality == "table" for chunk in chunks):
        start, end = result.char_start, result.char_end
    text = reply.tables.get(Document, result.doc_id).text
    reply.quote(text[start:end], reply.cite_span(passage.section_id, start, end))


def _show_rows(question: Question, reply: Reply, passage: Passage) -> None:
    """The rows of a table that match best, under its header."""
    result = passage.result
    chunk, text = reply.tables.get(Chunk, result.chunk_id), reply.tables.get(Document, result.doc_id).text
    rows, start = [], result.char_start
    for line in result.text.split("\n"):
        rows.append((start, line))
        start += len(line) + 1
    if chunk.header_start is None:
        header, rows = [line for _, line in rows[:2]], rows[2:]
    else:
        header = text[chunk.header_start : chunk.header_end].strip().split("\n")
    # Words that every row holds, or none, choose nothing.
    shares = [share(question.content(), terms_of(line)) for _, line in rows]
    best = [row for row, held in zip(rows, shares, strict=True) if held == max(shares)]
    if len(best) < len(rows):
        best = best[:_ROWS_SHOWN]
        marks = "".join(reply.cite_span(passage.section_id, at, at + len(line)) for at, line in best)
    else:
        marks = reply.cite_span(passage.section_id, result.char_start, result.char_end)
    reply.quote("\n".join(" ".join(line.split()) for line in [*header, *(line for _, line in best)]), marks)


def near_names(question: Question) -> tuple[str, ...]:
    """Entities and parameters whose names the question may have misspelt."""
    left = set(question.unexplained(question.in_names))
    guesses = []
    for at in sorted(left)[:_SEARCHED]:
        joined = at + 1 in left or question.means(at + 1, KIND)
        guesses += [question.span(at, at + 2)] if joined else []
        guesses += [question.tokens[at].text] if question.is_name_like(at) else []
    names = (found.name for guess in guesses for found in resembling(question.tables, guess))
    return tuple(dict.fromkeys([*parameter_names.resembling(question), *names]))[:_SHOWN]

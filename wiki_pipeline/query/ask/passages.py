"""Answers to open questions: the best passages, if they are about what was asked."""

import re
from typing import NamedTuple

from wiki_pipeline.query.ask import parameters, sections
from wiki_pipeline.query.ask.parameter_names import FIELDS
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply
from wiki_pipeline.query.ask.wording import KIND, Token, share, terms_of
from wiki_pipeline.query.search import SearchResult, SearchResults, search
from wiki_pipeline.query.suggest import resembling
from wiki_pipeline.render.escaping import literal
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.view import View

_SEARCHED, _SHOWN, _ROWS_SHOWN = 8, 3, 5
#: A passage after the first is shown if it covers this much of what the best one does.
_NEARLY = 0.8
#: With this share of the question's own words in one passage, the words that are missing are only wording.
_MOSTLY = 0.66
#: The passages together must hold more than this, whatever search makes of them.
_PARTLY = 0.5
#: A section up to this long is shown whole, since a command or a tab means little without its neighbours.
_SHORT_SECTION = 1500


class Passage(NamedTuple):
    result: SearchResult
    section_id: str
    #: With its headings and its document's title.
    text: str

    @property
    def terms(self) -> frozenset[str]:
        return terms_of(self.text)


def answer(view: View, question: Question, reply: Reply) -> None:
    if not question.content():
        return
    found = search(view, question.text, _SEARCHED)
    passages = _about(question, [_passage(view.tables, result) for result in found.results], found)
    if not passages or not _suffice(question, passages, found):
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


def _passage(tables: Tables, result: SearchResult) -> Passage:
    text = " ".join([result.title, *result.heading_path, result.text])
    return Passage(result, tables.get(Chunk, result.chunk_id).section_id, text)


def _suffice(question: Question, passages: list[Passage], found: SearchResults) -> bool:
    asked = [token for token in question.content() if token.text not in found.corrected] or question.content()
    if any(share(asked, passage.terms) >= _MOSTLY for passage in passages):
        return True
    together = frozenset().union(*(passage.terms for passage in passages[:_SHOWN]))
    return found.relevant and share(asked, together) > _PARTLY


def _about(question: Question, passages: list[Passage], found: SearchResults) -> list[Passage]:
    """The passages that can answer. Something is always nearest, even to a thing that does not exist."""
    left = question.unexplained(question.in_names)
    names = [name for name in question.names if name.strength]
    modifiers = [at for name in names for at in question.modifiers(name.start, name.end) if at < name.start]
    # In "my payroll password", a word that no source holds says which password is meant.
    modifiers += [
        at
        for at in left
        if question.tokens[at].text in found.unknown
        and question.word(at - 1) in question.wording.determiners
        and at + 1 in left
    ]
    essential = question.at([*filter(question.is_name_like, left), *modifiers])
    is_coded = any(token.code_like for token in essential)
    asks_fact = not question.meanings().isdisjoint((*FIELDS, "parameter"))
    if not (asks_fact or (is_coded and len(names) == len(left) == 1 and "how" not in question.meanings())):
        is_there = all(
            any(_holds(one.text, token) or found.corrected.get(token.text) in one.terms for one in passages)
            for token in essential
        )
        return passages if is_there else []

    # One fact is stated in one place, which names both the thing and what it belongs to.
    needs_sign = "default" in question.meanings() and not is_coded
    signs = question.wording.words["evidence"]["default"] if needs_sign else [""]
    owners = [name.entities[0] for name in names if name.strength == max(one.strength for one in names)]

    def states_it(text: str) -> bool:
        return (
            all(_holds(text, token) for token in essential)
            and any(sign in text.casefold() for sign in signs)
            and (not left or share(question.at(left), terms_of(text)) >= _MOSTLY)
        )

    def places(passage: Passage) -> list[str]:
        if not owners or any(_is_about(question.tables, passage, owner) for owner in owners):
            return [passage.text]
        spellings = [name for owner in owners for name in (owner.name, *owner.aliases)]
        lines = re.split(r"\n\n|\n(?=\s*[-*|])", passage.result.text)
        return [line for line in lines if any(_spells(line, name) for name in spellings)]

    return [passage for passage in passages if any(map(states_it, places(passage)))]


def _holds(text: str, token: Token) -> bool:
    return _spells(text, token.text) if token.code_like else token.occurs_in(terms_of(text))


def _spells(text: str, name: str) -> bool:
    """Whether the text has the name, with any separators, and not as a part of a longer identifier."""
    parts = "[-_./ ]?".join(map(re.escape, re.split(r"[-_./ ]+", name.strip("-/"))))
    return bool(re.search(rf"(?<!\w)(?<!\w-){parts}(?!-?\w)", text, re.IGNORECASE | re.ASCII))


def _is_about(tables: Tables, passage: Passage, entity: Entity) -> bool:
    """Whether it is on the entity's own page, or in a section that describes it."""
    subject = tables.get(Document, passage.result.doc_id).subject
    return any(
        claim.section_id == passage.section_id
        or (claim.doc_id, claim.subject) == (passage.result.doc_id, subject)
        for claim in tables.where(Claim, entity_id=entity.entity_id)
    )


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
    good = [p for p in good if any(_spells(p.text, entity.name) for entity in coded)] or good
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
    """Entities whose names the question may have misspelt."""
    left = set(question.unexplained(question.in_names))
    guesses = []
    for at in sorted(left)[:_SEARCHED]:
        joined = at + 1 in left or question.means(at + 1, KIND)
        guesses += [question.span(at, at + 2)] if joined else []
        guesses += [question.tokens[at].text] if question.is_name_like(at) else []
    names = (found.name for guess in guesses for found in resembling(question.tables, guess))
    return tuple(dict.fromkeys(names))[:_SHOWN]

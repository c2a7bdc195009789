"""Answers that are whole sections of a page, asked for by heading or by purpose."""

import re
from collections.abc import Iterable, Sequence

from wiki_pipeline.query.ask.reply import LOOSE, Reply, is_retired, with_inline_links, without_heading
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import Token, share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

#: The share of a heading that the question must hold.
_OF_HEADING = 0.66
#: Sections that begin further than this into an answer are named, and not quoted.
_MOST_CHARACTERS = 12_000
_NUMBERED_HEADING = re.compile(
    r"\W*(?:[^\W\d]+ \d{1,2}\b(?!\.\d)|\d{1,2}[.):、](?!\d))|第[一二三四五六七八九十\d]+步|步骤"
)


def answer(question: Question, reply: Reply) -> None:
    if not question.in_names or "why" in question.meanings():
        return
    name = max(question.names, key=lambda name: name.strength)
    sections = _sections_of(question.tables, name.entities[0], question.language)
    if question.unexplained(name.positions):
        found = _headed(question, sections, question.content(name.positions))
        reply.confidence = LOOSE
    else:
        found = [section for section in sections if serves(question, section)]
        if not found and "how" in question.meanings():
            steps = question.tables.where(Claim, entity_id=name.entities[0].entity_id)
            with_steps = {claim.section_id for claim in steps if claim.kind == Kind.STEP}
            found = [
                step
                for section in sections
                if section.section_id in with_steps
                for step in (section, *steps_around(question.tables, section))
            ]
    quote(reply, found)
    if reply.paragraphs:
        reply.about(name.entities[0])
        reply.warn()


def serves(question: Question, section: Section) -> bool:
    """Whether it is what the question is after: "how do I fix it?" is after Diagnosis and Mitigation."""
    meanings, own = question.meanings(), terms_of(" ".join(section.heading_path[-1:]))
    purposes = [one for name, one in question.wording.words["sections"].items() if f"section:{name}" in meanings]
    return any(terms_of(heading) <= own for purpose in purposes for heading in purpose.get("headings", ()))


def steps_around(tables: Tables, section: Section) -> list[Section]:
    """Where steps are numbered headings: those that a section is one of, or else those under it."""
    everything = tables.where(Section, doc_id=section.doc_id)
    steps = [one for one in everything if one.heading_path and _NUMBERED_HEADING.match(one.heading_path[-1])]
    parent = section.parent_id if section in steps else section.section_id
    return [one for one in steps if one.parent_id == parent]


def _headed(question: Question, sections: Iterable[Section], asked: list[Token]) -> list[Section]:
    """The section whose heading says what the question says, and little more."""
    scored = [(_fit(question, asked, section.heading_path[-1]), section) for section in sections]
    best = max(scored, key=lambda pair: pair[0], default=None)
    return [best[1]] if best and best[0] >= _OF_HEADING else []


def _fit(question: Question, asked: list[Token], heading: str) -> float:
    holds_all = share(asked, terms_of(heading)) == 1
    return share(question.wording.content(heading), terms_of(question.text)) if holds_all else 0


def _sections_of(tables: Tables, entity: Entity, language: str) -> list[Section]:
    """Those that hold its claims and those just above them, in the language if it has any in it."""
    claims = tables.where(Claim, entity_id=entity.entity_id)
    doc_ids = list(dict.fromkeys(claim.doc_id for claim in claims))
    doc_ids = [doc_id for doc_id in doc_ids if tables.get(Document, doc_id).language == language] or doc_ids
    doc_ids = [doc_id for doc_id in doc_ids if not is_retired(tables, doc_id)] or doc_ids
    sections = [section for doc_id in doc_ids for section in tables.where(Section, doc_id=doc_id)]
    own = {claim.section_id for claim in claims}
    own |= {section.parent_id or "" for section in sections if section.section_id in own}
    return [section for section in sections if section.section_id in own and section.heading_path]


def named(reply: Reply, section: Section) -> str:
    mark = reply.cite_span(section, section.char_start, section.char_end)
    return f"{literal(section.heading_path[-1])} {mark}"


def quote(reply: Reply, sections: Sequence[Section]) -> None:
    """Each with the sections under it."""
    inside = {section.section_id for section in sections}
    room = _MOST_CHARACTERS
    for doc_id in dict.fromkeys(section.doc_id for section in sections):
        text = reply.tables.get(Document, doc_id).text
        for section in reply.tables.where(Section, doc_id=doc_id):
            if section.section_id in inside or section.parent_id in inside:
                inside.add(section.section_id)
                whole = text[section.char_start : section.char_end].rstrip()
                body, end = without_heading(whole), section.char_start + len(whole)
                heading = f"**{literal(section.heading_path[-1])}**" if section.heading_path else ""
                marks = reply.cite_span(section, end - len(body), end) if body else ""
                if body and room > 0:
                    reply.say(heading)
                    reply.quote(with_inline_links(text, end - len(body), end), marks)
                else:
                    reply.say(f"{heading} {marks}".strip())
                room -= len(body)
    if not reply.citations:
        reply.paragraphs.clear()  # headings with nothing under them

"""Answers that a source has already written under a title: its own questions, procedures and sections."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply, cleaned, is_archived
from wiki_pipeline.query.ask.wording import Token, Wording, share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render import facts
from wiki_pipeline.render.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

#: The share of the question that a title and its context must hold, and of the title that it must hold.
_OF_QUESTION, _OF_TITLE = 0.75, 0.5
_LONGEST_SECTION = 8000
_HEADING = re.compile(r"\A\s*(#+ [^\n]*|[^\n]+\n(=+|-+) *)\n")


class _Titled(NamedTuple):
    title: str
    #: One question, or the steps of a procedure.
    claims: Sequence[Claim]


def asked_before(question: Question, reply: Reply) -> None:
    """A question that a source asks and answers itself."""
    if found := _best(question, Kind.QUESTION):
        claim = found.claims[0]
        reply.say(f"**{literal(claim.value.replace('`', ''))}**")
        reply.quote(_HEADING.sub("", claim.quote), reply.cite([claim]))
        _note_subjects(question, reply)


def procedure(question: Question, reply: Reply) -> None:
    meanings = question.meanings()
    if "why" in meanings or ("how" not in meanings and "meaning" in meanings):
        return
    found = _best(question, Kind.STEP, loosely="how" in meanings)
    if not found:
        return
    reply.about(reply.tables.get(Entity, found.claims[0].entity_id))
    reply.say(f"**{literal(found.title.replace('`', ''))}**")
    for step in found.claims:
        first, gap, rest = cleaned(step.quote).partition("\n\n")
        mark = reply.cite([step])
        reply.say(f"{first}\n\n{mark}{gap}{rest}" if "```" in first else f"{first} {mark}{gap}{rest}")
    reply.warn()


def _best(question: Question, kind: str, loosely: bool = True) -> _Titled | None:
    tables, asked = question.tables, question.content()
    index = tables.memo(_by_term, kind, question.wording)
    found = tables.memo(_titled, kind)
    named = {entity.entity_id for name in question.names if name.strength for entity in name.entities}
    essential = [token for at, token in enumerate(question.tokens) if question.is_name_like(at)]
    own_terms = terms_of(question.text)
    scored = []
    for position in sorted({at for term in own_terms for at in index.get(term, ())}):
        titled = found[position]
        of_title = share(tables.memo(_title_tokens, titled.title, question.wording), own_terms)
        if of_title < (_OF_TITLE if loosely else 1):
            continue
        first = titled.claims[0]
        entity = tables.get(Entity, first.entity_id)
        headings = tables.get(Section, first.section_id).heading_path
        context = terms_of(" ".join([titled.title, entity.name, *entity.aliases, *headings]))
        body = context.union(*(terms_of(claim.quote) for claim in titled.claims))
        of_question = (2 * share(asked, context) + share(asked, body)) / 3
        if of_question >= _OF_QUESTION and all(token.occurs_in(body) for token in essential):
            # Among equals: the named entity's, one in the question's language, one that is not archived.
            document = tables.get(Document, first.doc_id)
            rank = (first.entity_id in named, document.language == question.language, -position)
            scored.append(((not is_archived(tables, first.doc_id), of_question + of_title, *rank), titled))
    return max(scored, key=lambda pair: pair[0])[1] if scored else None


def _titled(tables: Tables, kind: str) -> list[_Titled]:
    claims = tables.where(Claim, kind=kind)
    if kind == Kind.STEP:
        return [_Titled(found.name, found.steps) for found in facts.group_steps(claims)]
    return [_Titled(claim.value, [claim]) for claim in claims]


def _title_tokens(_: Tables, title: str, wording: Wording) -> list[Token]:
    return wording.content(title)


def _by_term(tables: Tables, kind: str, wording: Wording) -> Mapping[str, list[int]]:
    idle = terms_of(" ".join(word for word in wording.words["filler"] if word.isascii()))
    index = defaultdict(list)
    for position, titled in enumerate(tables.memo(_titled, kind)):
        for term in terms_of(titled.title) - idle:
            index[term].append(position)
    return dict(index)


def section(question: Question, reply: Reply) -> None:
    """The sections of an entity's page that the question asks for, by their heading or by what they are for."""
    if not question.in_names or "why" in question.meanings():
        return
    name = max(question.names, key=lambda name: name.strength)
    entity, tables = name.entities[0], question.tables
    sections = _sections_of(tables, entity, question.language)
    left = question.at(question.unexplained(name.positions))
    kinds = question.wording.words["sections"]
    meant = [meaning.removeprefix("section:") for meaning in question.meanings() if ":" in meaning]
    headings = [heading for kind in meant for heading in kinds.get(kind, {}).get("headings", ())]
    if headings and not left:
        found = [
            one for one in sections if any(terms_of(h) <= terms_of(one.heading_path[-1]) for h in headings)
        ]
    else:
        found = _headed(question, sections, question.content(name.positions)) if left else []
    end = (None, 0)
    for one in found:
        if (one.doc_id, True) != (end[0], one.char_start < end[1]):
            end = (one.doc_id, _quote_section(reply, one))
    if reply.paragraphs:
        reply.about(entity)
        reply.warn()


def _headed(question: Question, sections: Iterable[Section], asked: list[Token]) -> list[Section]:
    """The section whose heading says what the question says, and little more."""
    own_terms = terms_of(question.text)
    scored = [
        (share(question.tables.memo(_title_tokens, one.heading_path[-1], question.wording), own_terms), one)
        for one in sections
        if share(asked, terms_of(one.heading_path[-1])) == 1
    ]
    best = max(scored, key=lambda pair: pair[0], default=None)
    return [best[1]] if best and best[0] >= _OF_TITLE else []


def _sections_of(tables: Tables, entity: Entity, language: str) -> list[Section]:
    """Those that hold its claims, and those above them; in the language, if it has any in it."""
    ids: dict[str, None] = {}
    for claim in tables.where(Claim, entity_id=entity.entity_id):
        if claim.section_id not in ids:
            parent = tables.get(Section, claim.section_id).parent_id
            ids |= dict.fromkeys(filter(None, (parent, claim.section_id)))
    sections = [one for one in (tables.get(Section, section_id) for section_id in ids) if one.heading_path]
    own = [one for one in sections if tables.get(Document, one.doc_id).language == language] or sections
    return [one for one in own if not is_archived(tables, one.doc_id)] or own


def _quote_section(reply: Reply, first: Section) -> int:
    """With the sections under it, as far as there is room. Returns where they end."""
    text = reply.tables.get(Document, first.doc_id).text
    inside, end = {first.section_id}, first.char_end
    for one in reply.tables.where(Section, doc_id=first.doc_id):
        if one.section_id in inside or one.parent_id in inside:
            inside.add(one.section_id)
            end = one.char_end
            if one.char_start - first.char_start > _LONGEST_SECTION:
                continue
            whole = text[one.char_start : one.char_end].rstrip()
            body = _HEADING.sub("", whole + "\n").strip()
            if body:
                reply.say(f"**{literal(one.heading_path[-1])}**")
                stop = one.char_start + len(whole)
                reply.quote(body, reply.cite_span(one.section_id, stop - len(body), stop))
    return end


def _note_subjects(question: Question, reply: Reply) -> None:
    for name in question.names:
        if name.strength:
            reply.about(name.entities[0])

"""Answers that a source has already written under a title: its own questions and procedures."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wiki_pipeline.query.ask.from_claims import sections
from wiki_pipeline.query.ask.reply import LOOSE, Reply, cleaned, document_of, is_retired, without_heading
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import Wording, share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

#: The share of the question that a title and its context must hold, and of the title that it must hold.
_OF_QUESTION, _OF_TITLE = 0.75, 0.5


class _Titled(NamedTuple):
    title: str
    #: One question, or the steps of a procedure.
    claims: Sequence[Claim]


def asked_before(question: Question, reply: Reply) -> None:
    """A question that a source asks and answers itself."""
    if found := _best(question, reply, Kind.QUESTION):
        claim = found.claims[0]
        reply.say(f"**{literal(claim.value.replace('`', ''))}**")
        reply.quote(without_heading(claim.quote), reply.cite([claim]))
        reply.about_named(question)


def procedure(question: Question, reply: Reply) -> None:
    meanings = question.meanings()
    if "why" in meanings or ("how" not in meanings and "meaning" in meanings):
        return
    found = _best(question, reply, Kind.STEP, loosely="how" in meanings)
    if not found:
        return
    reply.about(reply.tables.get(Entity, found.claims[0].entity_id))
    section = reply.tables.get(Section, found.claims[0].section_id)
    body = without_heading(document_of(reply.tables, section.doc_id).text[section.char_start : section.char_end])
    if "".join(body.split()) == "".join(part for step in found.claims for part in step.quote.split()):
        _steps(reply, found)
    else:  # the claims need not be all that must be done
        own = (reply.tables.get(Section, step.section_id) for step in found.claims)
        sections.quote(reply, [*own, *sections.steps_around(reply.tables, section)])
    reply.warn()


def _steps(reply: Reply, found: _Titled) -> None:
    reply.say(f"**{literal(found.title.replace('`', ''))}**")
    for step in found.claims:
        first, gap, rest = cleaned(step.quote).partition("\n\n")
        mark = reply.cite([step])
        reply.say(f"{first}\n\n{mark}{gap}{rest}" if "```" in first else f"{first} {mark}{gap}{rest}")


def _best(question: Question, reply: Reply, kind: str, loosely: bool = True) -> _Titled | None:
    tables, asked = question.tables, question.content()
    index = tables.memo(_by_term, kind, question.wording)
    found = tables.memo(_titled, kind)
    named = {entity.entity_id for name in question.sure_names for entity in name.entities}
    essential = [token for at, token in enumerate(question.tokens) if question.is_name_like(at)]
    own_terms = terms_of(question.text)
    # With only a name to go by, a title that says anything more is about something else.
    loosely = loosely and bool(question.content(question.in_names))
    scored = []
    for position in sorted({at for term in own_terms for at in index.get(term, ())}):
        titled = found[position]
        of_title = share(question.wording.content(titled.title), own_terms)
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
            scored.append(((not is_retired(tables, first.doc_id), of_question + of_title, *rank), titled))
    if not scored:
        return None
    (_, fit, *_), best = max(scored, key=lambda pair: pair[0])
    if fit < 2:
        reply.confidence = LOOSE
    return best


def _titled(tables: Tables, kind: str) -> list[_Titled]:
    claims = tables.where(Claim, kind=kind)
    if kind == Kind.STEP:
        return [_Titled(found.name, found.steps) for found in facts.group_steps(claims)]
    return [_Titled(claim.value, [claim]) for claim in claims]


def _by_term(tables: Tables, kind: str, wording: Wording) -> Mapping[str, list[int]]:
    idle = terms_of(" ".join(word for word in wording.words["filler"] if word.isascii()))
    index = defaultdict(list)
    for position, titled in enumerate(tables.memo(_titled, kind)):
        for term in terms_of(titled.title) - idle:
            index[term].append(position)
    return dict(index)

"""Answers that a source has already written under a title: its own questions and procedures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from wiki_pipeline.query.ask.from_claims import sections
from wiki_pipeline.query.ask.reply import LOOSE, Reply, cleaned, without_heading
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import Wording, share, terms_of
from wiki_pipeline.query.reading.windows import section_of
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
    section = section_of(reply.tables, found.claims[0])
    body = without_heading(reply.tables.get(Document, section.doc_id).text[section.char_start : section.char_end])
    if "".join(body.split()) == "".join(part for step in found.claims for part in step.quote.split()):
        _steps(reply, found)
    else:  # the claims need not be all that must be done
        own = (section_of(reply.tables, step) for step in found.claims)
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
    named = {entity.entity_id for name in question.sure_names for entity in name.entities}
    essential = [token for at, token in enumerate(question.tokens) if question.is_name_like(at)]
    own_terms = terms_of(question.text)
    # With only a name to go by, a title that says anything more is about something else.
    loosely = loosely and bool(question.content(question.in_names))
    index = tables.memo(_Titles, kind, question.wording)
    shares = {title: share(question.wording.content(title), own_terms) for title in index.with_any(own_terms)}
    found = index.titled({title for title, of_title in shares.items() if of_title >= (_OF_TITLE if loosely else 1)})
    tables.prefetch(Entity, "entity_id", [titled.claims[0].entity_id for titled in found])
    tables.prefetch(Section, "doc_id", [titled.claims[0].doc_id for titled in found])
    fitting = []
    for titled in found:
        first = titled.claims[0]
        entity = tables.get(Entity, first.entity_id)
        headings = section_of(tables, first).heading_path
        context = terms_of(" ".join([titled.title, entity.name, *entity.aliases, *headings]))
        body = context.union(*(terms_of(claim.quote) for claim in titled.claims))
        of_question = (2 * share(asked, context) + share(asked, body)) / 3
        if of_question >= _OF_QUESTION and all(token.occurs_in(body) for token in essential):
            fitting.append((of_question + shares[titled.title], titled))
    if not fitting:
        return None

    def rank(pair: tuple[float, _Titled]) -> tuple[float, ...]:
        """Among equals: the named entity's, one in the question's language, the first."""
        document = tables.get(Document, (first := pair[1].claims[0]).doc_id)
        return not document.is_retired, pair[0], first.entity_id in named, document.language == question.language

    tables.prefetch(Document, "doc_id", [titled.claims[0].doc_id for _, titled in fitting])
    fit, best = max(fitting, key=rank)
    if fit < 2:
        reply.confidence = LOOSE
    return best


class _Titles:
    """The questions, or the procedures. Claims are read only from the documents that a question leads to."""

    def __init__(self, tables: Tables, kind: str, wording: Wording) -> None:
        self._tables, self._kind = tables, kind
        rows = tables.select(Claim, "doc_id", "qualifiers" if kind == Kind.STEP else "value", kind=[kind])
        self._in_order = dict.fromkeys(doc_id for doc_id, _ in rows)
        self._documents: dict[str, set[str]] = defaultdict(set)
        for doc_id, said in rows:
            self._documents[said.get("procedure", "") if kind == Kind.STEP else said].add(doc_id)
        idle = terms_of(" ".join(word for word in wording.words["filler"] if word.isascii()))
        self._by_term: dict[str, list[str]] = defaultdict(list)
        for title in self._documents:
            for term in terms_of(title) - idle:
                self._by_term[term].append(title)

    def with_any(self, terms: Iterable[str]) -> set[str]:
        return {title for term in terms for title in self._by_term.get(term, ())}

    def titled(self, titles: Collection[str]) -> list[_Titled]:
        """In reading order."""
        doc_ids = {doc_id for title in titles for doc_id in self._documents[title]}
        self._tables.prefetch(Claim, "doc_id", doc_ids)
        each = (self._tables.where(Claim, doc_id=doc_id) for doc_id in self._in_order if doc_id in doc_ids)
        claims = [claim for own in each for claim in own if claim.kind == self._kind]
        if self._kind == Kind.STEP:
            return [_Titled(found.name, found.steps) for found in facts.group_steps(claims) if found.name in titles]
        return [_Titled(claim.value, [claim]) for claim in claims if claim.value in titles]

"""Answers about who wrote a thing's page, and when."""

import re

from wiki_pipeline.query.ask.from_claims import declared
from wiki_pipeline.query.ask.reply import LACKING, Reply
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import FILLER, KIND
from wiki_pipeline.query.reading.windows import section_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.vocabulary import kinds

ASKED = frozenset(("owner", "author", "updated"))


def answer(question: Question, reply: Reply) -> None:
    names = question.sure_names
    asked = ASKED & question.meanings()
    if not asked or len(names) != 1 or question.unexplained(question.in_names):
        return
    if any(cue.meanings.isdisjoint((*ASKED, FILLER, KIND, "pages")) for cue in question.cues):
        return
    if declared.is_agent(question):
        return
    entity = names[0].entities[0]
    pages = _own_pages(reply, entity)
    if "owner" in asked:
        declared.say(reply, kinds.declared(reply.vocabulary)[Kind.OWNER], entity)
    if "owner" in asked and not reply.paragraphs and any(page.author for page, _ in pages):
        # An author is someone to ask, and is not passed off as the owner.
        reply.say(reply.phrase("no_owner", entity=reply.name(entity)))
        reply.confidence = LACKING
        asked |= {"author"}
    for page, claim in pages:
        path = literal(page.path)
        if "author" in asked and page.author:
            sentence = reply.phrase("author", path=path, value=literal(page.author))
            reply.say(f"{sentence} {_cite_field(reply, page, claim, 'author')}")
        if "updated" in asked and page.modified_at:
            sentence = reply.phrase("updated", path=path, value=page.modified_at.date().isoformat())
            reply.say(f"{sentence} {reply.cite([claim])}")
    if reply.paragraphs:
        reply.about(entity)


def _own_pages(reply: Reply, entity: Entity) -> list[tuple[Document, Claim]]:
    """The documents whose subject it is, each with its first claim about it."""
    found: dict[str, tuple[Document, Claim]] = {}
    for claim in reply.tables.where(Claim, entity_id=entity.entity_id):
        page = reply.tables.get(Document, claim.doc_id)
        if page.subject == claim.subject:
            found.setdefault(page.doc_id, (page, claim))
    return sorted(found.values(), key=lambda pair: (pair[0].is_retired, pair[0].language != reply.language))


def _cite_field(reply: Reply, page: Document, claim: Claim, field: str) -> str:
    """The line of the front matter or, in a format that keeps it out of the text, the page's first claim."""
    line = re.search(rf"^{re.escape(field)}:.*", page.text, re.MULTILINE)
    return reply.cite_span(section_of(reply.tables, claim), *line.span()) if line else reply.cite([claim])

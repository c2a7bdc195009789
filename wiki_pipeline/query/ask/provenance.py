"""Answers about who owns something, and who wrote its page and when."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.words import sentences
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply, document_of, one_line
from wiki_pipeline.query.ask.wording import FILLER, KIND, spells, spells_entity
from wiki_pipeline.render.escaping import literal
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity, Mention

ASKED = frozenset(("owner", "author", "updated"))

_MOST_STATEMENTS = 3
# A blank line or an item of a list ends a sentence too.
_RUN_OF_LINES = re.compile(r"\S(?:.|\n(?![\s*+-]))*")


def answer(question: Question, reply: Reply) -> None:
    names = question.sure_names
    asked = ASKED & question.meanings()
    if not asked or len(names) != 1 or question.unexplained(question.in_names):
        return
    if any(cue.meanings.isdisjoint((*ASKED, FILLER, KIND, "pages")) for cue in question.cues):
        return
    entity = names[0].entities[0]
    pages = _own_pages(reply, entity)
    if "owner" in asked:
        _owners(question, reply, entity, pages)
    if "owner" in asked and not reply.paragraphs and any(page.author for page, _ in pages):
        # An author is someone to ask, and is not passed off as the owner.
        reply.say(reply.phrase("no_owner", entity=reply.name(entity)))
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
        page = document_of(reply.tables, claim.doc_id)
        if page.subject == claim.subject:
            found.setdefault(page.doc_id, (page, claim))
    return sorted(found.values(), key=lambda pair: (pair[0].is_retired, pair[0].language != reply.language))


def _cite_field(reply: Reply, page: Document, claim: Claim, field: str) -> str:
    """The line of the front matter or, in a format that keeps it out of the text, the page's first claim."""
    line = re.search(rf"^{re.escape(field)}:.*", page.text, re.MULTILINE)
    return reply.cite_span(claim.section_id, *line.span()) if line else reply.cite([claim])


def _owners(question: Question, reply: Reply, entity: Entity, pages: list[tuple[Document, Claim]]) -> None:
    for page, claim in pages:
        for field in question.wording.words["ownership"]["fields"]:
            if stated := page.front_matter.get(field):
                value = ", ".join(map(str, stated)) if isinstance(stated, list) else str(stated)
                sentence = reply.phrase("owner", entity=reply.name(entity), value=literal(value))
                reply.say(f"{sentence} {_cite_field(reply, page, claim, field)}")
    tables, own = reply.tables, [page.doc_id for page, _ in pages]
    chunks = [chunk for doc_id in own for chunk in tables.where(Chunk, doc_id=doc_id)]
    mentioning = (tables.get(Chunk, row.chunk_id) for row in tables.where(Mention, entity_id=entity.entity_id))
    chunks += [chunk for chunk in mentioning if chunk.doc_id not in own]
    statements = [
        (chunk, *found)
        for chunk in chunks
        if chunk.modality in ("text", "table")
        for found in _statements(question, entity, chunk, chunk.doc_id in own)
    ]
    statements.sort(key=lambda found: document_of(tables, found[0].doc_id).is_retired)
    for chunk, start, end, shown in statements[:_MOST_STATEMENTS]:
        reply.quote(shown, reply.cite_span(chunk.section_id, start, end))


def _statements(question: Question, entity: Entity, chunk: Chunk, is_own: bool) -> Iterator[tuple[int, int, str]]:
    """The span and Markdown of each sentence or table row that says who owns the entity."""
    words, text = question.wording.words["ownership"], document_of(question.tables, chunk.doc_id).text
    labels, pronouns = ("|".join(map(re.escape, words[name])) for name in ("labels", "pronouns"))

    def is_labelled(part: str) -> bool:
        return is_own and bool(re.match(rf"\W*(?:{labels})\W*[:：|]", part, re.IGNORECASE))

    if chunk.modality == "table":
        top = text[chunk.header_start : chunk.header_end] if chunk.header_start is not None else ""
        header = (top or text[chunk.char_start : chunk.char_end]).strip().split("\n")[:2]
        has_column = bool(header) and re.search(rf"\|\W*(?:{labels})\W*\|", f"|{header[0]}|", re.IGNORECASE)
        for row in re.compile(r".+").finditer(text, chunk.char_start, chunk.char_end):
            if row[0] not in header and (is_labelled(row[0]) or (has_column and spells_entity(row[0], entity))):
                yield *row.span(), "\n".join([*header, row[0]])
        return
    runs = _RUN_OF_LINES.finditer(text, chunk.char_start, chunk.char_end)
    for start, end in (span for run in runs for span in sentences(text, *run.span())):
        said = one_line(text[start:end])
        is_about = spells_entity(said, entity) or (
            is_own and re.match(rf"(?:{pronouns})(?![a-z])", said, re.IGNORECASE)
        )
        if is_labelled(said) or (is_about and any(spells(said, phrase) for phrase in words["phrases"])):
            yield start, end, said

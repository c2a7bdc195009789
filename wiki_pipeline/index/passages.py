"""What is indexed: chunks, the definitions of entities, and summaries."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.index.embedding import Embedder
from wiki_pipeline.index.terms import terms
from wiki_pipeline.records import Kind, ParsedDocument
from wiki_pipeline.store.steps import step
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section
from wiki_pipeline.store.tables.ledger import IndexedKey
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tableset import Tables, grouped

# A command says something to an embedding model. A listing costs much and says little.
_LONGEST_EMBEDDED_CODE = 200
_BASE64 = r"(?<![\w+/])(?=[a-z\d+/]*+[A-Z])(?=[A-Z\d+/]*+[a-z])[A-Za-z\d+/]{60,}"
_NOISE = re.compile(_BASE64 + r"|(?<=\])\([^()\s]*\)|^#{1,6} .*|^ *(?:```|~~~).*|[-=:| ]{4,}|<br ?/?>|[*`|\[\]]", re.M)


class Indexing(NamedTuple):
    """What the entries depend on besides the tables."""

    model: Embedder | None


class IndexEntry(Struct, frozen=True, gc=False):
    """One row of the index. It holds no offset and no path, so it outlasts edits elsewhere and renames."""

    kind: str  # chunk, entity or summary
    item_id: str  # the chunk (for an entity, the one that defines it), or a key of `summaries`
    doc_id: str  # "" for a summary, which may rest on many
    text: str
    headings: tuple[str, ...] = ()
    #: Searched by word only: it may come from the file's name, and a rename must embed nothing.
    title: str = ""
    embeddable: bool = True

    @property
    def key(self) -> str:
        return fingerprint(self)

    def terms(self) -> list[str]:
        """Its title and headings count as if the text said them once more."""
        if self.kind == "entity":
            return []  # its words are those of its chunk
        above = dict.fromkeys((self.title, *self.headings))
        return terms("\n".join((*above, _NOISE.sub(" ", self.text))))

    def embedded_text(self, model: Embedder) -> str | None:
        return _embedded_text(model, self.headings, self.text) if self.embeddable else None


def passages(tables: Tables, model: Embedder | None) -> Iterator[IndexEntry]:
    for document in tables.rows(Document):
        yield from of_a_document(tables, document, model)
    yield from of_summaries(tables, model)


def of_a_document(tables: Tables, document: Document, model: Embedder | None) -> Iterator[IndexEntry]:
    doc_id, is_embeddable = document.doc_id, _is_embeddable(document, model)
    sections, chunks = tables.where(Section, doc_id=doc_id), tables.where(Chunk, doc_id=doc_id)
    headings = {section.section_id: _headings(document.front_matter, section.heading_path) for section in sections}
    for chunk in chunks:
        text = document.text[chunk.char_start : chunk.char_end]
        if chunk.header_start is not None:
            text = f"{document.text[chunk.header_start : chunk.header_end]}\n{text}"
        worthwhile = is_embeddable and _is_worth_embedding(chunk.modality, text)
        yield IndexEntry("chunk", chunk.chunk_id, doc_id, text, headings[chunk.section_id], document.title, worthwhile)
    claims = tables.where(Claim, doc_id=doc_id) if is_embeddable else ()
    for claim in {claim.subject: claim for claim in reversed(claims) if claim.kind == Kind.DEFINITION}.values():
        if holder := _holding([chunk for chunk in chunks if chunk.section_id == claim.section_id], claim):
            yield IndexEntry("entity", holder.chunk_id, doc_id, claim.value)


def of_summaries(tables: Tables, model: Embedder | None) -> Iterator[IndexEntry]:
    for summary_id, sentences in tables.memo(summaries).items():
        text = " ".join(row.sentence for row in sentences)
        allowed = all(_is_embeddable(tables.get(Document, one), model) for row in sentences for one in row.doc_ids)
        yield IndexEntry("summary", summary_id, "", text, embeddable=allowed)


def _is_embeddable(document: Document, model: Embedder | None) -> bool:
    return bool(model and document.kind == "prose" and model.may_read(document.visibility == "confidential"))


@step((Document, "doc_id"), IndexedKey)
def document_keys(tables: Tables, doc_id: str) -> list[IndexedKey]:
    entries = of_a_document(tables, tables.get(Document, doc_id), tables.setting(Indexing).model)
    return [IndexedKey(key, doc_id) for key in dict.fromkeys(entry.key for entry in entries)]


@step(None, IndexedKey)
def summary_keys(tables: Tables, _: str) -> list[IndexedKey]:
    return [IndexedKey(entry.key, "") for entry in of_summaries(tables, tables.setting(Indexing).model)]


def with_keys(tables: Tables, keys: Sequence[IndexedKey], model: Embedder | None) -> Iterator[IndexEntry]:
    for doc_id, rows in grouped(keys, "doc_id").items():
        entries = of_a_document(tables, tables.get(Document, doc_id), model) if doc_id else of_summaries(tables, model)
        by_key = {entry.key: entry for entry in entries}
        yield from (by_key[row.entry_key] for row in rows)


def chunk_holding(tables: Tables, claim: Claim) -> Chunk | None:
    return _holding(tables.where(Chunk, section_id=claim.section_id), claim)


def _holding(chunks: Sequence[Chunk], claim: Claim) -> Chunk | None:
    place = bisect_right(chunks, claim.char_start, key=lambda chunk: chunk.char_end)
    return chunks[place] if place < len(chunks) else None


def summaries(tables: Tables) -> dict[str, list[Summary]]:
    """Sentences grouped so that a reader may read all of a group or none of it."""
    groups = defaultdict(list)
    for row in tables.rows(Summary):
        groups[fingerprint(row.target_id, row.language, sorted(row.doc_ids))].append(row)
    return dict(groups)


def texts_to_embed(document: ParsedDocument, model: Embedder) -> Iterator[str]:
    """What `passages` will want embedded for this document's chunks."""
    for section in document.sections if document.kind == "prose" else ():
        headings = _headings(document.front_matter, section.heading_path)
        for chunk in section.chunks:
            text = document.text[chunk.char_start : chunk.char_end]
            if chunk.header:
                text = f"{document.text[chunk.header[0] : chunk.header[1]]}\n{text}"
            if _is_worth_embedding(chunk.modality, text) and (wanted := _embedded_text(model, headings, text)):
                yield wanted


def _headings(front_matter: Mapping[str, Any], heading_path: tuple[str, ...]) -> tuple[str, ...]:
    title = front_matter.get("title")
    return (title, *heading_path) if isinstance(title, str) and title not in heading_path else heading_path


def _is_worth_embedding(modality: str, text: str) -> bool:
    return modality != "code" or len(text) <= _LONGEST_EMBEDDED_CODE


def _embedded_text(model: Embedder, headings: Sequence[str], text: str) -> str | None:
    body = " ".join(_NOISE.sub(" ", text).split())
    whole = ": ".join((*headings, body))
    return whole if body and model.understands(whole) else None

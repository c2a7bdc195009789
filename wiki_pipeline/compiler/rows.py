"""Turns one document's parse and extraction into rows, with ids that last while the content does."""

from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any

from wiki_pipeline.compiler.extraction import Extraction
from wiki_pipeline.extract import sentences
from wiki_pipeline.extract.model.findings import Findings
from wiki_pipeline.hashing import make_id
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Section, Sentence
from wiki_pipeline.store.tables.models import DoubtfulRelation, RejectedClaim


class _Ids:
    """Ids from content. Equal content gets an id for each time that it occurs."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def next(self, prefix: str, *content: object) -> str:
        first = make_id(prefix, *content)
        self._seen[first] += 1
        return first if self._seen[first] == 1 else make_id(prefix, first, self._seen[first])


def content_rows(doc_id: str, subject: str, document: ParsedDocument, extraction: Extraction) -> dict[type, list[Any]]:
    ids, text = _Ids(), document.text
    rows: dict[type, list[Any]] = defaultdict(list)
    section_ids = [ids.next("sec", doc_id, section.heading_path) for section in document.sections]
    for section_id, section, found in zip(section_ids, document.sections, extraction.sections, strict=True):
        parent_id = None if section.parent is None else section_ids[section.parent]
        offset = section.char_start
        rows[Section].append(
            Section(section_id, doc_id, parent_id, section.heading_path, offset, section.char_end, section.page)
        )
        for chunk in section.chunks:
            header_start, header_end = chunk.header or (None, None)
            rows[Chunk].append(
                Chunk(
                    chunk_id=ids.next("chk", section_id, text[chunk.char_start : chunk.char_end]),
                    section_id=section_id,
                    doc_id=doc_id,
                    modality=chunk.modality,
                    char_start=chunk.char_start,
                    char_end=chunk.char_end,
                    code_language=chunk.code_language,
                    page=chunk.page,
                    header_start=header_start,
                    header_end=header_end,
                    ocr_confidence=chunk.ocr_confidence,
                )
            )
        if document.kind == "prose":
            rows[Sentence] += [
                Sentence(doc_id, section_id, place, offset + start, offset + end, words)
                for place, start, end, words in sentences.of_section(text[offset : section.char_end])
            ]
        for said in sorted(found.all_statements(), key=lambda statement: statement.char_start):
            start, end = offset + said.char_start, offset + said.char_end
            quote = text[start:end]
            rows[Claim].append(
                Claim(
                    claim_id=ids.next("clm", section_id, said.kind, said.value, said.qualifiers, quote),
                    entity_id="",
                    subject=said.subject or subject,
                    kind=said.kind,
                    value=said.value,
                    doc_id=doc_id,
                    section_id=section_id,
                    char_start=start,
                    char_end=end,
                    quote=quote,
                    qualifiers=said.qualifiers,
                    extractor=said.extractor,
                    confidence=said.confidence,
                )
            )
        if found.by_models:
            _add_unaccepted(rows, ids, rows[Section][-1], text, found.by_models)
    return rows


def _add_unaccepted(rows: dict[type, list[Any]], ids: _Ids, section: Section, text: str, found: Findings) -> None:
    for doubt in found.doubts:
        start, end = section.char_start + doubt.char_start, section.char_start + doubt.char_end
        relation = (doubt.subject, doubt.qualifiers["predicate"], doubt.value)
        doubt_id = ids.next("dbt", section.section_id, relation, text[start:end])
        place = (section.doc_id, section.section_id)
        rows[DoubtfulRelation].append(
            DoubtfulRelation(doubt_id, *place, *relation, start, end, text[start:end], doubt.extractor)
        )
    for rejection in found.rejections:
        item = rejection.item
        rows[RejectedClaim].append(
            RejectedClaim(
                rejection_id=ids.next("rej", section.section_id, item),
                doc_id=section.doc_id,
                kind=item.kind,
                subject=item.subject,
                value=item.value,
                quote=item.quote,
                reason=rejection.reason,
                extractor=rejection.extractor,
                qualifiers=item.qualifiers,
            )
        )


def tags_of(front_matter: dict[str, Any]) -> tuple[str, ...]:
    tags = next((value for key, value in front_matter.items() if key.lower() == "tags"), None) or ()
    listed = tags if isinstance(tags, list) else str(tags or "").split(",")
    return tuple(dict.fromkeys(str(tag).strip() for tag in listed if str(tag).strip()))


def stated_time(document: ParsedDocument) -> datetime | None:
    if not document.modified_at:
        return None
    time = datetime.fromisoformat(document.modified_at)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)

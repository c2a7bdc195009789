"""The lines of a source that people flag and mark: sentences, table rows and blocks of code."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.entities.translations import page_and_marker
from wiki_pipeline.link.review.places import in_its_place
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section, Sentence
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

WRONG, OUTDATED = "wrong", "outdated"
#: The mark of a translation's sentence that holds a marked one and more.
PARTLY = "partly_overruled"
#: Claims whose value is their text, and so takes a corrected sentence.
_REWORDED = (Kind.DEFINITION, Kind.STATEMENT, Kind.WARNING, Kind.DEPRECATION)
_ROW = re.compile(r"\S.*\S|\S")
_UNDER_A_HEADER = re.compile(r"[|:\s-]+")
_CLAUSE_END = re.compile(r"[,;，；]")
#: What a translator leaves as it is: code, addresses and numbers.
_UNTRANSLATED = re.compile(r"`[^`]+`|https?://[!-~]*\w|[\w.-]*[@#][\w.-]*\w|\d+(?:[.:]\d+)*", re.ASCII)


class Line(Struct, frozen=True):
    doc_id: str
    section_id: str
    char_start: int
    char_end: int
    quote: str


def lines_between(tables: Tables, document: Document, start: int, end: int) -> list[Line]:
    """Those that touch this span, in reading order."""
    sentences = [row for row in tables.where(Sentence, doc_id=document.doc_id) if row.place not in ("heading", "cell")]
    spans = {(row.char_start, row.char_end, row.section_id) for row in sentences}
    for chunk in tables.where(Chunk, doc_id=document.doc_id):
        if chunk.char_start < end and start < chunk.char_end:
            spans |= {(*span, chunk.section_id) for span in _spans(document.text, chunk, sentences)}
    return [
        Line(document.doc_id, section_id, first, last, document.text[first:last])
        for first, last, section_id in sorted(spans)
        if first < end and start < last
    ]


def _spans(text: str, chunk: Chunk, sentences: Sequence[Sentence]) -> list[tuple[int, int]]:
    if chunk.modality == "table":
        rows = list(_ROW.finditer(text, chunk.char_start, chunk.char_end))
        has_header = len(rows) > 1 and _UNDER_A_HEADER.fullmatch(rows[1][0])
        return [row.span() for row in rows[2 if has_header else 0 :]]
    is_whole = chunk.modality == "code" and not any(overlap(chunk, sentence) for sentence in sentences)
    return [(chunk.char_start, chunk.char_end)] if is_whole else []


def plain(line: Line) -> str:
    return " ".join((markup.plain(line.quote) or line.quote).split())


def as_shown(tables: Tables, line: Line) -> str:
    """Its words as a page has them, which may be a reviewer's."""
    marks = (row for row in tables.where(WithdrawnClaim, doc_id=line.doc_id) if mark_of(row) == WRONG)
    return next((row.qualifiers.get("instead") for row in marks if overlap(row, line)), None) or plain(line)


def is_sentence(tables: Tables, line: Line | Claim) -> bool:
    return any(row.place != "cell" and overlap(row, line) for row in tables.where(Sentence, doc_id=line.doc_id))


def in_translations(tables: Tables, doc_id: str, vocabulary: Vocabulary) -> list[Document]:
    """The same page in other languages, for the same readers: what was decided of one may be a secret."""
    own = tables.get(Document, doc_id)
    page, _ = page_and_marker(own, vocabulary)
    editions = [
        (marker, row)
        for row in tables.rows(Document)
        for of, marker in [page_and_marker(row, vocabulary)]
        if of == page
    ]
    others = (row for _, row in editions if row.doc_id != doc_id) if len(dict(editions)) > 1 else ()
    return [row for row in others if (row.visibility, row.principals) == (own.visibility, own.principals)]


def translated(tables: Tables, line: Line, vocabulary: Vocabulary) -> Iterator[Line]:
    """In each translation, the only line with the same code, addresses and numbers. A doubt gives none.

    Where two sections agree in those from line to line, the line's place is enough.
    """
    literals, own = _literals(line), tables.where(Section, doc_id=line.doc_id)
    section = tables.get(Section, line.section_id)
    beside = _lines_of(tables, section)
    for document in in_translations(tables, line.doc_id, vocabulary):
        if len(sections := tables.where(Section, doc_id=document.doc_id)) == len(own):
            near = _lines_of(tables, sections[own.index(section)])
        else:  # one bare number could be anything, anywhere else in the page
            near = lines_between(tables, document, 0, len(document.text)) if len(literals) > 1 else []
        if line in beside and any(map(_literals, near)) and _shape(tables, near) == _shape(tables, beside):
            yield near[beside.index(line)]
        elif len(alike := [other for other in near if literals and _literals(other) == literals]) == 1:
            yield from alike


def _literals(line: Line) -> set[str]:
    return set(_UNTRANSLATED.findall(line.quote))


def _lines_of(tables: Tables, section: Section) -> list[Line]:
    return lines_between(tables, tables.get(Document, section.doc_id), section.char_start, section.char_end)


def _shape(tables: Tables, lines: Sequence[Line]) -> list[tuple[set[str], int]]:
    return [(_literals(line), _sentences_around(tables, line)) for line in lines]


def says_more(tables: Tables, translation: Line, line: Line) -> bool:
    """Whether the translator may have joined the line with its neighbours: more clauses, in fewer sentences."""
    has_more_clauses = len(_CLAUSE_END.findall(translation.quote)) > len(_CLAUSE_END.findall(line.quote))
    return has_more_clauses and 0 < _sentences_around(tables, translation) < _sentences_around(tables, line)


def _sentences_around(tables: Tables, line: Line) -> int:
    """How many its paragraph has."""
    text = tables.get(Document, line.doc_id).text
    start, end = text.rfind("\n\n", 0, line.char_start), f"{text}\n\n".find("\n\n", line.char_end)
    sentences = (row for row in tables.where(Sentence, doc_id=line.doc_id) if row.place not in ("heading", "cell"))
    return sum(start < row.char_start < end for row in sentences)


def cite_line(tables: Tables, line: Line) -> dict[str, Any]:
    """How a decision or a flag names a line. It has the fields of a cited claim."""
    document, section = tables.get(Document, line.doc_id), tables.get(Section, line.section_id)
    places = _places(tables, document, line.quote, section.heading_path)
    return {
        "subject": document.subject,
        "kind": Kind.PASSAGE,
        "value": line.quote,
        "source": document.source,
        "path": document.path,
        "quote": line.quote,
        "headings": list(section.heading_path),
        "repeat": sum(place.char_start < line.char_start for place in places),
    }


def cited_line(tables: Tables, cited: dict[str, Any]) -> Line | None:
    """Where it is now: under the same headings of any document, or anywhere in its own if it is there once."""
    at_path = in_its_place(tables, cited)
    quote, repeat = cited["quote"], cited.get("repeat", 0)
    for document in at_path or (row for row in tables.rows(Document) if quote in row.text):
        if places := _places(tables, document, quote, tuple(cited.get("headings", ()))):
            return places[repeat] if repeat < len(places) else None
        if at_path and len(places := _places(tables, document, quote, None)) == 1:
            return places[0]
    return None


def _places(tables: Tables, document: Document, quote: str, headings: tuple[str, ...] | None) -> list[Line]:
    # "Wait 3" is not in "Wait 30", nor in "Wait 3.5".
    words = re.compile(rf"(?<![A-Za-z0-9]){re.escape(quote)}(?!(?<=[A-Za-z0-9])[.,]?[A-Za-z0-9])")
    return [
        Line(document.doc_id, section.section_id, *found.span(), quote)
        for section in tables.where(Section, doc_id=document.doc_id)
        if headings in (None, section.heading_path)
        for found in words.finditer(document.text, section.char_start, section.char_end)
    ]


def marked(tables: Tables, cited: dict[str, Any]) -> WithdrawnClaim | None:
    """The row that stands for a marked line, whether or not any claim was made of it."""
    if (line := cited_line(tables, cited)) is None:
        return None
    return WithdrawnClaim(
        claim_id=make_id("c", line.section_id, line.quote, cited.get("repeat", 0)),
        entity_id="",
        subject=tables.get(Document, line.doc_id).subject,
        kind=Kind.PASSAGE,
        value=line.quote,
        doc_id=line.doc_id,
        section_id=line.section_id,
        char_start=line.char_start,
        char_end=line.char_end,
        quote=line.quote,
        qualifiers={name: cited[name] for name in ("mark", "instead") if cited.get(name)},
        extractor="decision",
    )


def mark_of(claim: Claim) -> str | None:
    """`WRONG`, `OUTDATED` or `PARTLY`, if this withdrawn claim stands for a line."""
    return claim.qualifiers.get("mark") if claim.extractor == "decision" else None


def left_of(claim: Claim, line: Claim) -> Claim | None:
    """What a marked line leaves of a claim. A step and a longer passage stay, and are shown with the mark."""
    if not overlap(claim, line) or claim.kind == Kind.STEP:
        return claim
    if mark_of(line) == PARTLY:
        return None if claim.gathered else claim
    if claim.kind == Kind.PASSAGE:
        return None if claim.quote in line.quote else claim
    instead = line.qualifiers.get("instead", "")
    if instead and claim.kind in _REWORDED and (reworded := _reworded(claim, line.quote, instead)):
        return reworded
    if claim.kind == Kind.DEFINITION and claim.char_start < line.char_start:
        return _before(claim, line)
    if claim.kind in (Kind.ALIAS, Kind.CATEGORY) and claim.value.casefold() in instead.casefold():
        return claim
    return claim if claim.kind == Kind.ALIAS and mark_of(line) == OUTDATED else None


def pattern_of(quote: str) -> str:
    """Finds its words whatever margin their later lines have, as in a list or a block quote."""
    return r"[\s>]+".join(re.escape(word) for word in quote.split() if word != ">")


def _reworded(claim: Claim, quote: str, instead: str) -> Claim | None:
    """With the reviewer's sentence in place of the quote."""
    value = re.sub(pattern_of(quote), lambda _: instead, claim.value, count=1)
    return None if value == claim.value or value in claim.quote else replace(claim, value=value, extractor="decision")


def _before(claim: Claim, line: Claim) -> Claim | None:
    """A definition's first sentence holds without those that follow it."""
    quote = claim.quote[: line.char_start - claim.char_start].rstrip()
    value = claim.value.partition(line.quote)[0].rstrip()
    if claim.is_reworded and line.quote not in claim.value:
        return claim
    if not value or value not in quote:
        return None
    return replace(claim, value=value, quote=quote, char_end=claim.char_start + len(quote), extractor="decision")

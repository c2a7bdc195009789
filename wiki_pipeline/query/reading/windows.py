"""What the reader scores at once: a few whole sentences, a row under its header, or code after its lead-in."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wiki_pipeline.query.reading.pieces import Piece, around
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section
from wiki_pipeline.store.tableset import Tables

#: In words. A window takes in a further paragraph only while it is short.
_SHORT, _LONGEST = 30, 75
_CHARACTERS_OF_CODE = 240


class Window(NamedTuple):
    document: Document
    section: Section
    #: Those of the section. The window is `pieces[first:stop]`.
    pieces: Sequence[Piece]
    first: int
    stop: int

    @property
    def own(self) -> Sequence[Piece]:
        return self.pieces[self.first : self.stop]

    @property
    def span(self) -> tuple[int, int]:
        return self.own[0].start, self.own[-1].end

    @property
    def words(self) -> int:
        return min(sum(piece.words for piece in self.own), _LONGEST)

    @property
    def place(self) -> str:
        return " > ".join(dict.fromkeys([self.document.title, *self.section.heading_path[-2:]]))

    @property
    def lead_in(self) -> Piece | None:
        """The sentence that introduces the list, table or code that it begins in."""
        piece = self.own[0]
        if piece.kind == "sentence" and not piece.lists:
            return None
        start = piece.lists[-1][0] if piece.kind == "sentence" else piece.block[0]
        before = next((other for other in reversed(self.pieces[: self.first]) if other.end <= start), None)
        return before if before and before.kind == "sentence" else None

    @property
    def context(self) -> str:
        """What its source needs above it to be understood."""
        return "\n".join(filter(None, [self.place, self.lead_in and self.lead_in.text, " | ".join(self.own[0].header)]))

    @property
    def source(self) -> str:
        return self.document.text[slice(*self.span)]

    @property
    def body(self) -> str:
        return " ".join(piece.text[:_CHARACTERS_OF_CODE] if piece.kind == "code" else piece.text for piece in self.own)

    @property
    def text(self) -> str:
        """As the reader is given it."""
        return f"{self.place}: {self.lead_in.text + ' ' if self.lead_in else ''}{self.body}"

    def each_piece(self) -> list["Window"]:
        return [self._replace(first=at, stop=at + 1) for at in range(self.first, self.stop)]


def section_of(tables: Tables, row: Chunk | Claim) -> Section:
    """By way of its document, since a look-up first lists a column's values and documents are far fewer."""
    return next(one for one in tables.where(Section, doc_id=row.doc_id) if one.section_id == row.section_id)


def windows(tables: Tables, chunk: Chunk) -> Iterator[Window]:
    document, section = tables.get(Document, chunk.doc_id), section_of(tables, chunk)
    pieces = around(document.text, section, chunk)
    inside = [at for at, piece in enumerate(pieces) if chunk.char_start < piece.end <= chunk.char_end]
    first, words = None, 0
    for at in inside:
        if first is not None and _begins_another(pieces[at - 1], pieces[at], words):
            yield Window(document, section, pieces, first, at)
            first, words = None, 0
        first, words = at if first is None else first, words + pieces[at].words
    if first is not None:
        yield Window(document, section, pieces, first, inside[-1] + 1)


def _begins_another(last: Piece, piece: Piece, words: int) -> bool:
    if "row" in (last.kind, piece.kind) or words + piece.words > _LONGEST:
        return True
    is_same_run = last.block == piece.block or last.leads_on or (piece.lists and last.lists[:1] == piece.lists[:1])
    return words >= _SHORT and not is_same_run

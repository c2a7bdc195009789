"""A section as the smallest things that can be quoted: sentences, table rows and code blocks."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.extract.words import sentences, trimmed
from wiki_pipeline.markup import Block, Cell
from wiki_pipeline.store.tables.corpus import Chunk, Section
from wiki_pipeline.text.scripts import UNSPACED

Span = tuple[int, int]

#: Of a longer section, only the chunk is parsed.
_LONGEST_SECTION = 20_000
_WIDEST_PADDING = 2000
#: Text that has lost its punctuation is cut after this many words.
_RUN_OF_WORDS = re.compile(r"\S{1,200}(?:\s+\S{1,200}){0,69}")
# Two Chinese characters are about one word.
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]+")


class Piece(NamedTuple):
    """Its spans count from the start of the document."""

    kind: Literal["sentence", "row", "code"]
    start: int
    end: int
    #: Its words, without markup. Each cell of a row follows its column's name.
    text: str
    #: The paragraph, table or code block that it is in.
    block: Span
    #: The lists that it is in, outermost first, and its item in each.
    lists: tuple[Span, ...] = ()
    items: tuple[Span, ...] = ()
    #: Of a row, as inline Markdown.
    header: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()

    @property
    def words(self) -> int:
        return count_words(self.text)

    @property
    def leads_on(self) -> bool:
        """Whether it announces what follows it."""
        return self.kind == "sentence" and self.text.endswith((":", "："))


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


def around(text: str, section: Section, chunk: Chunk) -> Sequence[Piece]:
    """The pieces of a chunk and of the rest of its section, in reading order."""
    if section.char_end - section.char_start <= _LONGEST_SECTION:
        return _pieces(text[section.char_start : section.char_end], section.char_start)
    header = "" if chunk.header_start is None else text[chunk.header_start : chunk.header_end] + "\n"
    return _pieces(header + text[chunk.char_start : chunk.char_end], chunk.char_start - len(header))


def pieces_of(text: str, offset: int) -> tuple[Piece, ...]:
    """Of the Markdown that stands at `offset` in its document."""
    return tuple(piece for piece in _walk(text, offset, markup.blocks(text), ()) if piece.text)


_pieces = lru_cache(maxsize=1024)(pieces_of)


def _walk(text: str, offset: int, blocks: Sequence[Block], above: tuple[Block, ...]) -> Iterator[Piece]:
    def span(block: Block) -> Span:
        return offset + block.start, offset + block.end

    lists, items = (tuple(span(block) for block in above if block.kind == kind) for kind in ("list", "item"))
    for block in blocks:
        if block.children:
            yield from _walk(text, offset, block.children, (*above, block))
        elif block.kind == "code":
            yield Piece(
                "code",
                offset + block.start,
                offset + block.end,
                " ".join(block.text.split()),
                span(block),
                lists,
                items,
            )
        elif block.kind == "table":
            header = tuple(cell.text for cell in block.header)
            for row in block.rows or [block.header]:
                start, end = _row_span(text, row)
                said, cells = _row_text(block.header if block.rows else (), row), tuple(cell.text for cell in row)
                yield Piece("row", offset + start, offset + end, said, span(block), lists, items, header, cells)
        elif block.kind == "paragraph":
            for start, end in _sentences(text, block):
                said = markup.inline(re.sub(r"\n[ \t>]+", " ", text[start:end]))
                yield Piece("sentence", offset + start, offset + end, said, span(block), lists, items)


def _sentences(text: str, paragraph: Block) -> Iterator[Span]:
    spans: list[Span] = []
    for start, end in sentences(text, paragraph.start, paragraph.end):
        is_in_brackets = spans and text.count("(", *spans[-1]) > text.count(")", *spans[-1]) and ")" in text[start:end]
        spans.append((spans.pop()[0] if is_in_brackets else start, end))
    for start, end in spans:
        yield from (trimmed(text, *run.span()) for run in _RUN_OF_WORDS.finditer(text, start, end))


def _row_span(text: str, row: Sequence[Cell]) -> Span:
    """With its outer pipes, if it has them."""
    start, end = min(cell.start for cell in row), max(cell.end for cell in row)
    line = text.rfind("\n", 0, start) + 1
    if text[line:start].strip(" \t>") == "|":
        return text.index("|", line), end + len(text[end : end + _WIDEST_PADDING].partition("\n")[0].rstrip())
    return start, end


def _row_text(header: Sequence[Cell], row: Sequence[Cell]) -> str:
    names = [markup.inline(cell.text) for cell in header] or [""] * len(row)
    values = (markup.inline(cell.text) for cell in row)
    return "; ".join(f"{name}: {value}".removeprefix(": ") for name, value in zip(names, values, strict=True) if value)

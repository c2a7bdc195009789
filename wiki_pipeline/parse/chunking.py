"""Cuts a section's blocks into the spans that are searched."""

import re
from collections.abc import Iterator

from wiki_pipeline.markup import Block, walk
from wiki_pipeline.records import ParsedChunk

#: Neighbouring paragraphs are packed up to this many characters, about what an embedding model reads.
PACKED = 1200
#: A longer paragraph is cut at sentences, and a longer list at items.
LONGEST_TEXT = 2400
#: A longer table is cut by rows, into pieces of about LONGEST_TEXT.
LONGEST_TABLE = 16_000

_APART = ("table", "code", "image")
_BREAKS = (re.compile(r"[.!?]\s+|[。！？]\s*"), re.compile(r"\n\s*"), re.compile(r"\s+"))
_BETWEEN_NEIGHBOURS = re.compile(r"[\s>]*+(?:(?:[-*+]|\d++[.)])\s++)*+")


def chunks(text: str, blocks: list[Block]) -> list[ParsedChunk]:
    packed: list[ParsedChunk] = []
    for piece in _pieces(text, blocks):
        last = packed[-1] if packed else None
        if (
            last
            and last.modality == piece.modality == "text"
            and piece.char_end - last.char_start <= PACKED
            and _BETWEEN_NEIGHBOURS.fullmatch(text, last.char_end, piece.char_start)
        ):
            packed[-1] = ParsedChunk(last.char_start, piece.char_end)
        else:
            packed.append(piece)
    return packed


def _pieces(text: str, blocks: list[Block]) -> Iterator[ParsedChunk]:
    for block in blocks:
        if block.kind == "table":
            yield from _table(text, block)
        elif block.kind in _APART:
            yield ParsedChunk(block.start, block.end, block.kind, code_language=block.language)
        elif block.kind == "tab":
            yield from _label(text, block)
        elif block.children and not _stays_whole(text, block):
            inner = list(_pieces(text, block.children))
            opens_with_text = inner and inner[0].char_start == block.children[0].start and inner[0].modality == "text"
            if opens_with_text and block.kind != "list":  # the item's number or the box's label goes with it
                inner[0] = ParsedChunk(block.start, inner[0].char_end)
            yield from inner
        elif block.kind != "front_matter" and (block.children or block.text):
            yield from _sentences(text, block.start, block.end)


def _stays_whole(text: str, block: Block) -> bool:
    return (
        block.end - block.start <= LONGEST_TEXT
        and all(inner.kind not in _APART for inner in walk(block.children))
        and text.find("<!--", block.start, block.end) < 0
    )


def _label(text: str, tab: Block) -> Iterator[ParsedChunk]:
    """A tab's label without the tag around it."""
    start = text.rfind(tab.label, tab.start, tab.end)
    if tab.label and start >= 0:
        yield ParsedChunk(start, start + len(tab.label))


def _sentences(text: str, start: int, end: int) -> Iterator[ParsedChunk]:
    while end - start > LONGEST_TEXT:
        found = (pattern.search(text, start + PACKED * 3 // 4, start + PACKED * 3 // 2) for pattern in _BREAKS)
        cut = next((match.end() for match in found if match), start + PACKED)
        if words := text[start:cut].rstrip():
            yield ParsedChunk(start, start + len(words))
        start = cut
    yield ParsedChunk(start, end)


def _table(text: str, table: Block) -> Iterator[ParsedChunk]:
    start, header = table.start, None
    if table.end - table.start > LONGEST_TABLE:
        opener = "<tr" if text[table.start] == "<" else "\n"
        after = table.header[-1].end
        heading = None
        for row in table.rows:
            cut = text.rfind(opener, after, max(cell.start for cell in row) + 1)
            after = max(after, *(cell.end for cell in row))
            if cut < 0:
                continue
            if heading is None:
                heading = (table.start, cut)
            elif after - start > LONGEST_TEXT:
                yield ParsedChunk(start, cut, "table", header=header)
                start, header = cut + (opener == "\n"), heading
    yield ParsedChunk(start, table.end, "table", header=header)

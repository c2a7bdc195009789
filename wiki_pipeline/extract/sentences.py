"""A section's running text as sentences in plain words, which linking reads once it knows the corpus."""

import re
from collections.abc import Iterable, Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.words import after_decoration, sentences
from wiki_pipeline.markup import Block
from wiki_pipeline.markup.inlines import CODE_SPAN

#: A longer run of text without a full stop is data.
LONGEST = 1200
_CODE = re.compile(CODE_SPAN)
# No text holds this, so it carries the marks of code through `markup.inline`.
_TICK = "\ufdd0"
_LETTER = re.compile(r"[^\W\d_]")


def of_section(text: str) -> Iterator[tuple[str, int, int, str]]:
    """The place, span and words of each. Code keeps its backticks, and all other markup goes."""
    for place, start, end in _runs(markup.blocks(text), "paragraph"):
        for first, last in [(start, end)] if place == "heading" else sentences(text, start, end):
            if last - first > LONGEST:
                continue
            written = re.sub(r"\n[ \t>]*", " ", text[first:last])
            words = markup.inline(_CODE.sub(rf"{_TICK}\g<0>{_TICK}", written)).replace(_TICK, "`")
            words = words.strip("# ") if place == "heading" else words
            if _LETTER.search(words := words[after_decoration(words) :]):
                yield place, first, last, words


def _runs(blocks: Iterable[Block], place: str) -> Iterator[tuple[str, int, int]]:
    for block in blocks:
        if block.kind in ("paragraph", "heading"):
            yield place if block.kind == "paragraph" else "heading", block.start, block.end
        elif block.kind == "table":
            yield from (("cell", cell.start, cell.end) for row in block.rows for cell in row if cell.text)
        elif block.kind == "item":
            yield from _runs(block.children, "step" if block.ordered or place == "step" else "item")
        else:
            yield from _runs(block.children, place)

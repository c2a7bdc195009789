"""Warnings and deprecations."""

from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_ANY_LABEL = r"@{statements.warnings.labels}|@{statements.deprecations.labels}|@{statements.warnings.notes}"
# "**Warning** text", "**Warning:** text", "Warning: text" and "⚠️ text".
_LABELLED = (
    r"(?:(?:⚠️?|:warning:)\s*)?"
    rf"(?:(?:\*\*|__)(?P<bold>{_ANY_LABEL})(?:/\w+)?[:：!！.]?(?:\*\*|__)[:：]?|(?P<plain>{_ANY_LABEL})[:：!！])[\s>]*"
    rf"|【(?P<boxed>{_ANY_LABEL})】\s*"
    r"|(?P<sign>⚠️?)\s*"
)
_PROHIBITION = r"(?:^|[.!:;,]\s+)@{statements.warnings.prohibitions}|@{statements.warnings.strong_prohibitions}"


def find(reading: Reading) -> Iterator[Statement]:
    if reading.body and reading.lexicon.lists("statements.warnings.headings", reading.title):
        span = reading.body[0].start, reading.body[-1].end
        yield reading.claim(Kind.WARNING, reading.text[slice(*span)], span, {"label": reading.title}, covers=True)
    else:
        yield from _within(reading, reading.body)


def _within(reading: Reading, blocks: list[Block]) -> Iterator[Statement]:
    for position, block in enumerate(blocks):
        if marked := _marked(reading, block, blocks[position + 1 : position + 2]):
            yield marked
        elif block.kind == "paragraph":
            for span in _deprecating(reading, block):
                yield reading.claim(Kind.DEPRECATION, reading.text[slice(*span)], span, confidence=WORDED)
        else:
            yield from _within(reading, block.children)


def _marked(reading: Reading, block: Block, following: list[Block]) -> Statement | None:
    """The claim of a box, quote or paragraph whose label makes it a warning or a deprecation."""
    lexicon, end = reading.lexicon, block.end
    first = block.children[0] if block.children else block
    if block.kind == "admonition":
        labels = [block.label, block.text]
        words = reading.text[first.start : block.children[-1].end] if block.children else block.text
    elif first.kind == "paragraph" and block.kind in ("paragraph", "quote"):
        found = lexicon.regex(_LABELLED).match(reading.text, first.start, block.end)
        if not found:
            return None
        labels = [found["bold"] or found["plain"] or found["boxed"] or "warning"]
        # A label on a line of its own, or a sentence that ends in a colon, goes on in the next block.
        if following and (found.end() == end or reading.text[end - 1] in ":："):
            end = following[0].end
        words = reading.text[found.end() : end].strip()
    else:
        return None
    paragraphs = [inner for inner in markup.walk([block]) if inner.kind == "paragraph"]
    is_warning = any(lexicon.lists("statements.warnings.labels", label) for label in labels) or (
        lexicon.lists("statements.warnings.notes", labels[0])
        and lexicon.regex(_PROHIBITION).search(markup.inline(words[:600]))
    )
    if any(lexicon.lists("statements.deprecations.labels", label) for label in labels) or (
        is_warning and any(any(_deprecating(reading, paragraph)) for paragraph in paragraphs)
    ):
        return reading.claim(Kind.DEPRECATION, words, (block.start, end), covers=True)
    if is_warning:
        label = next((label for label in labels if lexicon.lists("statements.warnings.labels", label)), labels[0])
        return reading.claim(Kind.WARNING, words, (block.start, end), {"label": label.lower()}, covers=True)
    return None


def _deprecating(reading: Reading, paragraph: Block) -> Iterator[Span]:
    """The sentences that say that something is deprecated."""
    phrase = reading.lexicon.regex("@{statements.deprecations.phrases}")
    if not phrase.search(reading.text, paragraph.start, paragraph.end):
        return
    for start, end in reading.sentences(paragraph):
        found = phrase.search(reading.text, start, end)
        if found and not reading.lexicon.occurs("statements.deprecations.denials", reading.text[start : found.start()]):
            yield start, end

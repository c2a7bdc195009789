"""Passages: the content that no typed claim stands in for, so that a page loses nothing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from msgspec.structs import replace

from wiki_pipeline.extract.check import COVERS
from wiki_pipeline.extract.rules.reading import Reading, Span
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_APART = ("code", "table", "image")


class _Spans:
    """Spans in order, none of which overlap."""

    def __init__(self, spans: list[Span]) -> None:
        self._starts, self._ends = [start for start, _ in spans], [end for _, end in spans]

    def hold(self, start: int, end: int) -> bool:
        at = bisect_right(self._starts, start) - 1
        return at >= 0 and self._ends[at] >= end

    def touch(self, start: int, end: int) -> bool:
        at = bisect_left(self._starts, end) - 1
        return at >= 0 and self._ends[at] > start


def complete(reading: Reading, claims: list[Statement]) -> list[Statement]:
    """The claims and the passages between them. Each piece of content is in one passage or covering claim."""
    outermost: list[Span] = []
    kinds: dict[Span, str] = {}
    for claim in sorted(claims, key=lambda claim: (claim.char_start, -claim.char_end)):
        if COVERS in claim.qualifiers and (not outermost or claim.char_start >= outermost[-1][1]):
            outermost.append((claim.char_start, claim.char_end))
            kinds[outermost[-1]] = claim.kind
    passages = list(_passages(reading, _Spans(outermost)))
    kept = _Spans([(passage.char_start, passage.char_end) for passage in passages])
    for position, claim in enumerate(claims):
        span = claim.char_start, claim.char_end
        if COVERS in claim.qualifiers and (kinds.get(span) != claim.kind or kept.touch(*span)):
            others = {field: words for field, words in claim.qualifiers.items() if field != COVERS}
            claims[position] = replace(claim, qualifiers=others)
    return sorted(passages + claims, key=lambda claim: (claim.char_start, -claim.char_end))


def _passages(reading: Reading, covered: _Spans) -> Iterator[Statement]:
    groups: list[list[Block]] = []
    for block in _uncovered(reading, reading.body, covered):
        last = groups[-1][-1] if groups else None
        if last and last.kind not in _APART and block.kind not in _APART and not covered.touch(last.end, block.start):
            groups[-1].append(block)
        else:
            groups.append([block])
    for group in groups:
        first = group[0]
        modality = first.kind if first.kind in _APART else "text"
        qualifiers = {"modality": modality, "code_language": first.language or ""}
        yield reading.claim(Kind.PASSAGE, reading.title, (_indented(reading, first), group[-1].end), qualifiers)


def _uncovered(reading: Reading, blocks: list[Block], covered: _Spans) -> Iterator[Block]:
    for block in blocks:
        if covered.hold(block.start, block.end):
            continue
        if block.kind == "table" and block.rows and all(covered.hold(*reading.row_span(row)) for row in block.rows):
            continue
        if block.kind in ("list", "item") and covered.touch(block.start, block.end):
            yield from _uncovered(reading, block.children, covered)
        else:
            yield block


def _indented(reading: Reading, block: Block) -> int:
    """Where a block starts, with the indentation that makes it code."""
    if block.kind != "code":
        return block.start
    line = reading.text.rfind("\n", 0, block.start) + 1
    return block.start if reading.text[line : block.start].strip() else line

"""A source's text without what reviewers rejected, and with what they corrected."""

import re

from msgspec.structs import replace

from wiki_pipeline.link.review.lines import WRONG, mark_of, pattern_of
from wiki_pipeline.markup import Block, walk
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.inputs.outline import PlacedSection
from wiki_pipeline.render.inputs.paths import NAMING_KINDS
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.vocabulary.kinds import BUILT_IN

#: Their values are prose, which a correction rewords.
_WORDED = frozenset(name for name, kind in BUILT_IN.items() if kind.value == "prose")


def as_reviewed(placed: PlacedSection, block: Block, labels: Labels) -> Block | None:
    """The block as reviewers left it, or None if they left nothing of it."""
    offset = placed.section.char_start
    for line in _lines_in(placed, block):
        if not (left := _with_line(placed, block, line, labels)):
            return None
        block = left
    for claim in placed.source.withdrawn:
        start, end = claim.char_start - offset, claim.char_end - offset
        if claim.kind in NAMING_KINDS or end <= block.start or block.end <= start:
            continue
        if mark_of(claim) or any(overlap(claim, line) for line in placed.source.withdrawn if mark_of(line)):
            continue
        standing = [other for other in placed.claims if _rests_on(other, claim)]
        correction = next((c for c in standing if c.extractor == "decision" and c.kind == claim.kind), None)
        is_in_a_table = claim.kind == Kind.PARAMETER and (correction or block.kind == "table")
        if correction and claim.kind in _WORDED and correction.value != claim.value:
            block = _reworded(block, claim.value, f"{correction.value} ({labels('corrected')})")
        elif is_in_a_table or (claim.kind == Kind.DISPUTED and (standing or _is_a_step(placed, claim))):
            block = _marked(block, claim, start, end, labels("overruled"))
        elif standing or claim.kind == Kind.GUIDE or (claim.gathered and _is_a_step(placed, claim)):
            continue
        elif start <= block.start and block.end <= end:
            return None
        elif block.kind == "table":
            block = replace(block, rows=tuple(row for row in block.rows if not start <= row[0].start < end))
        else:
            block = _reworded(block, claim.quote, "")
    return block


def with_marked_rows(placed: PlacedSection, block: Block, labels: Labels) -> Block:
    """For a table of parameters, which leaves out the rejected ones itself."""
    offset = placed.section.char_start
    for line in _lines_in(placed, block) if block.kind == "table" else ():
        block = _marked(block, line, line.char_start - offset, line.char_end - offset, labels(mark_of(line) or ""))
    return block


def with_mark(text: str, line: Claim, labels: Labels) -> str:
    """Markdown in which a marked sentence is corrected, struck out or labelled."""
    mark, words = mark_of(line) or "", " ".join(word for word in line.quote.split() if word != ">")
    instead = literal(line.qualifiers.get("instead", ""))
    if mark != WRONG:
        shown = f"{words} ({labels('colon').join(filter(None, [labels(mark), instead]))})"
    else:
        shown = f"{instead} ({labels('corrected')})" if instead else f"~~{words}~~ ({labels(mark)})"
    return text if shown in text else _replaced(text, line.quote, shown)


def _lines_in(placed: PlacedSection, block: Block) -> list[Claim]:
    """The marked lines of a block that holds no others."""
    start, end = placed.section.char_start + block.start, placed.section.char_start + block.end
    touching = (row for row in placed.source.withdrawn if row.char_start < end and start < row.char_end)
    return [row for row in touching if mark_of(row) and not block.children]


def _with_line(placed: PlacedSection, block: Block, line: Claim, labels: Labels) -> Block | None:
    """A wrong line goes, unless a procedure would then lack a step. Any other stays, and says so."""
    start, end = line.char_start - placed.section.char_start, line.char_end - placed.section.char_start
    note = labels(mark_of(line) or "")
    stays = mark_of(line) != WRONG or _is_a_step(placed, line)
    if block.kind == "code":
        return replace(block, label=f"{block.label} ({note})".strip()) if stays else None
    if block.kind == "table" and not stays:
        return replace(block, rows=tuple(row for row in block.rows if not start <= row[0].start < end))
    if block.kind == "paragraph" and (stays or "instead" in line.qualifiers):
        left = replace(block, text=with_mark(block.text, line, labels))
    else:
        left = _marked(block, line, start, end, note) if stays else _reworded(block, line.quote, "")
    # The page's reader of Markdown may have changed the line's words.
    return replace(block, text=f"{block.text} ({labels('partly_overruled')})") if left == block else left


def _is_a_step(placed: PlacedSection, claim: Claim) -> bool:
    start = claim.char_start - placed.section.char_start
    is_numbered = any(block.ordered and block.start <= start < block.end for block in walk(placed.blocks))
    return is_numbered or any(other.kind == Kind.STEP and overlap(other, claim) for other in placed.claims)


def _rests_on(standing: Claim, withdrawn: Claim) -> bool:
    """Whether the same words state something else too, which nobody rejected."""
    if standing.kind in NAMING_KINDS or (standing.kind == Kind.PASSAGE and withdrawn.kind != Kind.PASSAGE):
        return False
    return standing.char_start == withdrawn.char_start and (
        standing.char_end == withdrawn.char_end or standing.value == withdrawn.quote
    )


def _marked(block: Block, claim: Claim, start: int, end: int, note: str) -> Block:
    """The claim's row or sentence stays, with a note."""
    if block.kind != "table":
        return _reworded(block, claim.quote, f"{' '.join(claim.quote.split())} ({note})")
    rows = (
        (*row[:-1], replace(row[-1], text=f"{row[-1].text} ({note})")) if start <= row[0].start < end else row
        for row in block.rows
    )
    return replace(block, rows=tuple(rows))


def _reworded(block: Block, old: str, new: str) -> Block:
    return replace(block, text=_replaced(block.text, old, new)) if block.kind == "paragraph" else block


def _replaced(text: str, old: str, new: str) -> str:
    return re.sub(pattern_of(old) + ("" if new else r"\s*"), lambda _: new, text, count=1)

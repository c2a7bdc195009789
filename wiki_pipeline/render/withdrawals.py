"""A source's text without what reviewers rejected, and with what they corrected."""

import re

from msgspec.structs import replace

from wiki_pipeline.kinds import BUILT_IN
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind
from wiki_pipeline.render.catalogue import NAMING_KINDS
from wiki_pipeline.render.labels import Labels
from wiki_pipeline.render.outline import Stretch
from wiki_pipeline.store.tables.corpus import Claim

#: Their values are prose, which a correction rewords.
_WORDED = frozenset(name for name, kind in BUILT_IN.items() if kind.value == "prose")


def as_reviewed(stretch: Stretch, block: Block, labels: Labels) -> Block | None:
    """The block as reviewers left it, or None if they left nothing of it."""
    offset = stretch.section.char_start
    for claim in stretch.source.withdrawn:
        start, end = claim.char_start - offset, claim.char_end - offset
        if claim.kind in NAMING_KINDS or end <= block.start or block.end <= start:
            continue
        standing = [other for other in stretch.claims if _rests_on(other, claim)]
        correction = next((c for c in standing if c.extractor == "decision" and c.kind == claim.kind), None)
        if correction and claim.kind in _WORDED and correction.value != claim.value:
            block = _reworded(block, claim.value, f"{correction.value} ({labels('corrected')})")
        elif claim.kind == Kind.PARAMETER and (correction or block.kind == "table"):
            block = _marked(block, claim, start, end, labels("overruled"))
        elif standing:
            continue
        elif start <= block.start and block.end <= end:
            return None
        elif block.kind == "table":
            block = replace(block, rows=tuple(row for row in block.rows if not start <= row[0].start < end))
        else:
            block = _reworded(block, claim.quote, "")
    return block


def _rests_on(standing: Claim, withdrawn: Claim) -> bool:
    """Whether the same words state something else too, which nobody rejected."""
    if standing.kind in NAMING_KINDS or (standing.kind == Kind.PASSAGE and withdrawn.kind != Kind.PASSAGE):
        return False
    return standing.char_start == withdrawn.char_start and (
        standing.char_end == withdrawn.char_end or standing.value == withdrawn.quote
    )


def _marked(block: Block, claim: Claim, start: int, end: int, note: str) -> Block:
    """The parameter's own table has the right value. Its row or sentence elsewhere stays, with a note."""
    if block.kind != "table":
        return _reworded(block, claim.quote, f"{' '.join(claim.quote.split())} ({note})")
    rows = (
        (*row[:-1], replace(row[-1], text=f"{row[-1].text} ({note})")) if start <= row[0].start < end else row
        for row in block.rows
    )
    return replace(block, rows=tuple(rows))


def _reworded(block: Block, old: str, new: str) -> Block:
    if block.kind != "paragraph":
        return block
    # A paragraph's text lacks the margin that its later lines have in a list or a quote.
    words = r"[\s>]+".join(re.escape(word) for word in old.split() if word != ">")
    return replace(block, text=re.sub(words + ("" if new else r"\s*"), lambda _: new, block.text, count=1))

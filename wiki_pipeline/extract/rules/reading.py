"""One section as every rule sees it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COVERS
from wiki_pipeline.extract.rules import subjects
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.names import same
from wiki_pipeline.extract.words import sentences
from wiki_pipeline.markup import Block, Cell
from wiki_pipeline.records import SectionText, Statement

Span = tuple[int, int]
#: The confidence of a claim that rests on wording or convention, not on structure.
WORDED = 0.8
#: A longer run of text without a full stop is data, and no rule reads it as a sentence.
_LONGEST_SENTENCE = 1200


class Reading:
    def __init__(self, section: SectionText, lexicon: Lexicon) -> None:
        self.section, self.text, self.lexicon = section, section.text, lexicon
        blocks = markup.blocks(section.text)
        self.front_matter = next((block for block in blocks[:1] if block.kind == "front_matter"), None)
        self.heading = next((block for block in blocks if block.kind == "heading" and block.text), None)
        #: The content, without front matter and heading.
        self.body = [block for block in blocks if block.kind not in ("front_matter", "heading")]
        #: The section's own heading, without markup.
        self.title = section.heading_path[-1] if section.heading_path else ""
        opening = next((self.source(block)[:400] for block in self.body[:1] if block.kind == "paragraph"), "")
        #: `subject` is "" for the document's own. `aspects` are the headings below the subject's.
        self.subject, self.aspects = subjects.of_section(section, opening, lexicon)
        #: What the subject is called: its name, then an alias that its title gives.
        self.names = subjects.names_in(self._naming_heading(), lexicon)
        self._lead_ins: dict[int, str] = {}

    def _naming_heading(self) -> str:
        if self.subject:
            return self.section.heading_path[-len(self.aspects) - 1]
        return self.section.title or ""

    def source(self, part: Block | Cell) -> str:
        return self.text[part.start : part.end]

    def is_subject(self, name: str) -> bool:
        return any(same(name, own, self.lexicon) for own in self.names)

    def subject_for(self, name: str) -> str:
        """The subject of a claim about what the text calls `name`."""
        return self.subject if self.is_subject(name) else " ".join(name.split())

    @cached_property
    def paragraphs(self) -> list[tuple[Block, list[Span]]]:
        """Every paragraph, however deep it lies, with its sentences."""
        return [(block, self.sentences(block)) for block in markup.walk(self.body) if block.kind == "paragraph"]

    def sentences(self, block: Block) -> list[Span]:
        spans = sentences(self.text, block.start, block.end)
        return [(start, end) for start, end in spans if end - start <= _LONGEST_SENTENCE]

    def sentences_between(self, start: int, end: int) -> Iterator[Span]:
        """The sentences that lie in a span."""
        first = bisect_right(self.paragraphs, start, key=lambda paragraph: paragraph[0].end)
        last = bisect_left(self.paragraphs, end, key=lambda paragraph: paragraph[0].start)
        for _, spans in self.paragraphs[first:last]:
            yield from spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))]

    @cached_property
    def runs(self) -> list[list[Block]]:
        """The body, and the content of each item, quote and box in it."""
        inner = (block.children for block in markup.walk(self.body) if block.children and block.kind != "list")
        return [self.body, *inner]

    def introduced(self, kind: str) -> Iterator[tuple[Block, str]]:
        """Every block of a kind, with the sentence that leads in to it."""
        for run in self.runs:
            for position, block in enumerate(run):
                if block.kind == kind:
                    yield block, self.lead_in(run, position)

    def lead_in(self, run: list[Block], position: int) -> str:
        before = run[position - 1] if position else None
        if not before or before.kind != "paragraph":
            return ""
        if before.start not in self._lead_ins:
            spans = self.sentences(before)
            self._lead_ins[before.start] = markup.inline(self.text[slice(*spans[-1])]) if spans else ""
        return self._lead_ins[before.start]

    def claim(
        self,
        kind: str,
        value: str,
        span: Span,
        qualifiers: dict[str, str] | None = None,
        *,
        subject: str | None = None,
        covers: bool = False,
        confidence: float = 1.0,
    ) -> Statement:
        given = {field: words for field, words in (qualifiers or {}).items() if words}
        if covers:
            given[COVERS] = "true"
        about = self.subject if subject is None else subject
        return Statement(kind, about, value, *span, qualifiers=given, confidence=confidence)

    def row_span(self, row: tuple[Cell, ...]) -> Span:
        """A table row, with the pipes at its ends."""
        start, end = min(cell.start for cell in row), max(cell.end for cell in row)
        before = self.text[max(0, start - 400) : start].rstrip(" \t")
        if before.endswith("|"):
            start = max(0, start - 400) + len(before) - 1
        closing = _ROW_END.match(self.text, end)
        return start, closing.end() if closing else end


_ROW_END = re.compile(r"[ \t]*\|")
_WRAPPED = re.compile(
    r"(?P<mark>\*\*|__|\*|``|`|\"|')(?P<inner>(?:(?!(?P=mark)).)+)(?P=mark)"
    r"|“(?P<quoted>[^“”]+)”"
    r"|<(?P<tag>code|pre|b|strong|em|tt|kbd)(?: [^<>]*)?>(?P<tagged>(?:(?!</(?P=tag)>).)+)</(?P=tag)>"
    r"|\[(?P<label>[^\[\]]+)\](?:\([^()]*\)|\[[^\[\]]*\])",
    re.S,
)


def bare(text: str) -> str:
    """The text without the markup and quotation marks that enclose all of it."""
    text = text.strip()
    while found := _WRAPPED.fullmatch(text):
        inner = found[found.lastgroup or 0].strip()
        if not inner:
            break
        text = inner
        if found["mark"] in ("`", "``") and text[0] not in "\"'":
            break
    return text

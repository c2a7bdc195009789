"""Claims from a section of an asset document that a person wrote. Every block yields at least one."""

import re
from collections.abc import Iterable, Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.words import any_of, sentences, trimmed
from wiki_pipeline.markup import Block
from wiki_pipeline.parse.warehouse.written import named
from wiki_pipeline.records import Kind, SectionText, Statement
from wiki_pipeline.vocabulary import Vocabulary

_LISTED_NAME = re.compile(r"[^,;，；、\n]+")
_CLAUSE = re.compile(r"[^;；]+")
_LABEL = re.compile(r".{1,40}?(?:[:：]\W*|\*\*)", re.DOTALL)


class WrittenSection:
    def __init__(self, section: SectionText, vocabulary: Vocabulary) -> None:
        words = vocabulary.load("warehouse")
        self.section = section
        self.avoid = re.compile(any_of(words["scenarios"]["avoid"]))
        self.use = re.compile(r"[\W\d]*" + any_of(words["sections"]["scenario"]))
        # The first heading is the asset's name, whatever words it has, unless it is a section's own.
        headings = list(section.heading_path)
        if headings and (len(headings) > 1 or section.text.lstrip().startswith("# ")):
            del headings[0]
        self.opening = not headings
        self.avoiding = bool(headings) and self._forbids(headings[-1])
        kinds = [kind for heading in headings if (kind := named(heading, words["sections"]))]
        self.kind = kinds[0] if kinds else "scenario" if self.avoiding else "note"

    def statements(self) -> list[Statement]:
        return [each for each in self._blocks(markup.blocks(self.section.text)) if each.value]

    def _forbids(self, label: str) -> bool:
        """True of "When not to use", but not of "When to use it and when not to"."""
        found = self.avoid.search(label)
        return bool(found and not self.use.match(label[: found.start()]))

    def _blocks(self, blocks: Iterable[Block]) -> Iterator[Statement]:
        for block in blocks:
            if block.children:
                outer = self.avoiding
                yield from self._blocks(block.children)
                if block.kind == "item" and len(block.children) > 1:
                    self.avoiding = outer
            elif block.kind == "paragraph":
                yield from self._paragraph(block)
            elif block.kind == "table":
                yield from self._table(block)
            elif block.kind == "code":
                kind = self.kind if self.kind in ("metric", "field", "note") else "sql_pattern"
                yield self._claim(kind, block.start, block.end, modality="code")

    def _paragraph(self, block: Block) -> Iterator[Statement]:
        text = self.section.text
        if self.opening:
            yield self._claim(Kind.DEFINITION, block.start, block.end)
        elif self.kind in ("asset_alias", "business_entity"):
            for name in _LISTED_NAME.finditer(text, block.start, block.end):
                yield self._claim(self.kind, *name.span())
        elif self.kind != "scenario":
            yield self._claim(self.kind, block.start, block.end)
        elif _LABEL.fullmatch(block.text) and (self._forbids(block.text) or self.use.match(block.text)):
            self.avoiding = self._forbids(block.text)
        else:
            yield from self._scenarios(block.start, block.end, self.avoiding)

    def _scenarios(self, start: int, end: int, avoiding: bool) -> Iterator[Statement]:
        """All that follows "don't use" in a paragraph belongs to it: it often names what to use instead."""
        text = self.section.text
        for sentence in sentences(text, start, end):
            for clause in _CLAUSE.finditer(text, *sentence):
                found = self.avoid.search(clause[0])
                if found and not avoiding and self.use.match(clause[0][: found.start()]):
                    yield self._claim("scenario", clause.start(), clause.start() + found.start())
                    yield self._claim("avoid", clause.start() + found.start(), end)
                    return
                if avoiding or found:
                    yield self._claim("avoid", clause.start(), end)
                    return
                yield self._claim("scenario", *clause.span())

    def _table(self, block: Block) -> Iterator[Statement]:
        for row in block.rows:
            cells = [(header, cell) for header, cell in zip(block.header, row, strict=True) if cell.text]
            if self.kind == "scenario":
                for header, cell in cells:
                    yield from self._scenarios(cell.start, cell.end, self.avoiding or self._forbids(header.text))
            elif cells:
                yield self._claim(self.kind, cells[0][1].start, cells[-1][1].end, modality="table")

    def _claim(self, kind: str, start: int, end: int, **qualifiers: str) -> Statement:
        start, end = trimmed(self.section.text, start, end)
        return Statement(kind, self.section.title or "", self.section.text[start:end], start, end, qualifiers)

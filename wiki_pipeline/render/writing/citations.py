"""Numbered citations: one for each section that a page takes from, narrowed to the lines that it took."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

from wiki_pipeline.link.inputs import Placed
from wiki_pipeline.render.inputs.standing import known_date, standing
from wiki_pipeline.render.model import Citation
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.render.writing.filenames import link_target
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tableset import Tables

# In other formats the text is a reader's Markdown, whose lines a person would not find in the file.
_LINED_SUFFIXES = (".md", ".mdx", ".markdown", ".txt", ".text")
_EXACT_MARK = re.compile(r"\[\^(\d+):(\d+)-(\d+)\]")


class Citations:
    """A mark is `[^3]`, or if `exact`, `[^3:120-180]`: the site leads each to its own words, which footnotes cannot."""

    def __init__(self, tables: Tables, labels: Labels, exact: bool = False) -> None:
        self._exact = exact
        self._tables = tables
        self._labels = labels
        self._by_section: dict[str, Citation] = {}
        self._numbered: list[tuple[Citation, Section, Document]] = []

    def span(self, section_id: str, start: int, end: int) -> str:
        """The mark that cites this part of a section."""
        citation = self._by_section.get(section_id)
        if citation is None:
            section = self._tables.get(Section, section_id)
            document = self._tables.memo(Tables.get, Document, section.doc_id)
            number = len(self._by_section) + 1
            citation = self._by_section[section_id] = Citation(
                number, document.doc_id, document.path, section.heading_path, start, end, document.url
            )
            self._numbered.append((citation, section, document))
        citation.char_start = min(citation.char_start, start)
        citation.char_end = max(citation.char_end, end)
        return self._mark(citation, start, end)

    def claims(self, claims: Iterable[Claim]) -> str:
        """One mark for each section, which leads to the first of its claims."""
        marks: dict[str, str] = {}
        for claim in claims:
            marks.setdefault(claim.section_id, self.span(claim.section_id, claim.char_start, claim.char_end))
            self._by_section[claim.section_id].corrected |= claim.extractor == "decision"
        return "".join(marks.values())

    def narrowed(self, marks: str, start: int, end: int) -> str:
        """With the first leading only to this part of its span."""
        first = _EXACT_MARK.match(marks)
        if not first or not int(first[2]) <= start < end <= int(first[3]):
            return marks
        return self._mark(self._numbered[int(first[1]) - 1][0], start, end) + marks[first.end() :]

    def _mark(self, citation: Citation, start: int, end: int) -> str:
        if not self._exact:
            return f"[^{citation.number}]"
        mark = f"[^{citation.number}:{start}-{end}]"
        citation.marks[mark] = start, end
        return mark

    def listed(self) -> list[Citation]:
        for citation, section, document in self._numbered:
            place = code(shown_path(self._tables, document))
            if document.url:
                place = f"[{place}]({link_target(document.url)})"
            details = [
                " › ".join([place, *(literal(heading) for heading in citation.heading_path)]),
                self._labels("page", page=section.page) if section.page else self._lines(document, citation),
                known_date(document),
                standing(document, self._labels),
                self._labels("corrected") if citation.corrected else "",
            ]
            citation.text = ", ".join(filter(None, details))
        return list(self._by_section.values())

    def _lines(self, document: Document, citation: Citation) -> str:
        first = line_at(document, citation.char_start)
        last = line_at(document, citation.char_end - 1)
        return self._labels("lines" if last != first else "line", first=first, last=last) if first else ""


def line_at(document: Document, offset: int) -> int | None:
    """The line of the file, from 1, if the document's text is the file's own."""
    if document.kind != "prose" or not document.path.lower().endswith(_LINED_SUFFIXES):
        return None
    return bisect_left(_line_ends(document.text), offset) + 1


def shown_path(tables: Tables, document: Document) -> str:
    return f"{document.source}/{document.path}" if has_several_sources(tables) else document.path


@value(None)
def has_several_sources(tables: Tables, _: str) -> bool:
    return len(tables.keys(Placed, "source")) > 1


@lru_cache(maxsize=64)
def _line_ends(text: str) -> list[int]:
    return [found.start() for found in re.finditer("\n", text)]

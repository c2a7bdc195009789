"""From lines of type to Markdown: headings from their size and weight, paragraphs from spacing, no running heads."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import Draft, link, list_marker
from wiki_pipeline.parse.readers.pdf.reading_order import CLAUSE, Line
from wiki_pipeline.text.scripts import WRAPS_ANYWHERE

Rows = list[list[str]]

_LONGEST_HEADING = 150
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page |第 ?)?#(?: ?页)?(?: ?(?:of|/) ?#)?[-– ]*", re.I)
_SECTION_NUMBER = re.compile(r"\d+((?:\.\d+)*)\.?\s")
_UNSPACED = re.compile(f"[{WRAPS_ANYWHERE}]")
UNMAPPED = re.compile(r"\(cid:\d+\)")


class Page(NamedTuple):
    lines: list[Line]
    pictures: Mapping[str, bytes] = {}
    confidence: float = 0  # of the OCR that read it, if any did


def write(pages: list[Page], *, headings: bool = True) -> Draft:
    return _Writer(pages, headings).write()


def text_of(lines: list[Line]) -> str:
    return "\n".join(line.text + "".join(map(" ".join, line.rows)) for line in lines)


def _linked(text: str, links: list[tuple[str, str]]) -> str:
    """Inline Markdown, with those of the links whose words it has. They are taken off the list."""
    parts = []
    for words, address in list(links):
        if found := re.search(rf"(?<![a-zA-Z]){' ?'.join(map(re.escape, words))}(?![a-zA-Z])", text):
            links.remove((words, address))
            if found[0] not in (address, address.removeprefix("mailto:"), address.rstrip("/")):
                parts += [markup.escape(text[: found.start()]), link(markup.escape(found[0]), address)]
                text = text[found.end() :]
    return "".join(parts) + markup.escape(text)


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drops page numbers, and keeps only the first of the lines that recur at a page's edge."""

    def key(line: Line) -> tuple[str, int] | None:
        return (re.sub(r"\d+", "#", line.text), round(line.top / 5)) if line.at_edge and not line.rows else None

    keyed = [[(key(line), line) for line in lines] for lines in pages]
    counts = Counter(found for lines in keyed for found, _ in lines)
    seen: set[Any] = set()
    kept: list[list[Line]] = []
    for lines in keyed:
        kept.append([])
        for found, line in lines:
            if not found or not (
                _PAGE_NUMBER.fullmatch(found[0]) or (found in seen and counts[found] > len(pages) / 3)
            ):
                kept[-1].append(line)
            seen.add(found)
    return kept


def _paragraphs(lines: list[Line]) -> list[list[Line]]:
    gaps = [below.top - above.bottom for above, below in pairwise(lines) if _runs_on(above, below)]
    usual = median(gaps) if gaps else 0
    groups: list[list[Line]] = []
    for line in lines:
        if groups and _continues(groups[-1], line, usual):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _runs_on(above: Line, below: Line) -> bool:
    """Whether the first word below would not have fitted on the line above."""
    first = below.words[0]
    needed = below.size if _UNSPACED.match(first.text) else first.right - first.left
    return above.right + needed + 2 * above.size > above.margin


def _continues(group: list[Line], line: Line, usual_gap: float) -> bool:
    above = group[-1]
    gap = line.top - above.bottom
    if above.rows or line.rows or above.monospaced != line.monospaced:
        return False
    if line.monospaced:
        return 0 <= gap + line.size < 4 * line.size
    if abs(above.size - line.size) > 0.5 or above.bold != line.bold or list_marker(line.text):
        return False
    follows_clause = CLAUSE.match(group[0].text) and abs(line.left - group[0].left) < 2
    if CLAUSE.match(line.text) and (follows_clause or not _runs_on(above, line)):
        return False
    is_unfinished = above.text[-1] not in ".!?:。！？：" and line.text[0].islower()
    if gap < -2 * line.size:  # the top of the next column
        return is_unfinished
    if gap > min(usual_gap, 1.2 * line.size) + 0.4 * line.size:
        return False
    is_indented = line.left - above.left > 0.8 * line.size and len(group) > 1
    is_title = line.size > 13 and not _SECTION_NUMBER.match(line.text)
    return is_unfinished or is_title or (_runs_on(above, line) and not is_indented)


class _Writer:
    def __init__(self, pages: list[Page], headings: bool) -> None:
        self.pages, self.headings = pages, headings
        self.groups = list(map(_paragraphs, _without_running_heads([page.lines for page in pages])))
        everything = "\n".join(text_of(page.lines) for page in pages)
        self.words = set(re.findall(r"[\w-]+", everything.lower()))
        broken = re.findall(r"(\w+)-\n(\w+)", everything.lower())
        self.hyphenates = sum(head + tail in self.words for head, tail in broken) > len(broken) / 5
        groups = [group for page in self.groups for group in page]
        sizes: Counter[float] = Counter()
        for line in (line for group in groups for line in group):
            sizes[line.size] += len(line.text) if not (line.rows or line.monospaced) else 0
        self.body_size = max(sizes, key=sizes.__getitem__, default=0)
        self.typewritten = not sizes.total()
        self.ranks = sorted({self._rank(group) for group in groups if self._is_heading(group)})

    def write(self) -> Draft:
        draft = Draft()
        table: Rows = []
        for number, (page, groups) in enumerate(zip(self.pages, self.groups, strict=True), 1):
            if page.confidence:  # its mark has to cover all of its text, and none of another page's
                draft.table(table)
                draft.page(number)
                with draft.read_by_ocr(page.confidence):
                    draft.table(self._add_page(draft, number, groups, []))
                table = []
            else:
                table = self._add_page(draft, number, groups, table)
            for name, data in page.pictures.items():
                draft.table(table)
                draft.page(number)
                draft.picture(name, data, f"Picture on page {number}")
                table = []
        draft.table(table)
        return draft

    def _add_page(self, draft: Draft, number: int, groups: list[list[Line]], table: Rows) -> Rows:
        """Takes and gives the table that is not written yet, since it may go on overleaf."""
        for position, group in enumerate(groups):
            links = [one for line in group for one in line.links]
            rows = [[_linked(self._unwrapped(cell.split("\n")), links) for cell in row] for row in group[0].rows]
            if table and rows and not position and len(rows[0]) == len(table[0]):
                table += rows[1:] if rows[0] == table[0] else rows
                continue
            draft.table(table)
            draft.page(number)
            table = rows
            if not rows:
                self._add(draft, group, links)
        return table

    def _add(self, draft: Draft, group: list[Line], links: list[tuple[str, str]]) -> None:
        first = group[0]
        text = _linked(self._unwrapped([line.text for line in group]), [] if self._is_heading(group) else links)
        if first.monospaced:
            left, width = min(line.left for line in group), 0.6 * first.size or 1
            code = "\n".join(" " * round((line.left - left) / width) + line.text for line in group)
            (draft.block if self.typewritten else draft.code)(UNMAPPED.sub("", code))
        elif self._is_heading(group):
            draft.heading(self.ranks.index(self._rank(group)) + 1, text)
        elif list_marker(text):
            draft.item(text, round(first.left / 9))
        else:
            draft.paragraph(text)

    def _is_heading(self, group: list[Line]) -> bool:
        first, text = group[0], " ".join(line.text for line in group)
        if not self.headings or first.rows or first.monospaced or len(group) > 3 or len(text) > _LONGEST_HEADING:
            return False
        if (
            not re.search(r"[^\W\d]{2}", text)
            or text[-1] in ".,;:。，；："
            or (list_marker(text) and not text[0].isdigit())
        ):
            return False
        return first.size > 1.12 * self.body_size or (
            first.bold and first.size >= self.body_size - 0.5 and len(text) < 90
        )

    def _rank(self, group: list[Line]) -> tuple[float, int]:
        numbered = _SECTION_NUMBER.match(group[0].text)
        return -group[0].size, numbered[1].count(".") if numbered else 0

    def _unwrapped(self, lines: list[str]) -> str:
        """One line. A hyphen at a line's end goes if the document's other words suggest so."""
        parts: list[str] = []
        for line in filter(None, (UNMAPPED.sub("", re.sub(r"^\(cid:\d+\) ", "• ", line)) for line in lines)):
            head, tail = re.search(r"(\w+)-$", parts[-1][-40:]) if parts else None, re.match(r"\w+", line)
            if head and tail:
                is_compound = f"{head[1]}-{tail[0]}".lower() in self.words or not line[0].islower()
                if not is_compound and (self.hyphenates or (head[1] + tail[0]).lower() in self.words):
                    parts[-1] = parts[-1][:-1]
            elif parts and not (_UNSPACED.match(parts[-1][-1]) and _UNSPACED.match(line)):
                parts.append(" ")
            parts.append(line)
        return "".join(parts)

"""AsciiDoc's blocks, as Markdown.

No library serves: `asciidoc` is GPL, `asciidoctrine` takes seconds for a page, and `all2md` and `pyasciidoc`
misread tables that have a line for each cell.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable
from itertools import takewhile
from textwrap import dedent

import yaml

from wiki_pipeline import markup
from wiki_pipeline.parse.readers.draft import table
from wiki_pipeline.parse.readers.numerals import numeral
from wiki_pipeline.parse.readers.plain.asciidoc_text import Attributes, inline, lines_shown
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

_BOXES = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_HEADING = re.compile(r"(={1,6}|#{1,6}) +(\S.*)")
_DELIMITER = re.compile(r"([-.=*_+])\1{3,}|--|[|,!]={3,}|```(\w*)")
_OPTIONS = re.compile(r"\[(?! )(.*)\]")
_TITLE = re.compile(r"\.([^\s.].*)")
_ITEM = re.compile(r"\s*+(?P<mark>\*{1,5}|-|\.{1,5}|\d+\.|[a-zA-Z]\.|<[\d.]+>) +(?P<text>.*)")
_TERM = re.compile(r"\s*+(?P<term>\S.{0,200}?)(?P<mark>:{2,4}|;;)(?: +|$)(?P<text>.*)")
_UNSEEN = re.compile(r"'{3,}|---|\*\*\*|<<<|toc::\[.*\]")
_CELL_OPTIONS = re.compile(r"(?:^|(?<=\s))(?:(\d{1,2})?(?:\.(\d{1,3}))?([+*]))?[<^>]?(?:\.[<^>])?[adehlms]?\Z")
_SERIES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_KEPT = ("visibility", "principals", "status", "tags", "author", "date", "description")
_SYNONYMS = {"revdate": "date", "lang": "language", "keywords": "tags"}


def read(data: bytes, limits: Limits) -> ParsedDocument:
    text, attributes = decode(data), Attributes()
    matter = re.match(r"---\n.*?\n---\n", text, re.S)  # as Jekyll and Hugo have it
    included: list[str] = []
    lines = deque(lines_shown(text[matter.end() if matter else 0 :], attributes, included))
    while lines and not lines[0]:
        lines.popleft()
    if lines and lines[0].startswith("= "):
        _take_byline(lines, attributes)
    body = _Blocks(lines).markdown()
    stated = {key.removeprefix("page-"): value for key, value in attributes.items()}
    fields = {_SYNONYMS.get(key, key): value for key, value in stated.items() if key in (*_KEPT, *_SYNONYMS)}
    written = (matter[0][4:-4] if matter else "") + (yaml.safe_dump(fields, allow_unicode=True) if fields else "")
    notices = (f"what it includes is not part of it: {', '.join(included[:5])}",) if included else ()
    return from_markdown((f"---\n{written}---\n\n" if written else "") + body + "\n", notices=notices)


def _take_byline(lines: deque[str], attributes: Attributes) -> None:
    """The author's line and the revision's, right under the title."""
    if len(lines) > 1 and re.fullmatch(r"(?:[^\W\d][\w.'-]*+ ?){1,4}+(?:<[^<>]+>)?(?:;.*)?", lines[1]):
        if lines[1].endswith("."):
            return
        attributes.setdefault("author", re.sub(r" *<[^<>]*>", "", lines[1]))
        del lines[1]
        if len(lines) > 1 and re.match(r"v?\d", lines[1]):
            if date := re.search(r"\d{4}-\d\d-\d\d", lines[1]):
                attributes.setdefault("date", date[0])
            del lines[1]


class _Blocks:
    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = deque(lines)

    def markdown(self) -> str:
        blocks = []
        while self._lines:
            blocks.append(self._block(()))
        return "\n\n".join(filter(None, blocks))

    def _block(self, open_lists: tuple[str, ...]) -> str:
        lines, options, title = self._lines, "", ""
        while lines and (not lines[0] or _OPTIONS.fullmatch(lines[0]) or _TITLE.fullmatch(lines[0])):
            if (line := lines.popleft()).startswith("."):
                title = f"**{inline(line[1:])}**\n\n"
            elif line and not line.startswith(("[[", "[#")):
                options = ",".join(filter(None, [options, line[1:-1]]))
        if not lines:
            return title.strip()
        style, _, rest = options.partition(",")
        style, language = re.split(r"[#.%]", style)[0], re.match(r" *([\w+#-]*) *(?:,|$)", rest)
        body = self._content(style, language[1] if language else "", options, open_lists)
        if style in _BOXES:
            return markup.prefixed(f"[!{style}]\n{title}{body}", "> ", "> ")
        return "" if style == "comment" else title + body

    def _content(self, style: str, language: str, options: str, open_lists: tuple[str, ...]) -> str:
        lines = self._lines
        if _mark(lines[0]) and style not in ("source", "literal", "listing"):
            return self._list(open_lists, options)
        line = lines.popleft()
        if heading := _HEADING.fullmatch(line):
            return f"{'#' * len(heading[1])} {inline(heading[2].rstrip('= '))}"
        if not (delimiter := _DELIMITER.fullmatch(line)):
            text = self._paragraph(line, in_list=bool(open_lists))
            if line[0].isspace() or style in ("source", "literal", "listing"):
                return markup.fence(dedent(text), language)
            label, _, words = text.partition(": ")
            if label in _BOXES:
                return markup.prefixed(f"[!{label}]\n{markup.as_paragraph(inline(words))}", "> ", "> ")
            return "" if _UNSEEN.fullmatch(text) else markup.as_paragraph(inline(text))
        closing = "```" if line.startswith("```") else line
        inside = list(takewhile(closing.__ne__, (lines.popleft() for _ in range(len(lines)))))
        if line[0] in "|,!":
            return _table(inside, line[0], options)
        if line[0] == "+":
            return "\n".join(inside)
        if line[0] in ".`" or line.startswith("----") or style == "source":
            return markup.fence("\n".join(inside), delimiter[2] or language)
        body = _Blocks(inside).markdown()
        return markup.prefixed(body, "> ", "> ") if line[0] == "_" and body else body

    def _paragraph(self, first: str, *, in_list: bool) -> str:
        taken, lines = [first], self._lines
        while lines and lines[0] and not (_DELIMITER.fullmatch(lines[0]) or _OPTIONS.fullmatch(lines[0])):
            if in_list and (lines[0] == "+" or _mark(lines[0])):
                break
            taken.append(lines.popleft())
        return "\n".join(taken)

    def _list(self, open_lists: tuple[str, ...], options: str = "") -> str:
        """An item with another mark than those of the open lists starts a list within the last item."""
        lines, mark, items = self._lines, _mark(self._lines[0]), list[str]()
        start, open_lists = re.search(r'start="?(\d{1,6})', options), (*open_lists, mark)
        series = _SERIES.get(options.partition(",")[0], mark[0] * (mark[0] in "aA"))
        while lines and _mark(lines[0]) == mark:
            item = _ITEM.fullmatch(lines[0]) or _TERM.fullmatch(lines[0])
            assert item
            lines.popleft()
            terms = [item["term"]] if item.re is _TERM else []
            while not item["text"] and lines and (not lines[0] or (terms and _mark(lines[0]) == mark)):
                if synonym := _TERM.fullmatch(lines.popleft()):  # terms without a text share the next one's
                    item, terms = synonym, [*terms, synonym["term"]]
            text = markup.as_paragraph(inline(self._paragraph(item["text"], in_list=True)))
            number = len(items) + (int(start[1]) if start else 1)
            marker = f"{number}. " if mark[0] in ".1<" and not series else "- "
            if terms:
                named = ", ".join(term if "`" in term else f"**{term}**" for term in map(inline, terms))
                text = f"{named}: {text}" if text else named
            elif series:
                text = f"{numeral(number, series)}. {text}"
            items.append(markup.prefixed("\n\n".join([text, *self._attached(open_lists)]), marker, " " * len(marker)))
        return "\n".join(items)

    def _attached(self, open_lists: tuple[str, ...]) -> Iterable[str]:
        lines = self._lines
        is_adjacent = True
        while lines:
            if lines[0] == "+":
                lines.popleft()
                yield self._block(open_lists)
            elif not lines[0]:
                lines.popleft()
                is_adjacent = False
            elif (
                is_adjacent
                and len(lines) > 1
                and _OPTIONS.fullmatch(lines[0])
                and _mark(lines[1]) not in ("", *open_lists)
            ):
                yield self._block(open_lists)
            elif _mark(lines[0]) not in ("", *open_lists):
                yield self._list(open_lists)
            else:
                return


def _mark(line: str) -> str:
    """What the items of one list have in common. Empty if the line begins no item."""
    item = _ITEM.fullmatch(line) or (not _HEADING.fullmatch(line) and _TERM.fullmatch(line))
    return re.sub(r"[\d]+|(?<=<)\.", "1", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", item["mark"]))) if item else ""


def _table(lines: list[str], separator: str, options: str) -> str:
    """Cells flow into rows as wide as `cols` says, or else as the first line is."""
    if separator == "," or re.search(r'format="?csv', options):
        return table([[inline(cell.strip()) for cell in row] for row in csv.reader(lines)])
    before, *texts = re.split(rf"(?<!\\){re.escape(separator)}", "\n".join(lines).strip())
    cells: list[tuple[str, int, int]] = []  # the text, and how many columns and rows it spans
    width, spec = 0, _CELL_OPTIONS.search(before)
    for at, text in enumerate(texts, 1):
        following = _CELL_OPTIONS.search(text, max(len(text) - 12, 1)) if at < len(texts) else None
        written = text[: following.start() if following else None].replace(f"\\{separator}", separator)
        count, rows, sign = (int(spec[1] or 1), int(spec[2] or 1), spec[3]) if spec else (1, 1, "")
        shown = _Blocks(written.strip().split("\n")).markdown() if "\n" in written.strip() else inline(written.strip())
        shown = re.sub(r"\n(?![-\d])|\n\n", " ", re.sub(r"```\w*\n(.*?)\n```", r"`\1`", shown, flags=re.S))
        cells += [(shown, 1, 1)] * count if sign == "*" else [(shown, count, rows)]
        width, spec = width or ("\n" in text and sum(cell[1] for cell in cells)), following
    if stated := re.search(r"""cols=(?:["']([^"']*)|([^,]*))""", options):
        parts = re.split("[,;]", stated[1] or stated[2] or "")
        counts = [re.match(r" *(\d{1,2})\*" if parts[1:] else r" *(\d{1,2})(?:\*|$)", part) for part in parts]
        width = sum(int(count[1]) if count else 1 for count in counts)
    width, grid, place = width or len(cells) or 1, dict[int, str](), 0
    for text, columns, rows in cells:
        while place in grid:
            place += 1
        grid |= {place + row * width + at: "" if at else text for row in range(rows) for at in range(columns)}
    starts = range(0, max(grid, default=-1) + 1, width)
    return table([[grid.get(start + at, "") for at in range(width)] for start in starts])

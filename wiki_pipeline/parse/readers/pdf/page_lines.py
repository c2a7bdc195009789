"""From the letters and rules of a PDF page to its lines, whichever way they run."""

import re
from collections import Counter
from collections.abc import Iterator
from copy import copy
from itertools import groupby, pairwise
from typing import Any

from pdfplumber.page import Page
from pdfplumber.utils import extract_words

from wiki_pipeline.parse.readers import symbols
from wiki_pipeline.parse.readers.pdf import lettering
from wiki_pipeline.parse.readers.pdf.forms import filled_in
from wiki_pipeline.parse.readers.pdf.lettering import Box, Letter
from wiki_pipeline.parse.readers.pdf.reading_order import Line, Word, in_order, in_rows, is_spread
from wiki_pipeline.parse.readers.pdf.right_to_left import has_right_to_left, is_right_to_left

_MARGIN = 0.1  # of a page's height, where running heads and page numbers lie
_MOST_BOXES = 200
_FIGURE = re.compile(r"[-−]?(?:[$€£¥]|[A-Z]{3})? ?\d[\d.,' ]*+(?:[$€£¥%]|[A-Z]{3})?")


def lines_of(page: Any) -> list[Line]:
    """Text that runs sideways is read from the page turned its way, after the upright text."""
    links = list(_links(page))  # before tables take their letters
    turns = [lettering.turn_of(letter) for letter in page.chars]
    counts = Counter(turn for turn in turns if turn is not None) or Counter([0])
    views = {turn: _turned(page, turn) for turn in sorted(counts)}
    # Every view lists the same letters in the same order.
    upright = [None if turn is None else views[turn].chars[at] for at, turn in enumerate(turns)]
    main, body_size = max(counts, key=counts.__getitem__), lettering.usual_size(filter(None, upright))
    is_mirrored = is_right_to_left("".join(letter["text"] for letter in page.chars))
    sides = []
    for turn, view in views.items():
        own = [letter for letter, its in zip(view.chars, turns, strict=True) if its == turn]
        for letter in own:
            if letter["text"] >= chr(symbols.PRIVATE):
                letter["text"] = symbols.as_shown(letter["text"], str(letter["fontname"]), private_only=True)
        values = filled_in(view, own) if turn == main else []
        if turn and turn != main:  # a stamp along the edge
            lettering.erase(letter for letter in own if letter["size"] > 1.5 * body_size and 4 * len(own) < len(turns))
        lettering.erase_watermarks(own, view.vertical_edges)
        lettering.erase_struck(own, view.lines + view.rects)
        lettering.write_raised(own)
        others = [
            letter | {"stands_for": twin, "turn": its}
            for letter, twin, its in zip(view.chars, upright, turns, strict=True)
            if twin and its != turn
        ]
        sides.append(_Side(view, own + values, others, is_mirrored))
    for side in sides:  # first, since a table takes its sideways headers with it
        side.take_tables()
    lines = [line for side in sides for line in side.lines()]
    for height, letters, address in links:
        for line in lines:
            if line.top <= height <= line.bottom and letters in "".join(f"{line.text}{line.rows}".split()):
                line.links.append((letters, address))
                break
    return lines


def _links(page: Any) -> Iterator[tuple[float, str, str]]:
    """For each line of each link, from the top: how far down it lies, its letters and its address."""
    try:
        annotations = sorted(page.hyperlinks, key=lambda found: (round(found["top"]), found["x0"]))
    except (ValueError, TypeError, KeyError, AttributeError):  # a faulty annotation is no reason to lose the text
        return
    for found in annotations:
        held = filter(Box(found["x0"], found["top"], found["x1"], found["bottom"]).holds, page.chars)
        for height, letters in groupby(held, lambda letter: (letter["top"] + letter["bottom"]) // 2):
            if words := "".join("".join(letter["text"] for letter in letters).split()).strip(".,;"):
                yield height, words, found["uri"]


def _turned(page: Any, turn: int) -> Any:
    if not turn:
        return page
    source = copy(page.page_obj)
    source.rotate = (page.rotation + turn) % 360
    source.attrs = source.attrs | {"Rotate": source.rotate}
    return Page(page.pdf, source, page.page_number)


class _Side:
    """The text of a page that runs one way. A right-to-left page is laid out in a mirror."""

    def __init__(self, page: Any, letters: list[Letter], others: list[Letter], is_mirrored: bool) -> None:
        self.page, self.others, self.is_mirrored = page, others, is_mirrored
        self.letters = [letter for letter in letters if letter["text"]]
        self.tables: list[Word] = []
        self.boxes = {Box(curve["x0"], curve["top"], curve["x1"], curve["bottom"]) for curve in page.curves}

    def take_tables(self) -> None:
        finder = self.page.debug_tablefinder({"explicit_vertical_lines": _open_sides(self.page)})
        self.boxes.update(map(Box._make, finder.cells))
        for table in finder.tables:
            box = Box(*table.bbox)
            own, others = (list(filter(box.holds, letters)) for letters in (self.letters, self.others))
            # The same table is found from each side, and belongs to the one from which most of its cells are read.
            if others and _cells_with(table, others) > _cells_with(table, own):
                continue
            rows = [row for ruled in table.rows for row in self._rows(ruled, own + others) if any(row)]
            columns = [column for column in zip(*rows, strict=True) if any(column)][:: -1 if self.is_mirrored else 1]
            filled = sum(bool(cell) for column in columns for cell in column)
            if len(rows) > 1 and len(columns) > 1 and filled > len(rows) * len(columns) / 4:
                self.tables.append(self._word("", box, rows=[list(row) for row in zip(*columns, strict=True)]))
                lettering.erase(letter.get("stands_for", letter) for letter in own + others)
            elif not _are_boxes([cell for row in rows for cell in row if cell]):
                self.boxes.difference_update(table.cells)

    def lines(self) -> list[Line]:
        words = self._words(self.letters) + self.tables
        for box in sorted(self.boxes, key=lambda box: (box.right - box.left, box))[-_MOST_BOXES:]:
            words = _with_box(words, self._word("", box))
        left, top, right, _ = self.page.bbox
        middle = (left + right) / (-2 if self.is_mirrored else 2)
        halves = [word for word in words if word.left < middle], [word for word in words if word.left >= middle]
        is_two_pages = self.page.width > 1.2 * self.page.height and is_spread(*halves)
        lines = [line for part in (halves if is_two_pages else [words]) for line in _opened(in_order(part))]
        for line in lines:
            height = self.page.height
            line.at_edge = line.bottom - top < _MARGIN * height or line.top - top > (1 - _MARGIN) * height
        return lines

    def _rows(self, row: Any, letters: list[Letter]) -> list[list[str]]:
        """The rows between two rules. Invoices rule only their columns, and each figure in those starts a row."""
        letters = list(filter(Box(*row.bbox).holds, letters))
        cells = [list(filter(Box(*cell).holds, letters)) if cell else [] for cell in row.cells]
        texts = list(map(self._cell, cells))
        stacks = [cell for cell, text in zip(cells, texts, strict=True) if _is_stack_of_figures(text)]
        tops = max(([line.top for line in in_rows(self._words(cell))] for cell in stacks), key=len, default=[])
        as_long = sum(text.count("\n") + 1 >= len(tops) for text in texts)
        if len(stacks) * len(tops) < 3 or as_long <= max(1, sum(map(bool, texts)) / 2):
            return [texts]
        bands = [Box(-1e9, top, 1e9, bottom) for top, bottom in pairwise([-1e9, *tops[1:], 1e9])]
        return [[self._cell(list(filter(band.holds, cell))) for cell in cells] for band in bands]

    def _cell(self, letters: list[Letter]) -> str:
        by_turn: dict[int | None, list[Letter]] = {}
        for letter in letters:
            by_turn.setdefault(letter.get("turn"), []).append(letter.get("stands_for", letter))
        return "\n".join(line.text for group in by_turn.values() for line in in_rows(self._words(group)))

    def _words(self, letters: list[Letter]) -> list[Word]:
        # Some programs fake bold type by printing each letter twice.
        once = {(letter["text"], round(letter["x0"]), round(letter["top"])): letter for letter in letters}
        printed: list[Letter] = []
        runs: list[Letter] = []
        for letter in once.values():
            if not (text := letter["text"]):
                continue
            if letter.get("is_value"):
                runs.append(letter | {"chars": [letter]})
            else:
                # A ligature's letters are named in reading order, and will be turned round with their line.
                printed.append(letter | {"text": text[::-1] if has_right_to_left(text) else text, "upright": True})
        runs += extract_words(printed, x_tolerance_ratio=0.13, return_chars=True, use_text_flow=True)
        words = []
        for run in runs:
            middle, box = run["chars"][len(run["chars"]) // 2], Box(run["x0"], run["top"], run["x1"], run["bottom"])
            words.append(self._word(run["text"], box, size=middle["size"], font=str(middle["fontname"])))
        return words

    def _word(self, text: str, box: Box, **fields: Any) -> Word:
        left, right = (-box.right, -box.left) if self.is_mirrored else (box.left, box.right)
        return Word(text, left, right, box.top, box.bottom, is_mirrored=self.is_mirrored, **fields)


def _is_stack_of_figures(text: str) -> bool:
    return "\n" in text and all(map(_FIGURE.fullmatch, text.split("\n")))


def _cells_with(table: Any, letters: list[Letter]) -> int:
    return sum(any(map(Box(*cell).holds, letters)) for cell in table.cells)


def _are_boxes(cells: list[str]) -> bool:
    """False for the shaded header or the columns of a table that has no other rules."""
    lengths = {cell.count("\n") + 1 for cell in cells}
    return len(cells) <= 3 and len(lengths) > 1 and 3 <= max(lengths) <= 7


def _with_box(words: list[Word], box: Word) -> list[Word]:
    """Makes one word of the lines in a box that has other text beside it, as on an invoice."""
    if box.bottom - box.top < 20 or box.right - box.left < 80:
        return words
    level = [word for word in words if box.top <= (word.top + word.bottom) / 2 <= box.bottom]
    inside = [word for word in level if box.left <= word.left + 1 and word.right - 1 <= box.right]
    is_crossed = any(word.left + 1 < side < word.right - 1 for word in level for side in (box.left, box.right))
    if is_crossed or len(inside) == len(level) or not 1 < len(in_rows(inside)) <= 12:
        return words
    box.held = inside
    taken = set(map(id, inside))
    return [*(word for word in words if id(word) not in taken), box]


def _opened(lines: list[Line]) -> Iterator[Line]:
    """With the lines of each box in its place."""
    for line in lines:
        if not (box := line.words[0]).held:
            yield line
        for inner in _opened(in_order(box.held)) if box.held else ():
            inner.margin = box.right
            yield inner


def _open_sides(page: Any) -> list[dict[str, Any]]:
    """The outer rules that many tables leave out, so that their first and last columns are cells too."""
    sides = []
    for table in page.find_tables():
        left, top, right, bottom = table.bbox
        rules = [edge for edge in page.horizontal_edges if top - 1 <= edge["top"] <= bottom + 1]
        reach = [(edge["x0"], edge["x1"]) for edge in rules if edge["x0"] < right and edge["x1"] > left]
        for x in (min(reach)[0], max(end for _, end in reach)) if reach else ():
            sides.append(
                {"object_type": "line", "x0": x, "x1": x, "top": top, "bottom": bottom, "height": bottom - top}
            )
    return sides

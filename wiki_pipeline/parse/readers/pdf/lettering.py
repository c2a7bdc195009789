"""What the place and size of a PDF's letters say: that they are a watermark, struck out, or a superscript."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from statistics import median
from typing import Any, NamedTuple

from wiki_pipeline.markup.raised import lowered, raised

#: One of pdfplumber's characters. The text of one that is not to be read is emptied.
Letter = dict[str, Any]

_MOST_SLANT = 8  # degrees
_LONGEST_MARK = 12


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, letter: Letter) -> bool:
        return bool(
            self.top <= (letter["top"] + letter["bottom"]) / 2 < self.bottom
            and self.left <= (letter["x0"] + letter["x1"]) / 2 < self.right
        )


def turn_of(letter: Letter) -> int | None:
    """How far the page must turn clockwise for it to stand upright. None if it is slanted, as watermarks are."""
    across, up = letter["matrix"][:2]
    if across < 0 and letter["adv"] < 0:  # a negative font size turns it back
        across, up = -across, -up
    angle = math.degrees(math.atan2(up, across))
    turn = round(angle / 90) * 90
    return turn % 360 if abs(angle - turn) <= _MOST_SLANT else None


def usual_size(letters: Iterable[Letter]) -> float:
    return float(median([letter["size"] for letter in letters] or [10]))


def erase(letters: Iterable[Letter]) -> None:
    for letter in letters:
        letter["text"] = ""


def erase_watermarks(letters: list[Letter], uprights: list[dict[str, Any]]) -> None:
    """Type that is printed across other text, and very large type that is pale, no content, or across a table."""
    _erase_overprints(letters)
    least = 2.5 * usual_size(letters)
    for (size, _), group in groupby(letters, lambda letter: (round(letter["size"]), round(letter["top"]))):
        if size < least:
            continue
        run = list(group)
        core = Box(run[0]["x0"], run[0]["top"] + size / 4, run[-1]["x1"], run[0]["bottom"] - size / 4)
        middle = (core.top + core.bottom) / 2
        crossed = {
            round(rule["x0"] / 10)
            for rule in uprights
            if core.left < rule["x0"] < core.right and rule["top"] < middle < rule["bottom"]
        }
        is_pale = size >= 40 and _is_pale_grey(run[0]["non_stroking_color"])
        if len(run) > 2 and (is_pale or run[0].get("tag") == "Artifact" or len(crossed) > 1):
            erase(run)


def _erase_overprints(letters: list[Letter]) -> None:
    """All the letters of one pen go, if it is large or pale and writes over those of others."""
    usual, pens = usual_size(letters), defaultdict(list)
    for letter in letters:
        slant = round(letter["matrix"][1] / (letter["matrix"][0] or 1), 2)  # which changes each letter's size
        pens[letter["fontname"], str(letter["non_stroking_color"]), slant or round(letter["size"])].append(letter)
    for pen in pens.values():
        size = usual_size(pen)
        is_large = size > 1.5 * usual
        if len(pen) < 3 or not (is_large or _is_pale_grey(pen[0]["non_stroking_color"])):
            continue
        others = sorted((one for other in pens.values() if other is not pen for one in other), key=_middle)
        others = [one for one in others if one["size"] < size / 1.5 or not is_large]
        covered = 0
        for letter in (letter for letter in pen if letter["text"].isalnum()):
            core = Box(letter["x0"], letter["top"] + size / 5, letter["x1"], letter["bottom"] - size / 5)
            level = others[bisect_left(others, core.top, key=_middle) : bisect_left(others, core.bottom, key=_middle)]
            # The same letter under it is its shadow.
            covered += sum(one["text"].isalnum() and one["text"] != letter["text"] and core.holds(one) for one in level)
        if covered > max(2, len(pen) / 50):
            erase(pen)


def _middle(letter: Letter) -> float:
    return float(letter["top"] + letter["bottom"]) / 2


def _is_pale_grey(colour: Any) -> bool:
    parts = colour if isinstance(colour, tuple | list) else (colour,)
    return len(parts) in (1, 3) and all(isinstance(part, float) and 0.7 <= part <= 0.93 for part in parts)


def erase_struck(letters: list[Letter], shapes: list[dict[str, Any]]) -> None:
    """A line through the middle of some letters that starts and ends with them. A table's rule runs on."""
    rules = [shape for shape in shapes if shape["height"] < 6 and shape["width"] > 2]
    by_height = sorted(letters, key=_baseline) if rules else []
    heights = list(map(_baseline, by_height))
    for rule in rules:
        height = (rule["y0"] + rule["y1"]) / 2
        crossed = [
            letter
            for letter in by_height[bisect_left(heights, height - 15) : bisect_left(heights, height)]
            if 0.15 < (height - _baseline(letter)) / (letter["size"] or 1) < 0.5
            and rule["height"] < max(2.5, 0.3 * letter["size"])
            and rule["x0"] <= (letter["x0"] + letter["x1"]) / 2 <= rule["x1"]
        ]
        if crossed:
            span = max(letter["x1"] for letter in crossed) - min(letter["x0"] for letter in crossed)
            is_filled = sum(letter["width"] for letter in crossed) > 0.6 * rule["width"]
            if is_filled and rule["width"] - span < crossed[0]["size"]:
                erase(crossed)


def _baseline(letter: Letter) -> float:
    return float(letter["matrix"][5])


def write_raised(letters: list[Letter]) -> None:
    """Gives superscripts and subscripts characters of their own, and puts them on their line."""
    for order in (1, -1):  # a note's number stands before its text
        for base, run in list(_marks(letters[::order])):
            run = run[::order]
            text = "".join(letter["text"] for letter in run)
            if len(run) <= _LONGEST_MARK and (order == 1 or text.strip().isdecimal()):
                text = raised(text) if _shift(base, run[0]) > 0 else lowered(text)
                erase(run)
                run[0].update({name: base[name] for name in ("top", "bottom", "y0", "size", "matrix", "fontname")})
                run[0].update(text=text, x0=min(letter["x0"] for letter in run), x1=max(letter["x1"] for letter in run))


def _marks(letters: list[Letter]) -> Iterator[tuple[Letter, list[Letter]]]:
    """Each run of raised or lowered letters, with the letter that it follows."""
    letters = [letter for letter in letters if letter["text"] and letter["size"]]
    at = 0
    while at < len(letters) - 1:
        base, end = letters[at], at + 1
        while end < len(letters) and _is_mark(base, letters[end - 1], letters[end]):
            end += 1
        for _, run in groupby(letters[at + 1 : end], lambda letter: _shift(base, letter) > 0):  # noqa: B023
            yield base, list(run)
        at = end


def _is_mark(base: Letter, before: Letter, letter: Letter) -> bool:
    scale = letter["size"] / base["size"]
    if scale > 0.9 and not (scale < 1.01 and letter["text"].isdecimal()):
        return False
    gap = max(letter["x0"] - before["x1"], before["x0"] - letter["x1"])
    shift = _shift(base, letter)
    return scale > 0.4 and gap < 0.3 * base["size"] and (0.2 < shift < 0.7 or (scale <= 0.9 and -0.5 < shift < -0.08))


def _shift(base: Letter, letter: Letter) -> float:
    """How far it stands above the base's line, in sizes of the base."""
    height = _baseline(letter) - _baseline(base)
    if letter["fontname"] == base["fontname"]:  # a rise moves the letter's box, and not its matrix
        height += letter["y0"] - _baseline(letter) - (base["y0"] - _baseline(base)) * letter["size"] / base["size"]
    return float(height / base["size"])

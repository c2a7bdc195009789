"""What people add to a PDF page, which lies outside its content: filled fields, typed notes and strike-outs."""

from collections.abc import Iterator
from typing import Any

from pdfminer.pdftypes import PDFStream, resolve1
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text

from wiki_pipeline.parse.readers.pdf.lettering import Box, Letter, erase, usual_size
from wiki_pipeline.parse.readers.pdf.right_to_left import in_reading_order

_HIDDEN = 1 << 1 | 1 << 5
_PASSWORD, _PUSH_BUTTON = 1 << 13, 1 << 16
_DEEPEST = 16


def filled_in(page: Any, letters: list[Letter]) -> list[Letter]:
    """The values on a page, each line as one long letter. What they cover or strike out is erased."""
    added: list[Letter] = []
    for note in _annotations(page):
        kind = _text(note.get("Subtype"))
        if kind == "StrikeOut":
            corners = resolve1(note.get("QuadPoints")) or note.get("Rect")
            for box in _boxes(page, corners):
                erase(filter(box.holds, letters))
        value = _value(note) if kind == "Widget" else _text(note.get("Contents")) if kind == "FreeText" else ""
        for box in _boxes(page, note.get("Rect")) if value.strip() else ():
            under = list(filter(box.holds, letters))
            # A form that was flattened may keep its fields.
            if "".join(value.split()) not in "".join(letter["text"].strip() for letter in under):
                erase(letter for letter in under if letter["text"] in "_.…☐□")
                added += _placed(value, box, letters)
    return added


def _annotations(page: Any) -> Iterator[dict[str, Any]]:
    # pdfplumber's own list follows each field's parents and children through the whole form.
    listed = resolve1(page.page_obj.annots)
    for note in map(resolve1, listed if isinstance(listed, list) else ()):
        if isinstance(note, dict) and not _flags(note.get("F")) & _HIDDEN:
            yield note


def _value(widget: dict[str, Any]) -> str:
    kind, flags, value = _text(_inherited(widget, "FT")), _flags(_inherited(widget, "Ff")), _inherited(widget, "V")
    if kind == "Btn":
        state = _text(widget.get("AS") or value)
        return "" if flags & _PUSH_BUTTON else "☐" if state in ("", "Off") else "☒"
    if kind == "Ch":  # an option may show other words than it stores
        options = _inherited(widget, "Opt")
        pairs = map(resolve1, options if isinstance(options, list) else ())
        shown = {_text(pair[0]): _text(pair[-1]) for pair in pairs if isinstance(pair, list) and pair}
        return ", ".join(shown.get(one, one) for one in map(_text, value if isinstance(value, list) else [value]))
    return "" if flags & _PASSWORD else _text(value)


def _inherited(field: Any, name: str) -> Any:
    for _ in range(_DEEPEST):
        if not isinstance(field, dict):
            break
        if name in field:
            return resolve1(field[name])
        field = resolve1(field.get("Parent"))
    return None


def _flags(value: Any) -> int:
    return value if isinstance(value := resolve1(value), int) else 0


def _text(value: Any) -> str:
    value = resolve1(value)
    value = value.name if isinstance(value, PSLiteral) else value.get_data() if isinstance(value, PDFStream) else value
    if isinstance(value, bytes):
        return value[3:].decode(errors="replace") if value.startswith(b"\xef\xbb\xbf") else decode_text(value)
    return value if isinstance(value, str) else ""


def _boxes(page: Any, corners: Any) -> Iterator[Box]:
    """A rectangle, or quadrilaterals, in the coordinates of the page as it is turned."""
    numbers = list(map(resolve1, corners)) if isinstance(corners := resolve1(corners), list) else []
    if not all(isinstance(number, int | float) for number in numbers):
        return
    left, bottom, right, top = page.page_obj.mediabox
    points = [
        {90: (y - bottom, x - left), 180: (right - x, y - bottom), 270: (top - y, right - x)}.get(
            page.rotation, (x - left, top - y)
        )
        for x, y in zip(numbers[::2], numbers[1::2], strict=False)
    ]
    for start in range(0, len(points), 4):
        across, down = zip(*points[start : start + 4], strict=True)
        x, y = page.mediabox[:2]
        yield Box(x + min(across), y + min(down), x + max(across), y + max(down))


def _placed(value: str, box: Box, letters: list[Letter]) -> Iterator[Letter]:
    """On the line of its label, where it has one beside it."""
    lines = [" ".join(line.split()) for line in value.splitlines() if line.strip()]
    band = Box(-1e9, box.top, 1e9, min(box.bottom, box.top + 30))
    beside = [letter for letter in letters if band.holds(letter) and letter["text"].strip() and not box.holds(letter)]
    label = min(beside, key=lambda letter: abs(letter["x1"] - box.left), default=None)
    size = label["size"] if label else usual_size(letters)
    top = label["top"] if label else (band.top + band.bottom - size) / 2
    step = min(1.2 * size, (box.bottom - top) / len(lines))
    for at, line in enumerate(lines):
        right = min(box.right, box.left + 0.5 * size * len(line))
        place = {"x0": box.left, "x1": right, "top": top + at * step, "bottom": top + at * step + size}
        # Turning the order round twice restores it, and the page's own text is still in drawn order.
        yield {"text": in_reading_order(line), "size": size, "fontname": "", "is_value": True, **place}

"""Hebrew, Arabic and their like, from the order in which a PDF draws them to the order in which they are read."""

import re
import unicodedata

from wiki_pipeline.text.scripts import RIGHT_TO_LEFT

_LETTER = rf"(?!\d)(?![٫٬٪])[{RIGHT_TO_LEFT}]"
_OTHER_LETTER = rf"[^\W\d_{RIGHT_TO_LEFT}]"
_NUMBER = r"[%٪$€£₪#]?\d+(?:[-.,:/٫٬]\d+)*[%٪$€£₪]?"
_HAS_LETTER = re.compile(_LETTER)
#: What keeps its direction inside the other kind of line.
_RIGHTWARDS = re.compile(rf"\d*+{_OTHER_LETTER}(?:[^{RIGHT_TO_LEFT}]*[^\W{RIGHT_TO_LEFT}])?|{_NUMBER}")
_LEFTWARDS = re.compile(rf"{_LETTER}(?:(?:(?!{_OTHER_LETTER}).)*{_LETTER})?")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_HAS_LETTER.search(text))


def is_right_to_left(text: str) -> bool:
    return has_right_to_left(text) and 2 * len(_HAS_LETTER.findall(text)) > sum(map(str.isalpha, text))


def in_reading_order(drawn: str, is_page_right_to_left: bool = False) -> str:
    """One line, given from left to right. Numbers and Latin words inside it stay as they are."""
    if not has_right_to_left(drawn):
        return drawn
    if is_page_right_to_left or is_right_to_left(drawn):
        text = _reversed(drawn)
    else:
        text = _LEFTWARDS.sub(lambda run: _reversed(run[0]), drawn)
    # Fonts name an Arabic letter by its joined shape, which nobody types into a search.
    return _SHAPED.sub(lambda shapes: unicodedata.normalize("NFKC", shapes[0]), text)


def _reversed(drawn: str) -> str:
    # Some programs name a bracket by its shape and others by its meaning, so the pairs have to tell.
    brackets = re.findall(r"[][(){}]", _RIGHTWARDS.sub("", drawn))
    mirror = _MIRRORED if brackets and brackets[-1] in ")]}" else {}
    parts, end = [], 0
    for run in _RIGHTWARDS.finditer(drawn):
        parts += [drawn[end : run.start()][::-1].translate(mirror), run[0]]
        end = run.end()
    return "".join(reversed([*parts, drawn[end:][::-1].translate(mirror)]))

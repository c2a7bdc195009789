"""Superscripts and subscripts as plain text, so that 10⁶ never reads as 106."""

import re

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(_PLAIN + "n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
#: The same on the line as above it: an ordinal's ending, a trade mark, a dagger or a mark in brackets.
_ORNAMENT = re.compile(r"st|nd|rd|th|er|re|e|ème|TM|SM|\W*|\[.*\]")
#: In half points. Converters nudge whole lines by less.
LEAST_LIFT = 6


def raised(text: str) -> str:
    """In Unicode's superscripts where it has them, and else after a caret."""
    words = text.strip()
    if re.fullmatch(r"[0-9n+\-−–=(), ]+", words):
        return text.translate(_RAISED)
    return text if _ORNAMENT.fullmatch(words) else _after("^", text)


def lifted(text: str) -> str:
    """Text that was moved up, and not made a superscript. Only a small number is taken for one."""
    return raised(text) if re.fullmatch(r"[-−–]?\d{1,2} ?", text) else text


def lowered(text: str) -> str:
    words = text.strip()
    if re.fullmatch(r"[0-9+\-−–=(), ]+", words):
        return text.translate(_LOWERED)
    return text if re.fullmatch(r"\W*", words) else _after("_", text)


def _after(sign: str, text: str) -> str:
    words = text.strip()
    if len(words.split()) > 3:  # small print, and no index or exponent
        return text if text[0].isspace() else f" {text}"
    return text.replace(words, sign + (words if words.isalnum() else f"({words})"))

"""Markdown in which the given text stays text."""

import re
from collections.abc import Iterable, Sequence

_LINE_BREAK = re.compile(r"[\r\n]+")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A pipe table of inline Markdown, as wide as its longest row. No cell can break out of its place."""
    lines = [header, *rows]
    width = max(1, *map(len, lines))
    # Readers fill short rows themselves, so one long row does not make every other row long.
    lines[0] = [*header, *[""] * (width - len(header))]
    lines.insert(1, ["---"] * width)
    return "\n".join("| " + " | ".join(map(_cell, line)) + " |" for line in lines)


def fence(code: str, language: str | None = None) -> str:
    """A code block that nothing in the code can close."""
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", code))])
    body = code.strip("\n")
    return f"{ticks}{language or ''}\n{body}\n{ticks}"


def _cell(text: str) -> str:
    return "<br>".join(part.strip() for part in _LINE_BREAK.split(text.strip())).replace("|", "\\|")

"""Markdown in which the given text stays text."""

import re
from collections.abc import Iterable, Sequence

_LINE_BREAK = re.compile(r"[\r\n]+")
_MAY_BE_MARKUP = re.compile(r"[\\`*_~<&\[{]")
_MARKUP = re.compile(
    r"\\(?=[!-/:-@\[-`{-~]|$)|`|~(?=~)|(?<=\S)\*|\*(?=\S)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)"
    r"|<(?=[/!?]|[A-Za-z])(?![\w.+-]++@)|(?<=\])[(\[]|(?<=\[)\[|(?<=\{)[%:/]|(?<=\{\{)%",
    re.M,
)
_BLOCK_START = re.compile(
    r"^(?:(\d{1,9})(?=[.)](?: |$))|(?=#+(?: |$)|>|[-+*](?: |$)|[-=_*+|: ]+$"
    r"|~~~|```[^`]*$|:::|!!!|\?\?\?|=== |\[[^]]*\]:))"
)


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


def prefixed(text: str, first: str, rest: str) -> str:
    """Text inside a list item or a quote."""
    lines = text.split("\n")
    return "\n".join([first + lines[0], *(rest + line if line else rest.rstrip() for line in lines[1:])])


def _cell(text: str) -> str:
    return "<br>".join(part.strip() for part in _LINE_BREAK.split(text.strip())).replace("|", "\\|")


def code_span(code: str) -> str:
    ticks = "`" * (max(map(len, re.findall(r"`+", code)), default=0) + 1)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def escape(text: str) -> str:
    """Inline Markdown that reads as this text. Escapes are few, because the result is quoted and searched."""
    if not _MAY_BE_MARKUP.search(text):
        return text
    is_paired = {mark: text.count(mark) > 1 for mark in "*_`~"}
    return _MARKUP.sub(lambda match: "\\" + match[0] if is_paired.get(match[0], True) else match[0], text)


def as_paragraph(inline: str) -> str:
    """Inline Markdown as one paragraph: none of its lines begins another kind of block."""
    lines = filter(None, (line.strip() for line in inline.split("\n")))
    return "\n".join(_BLOCK_START.sub(lambda match: f"{match[1] or ''}\\", line) for line in lines)

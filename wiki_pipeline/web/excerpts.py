"""Stretches of a source's text with something marked in them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup, escape

from wiki_pipeline import markup
from wiki_pipeline.index.terms import is_unspaced, terms

_EXCERPT = 240
_LEAD = 60
_CELL_BORDERS = re.compile(r"(?:^| )\|(?: \|)*(?: |$)|\|$")
_WORD = re.compile(r"[A-Za-z0-9À-ɏͰ-ӿ]+|\w")


class Line(NamedTuple):
    number: int
    html: Markup
    #: `cited` if the span touches it; `heading` if it is one.
    kinds: str


def lines(text: str, first: int, last: int, start: int = 0, end: int = 0) -> Iterator[Line]:
    """The lines from offset `first` to `last`, with the span from `start` to `end` marked."""
    position, opening, fenced = first, Markup('<mark id=":cited">'), False
    for number, line in enumerate(text[first:last].removesuffix("\n").split("\n"), text.count("\n", 0, first) + 1):
        left, right = max(start - position, 0), min(end - position, len(line))
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        kinds = ["heading"] if re.match("#{1,6} ", line) and not fenced else []
        html = escape(line)
        if left < right:
            html = escape(line[:left]) + opening + line[left:right] + Markup("</mark>") + line[right:]
            opening = Markup("<mark>")
        if start < end and start <= position + len(line) and position < end:
            kinds.append("cited")
        yield Line(number, html, " ".join(kinds))
        position += len(line) + 1


def excerpt(markdown: str, query: str = "", length: int = _EXCERPT) -> Markup:
    """The stretch that holds most of the query's words, with those marked."""
    text = _CELL_BORDERS.sub(" · ", " ".join((markup.plain(markdown) or markdown).split())).strip(" ·")
    spans = _matches(text, query)

    def worth(begin: int) -> tuple[int, int]:
        """Words as they were typed count first, so that an identifier beats its parts."""
        stop = begin + length - _LEAD
        marked = {text[start:end].lower() for start, end in spans if begin <= start < stop}
        return sum(word in text[begin:stop].lower() for word in query.lower().split()), len(marked)

    begin = max((start for start, _ in spans[:50]), key=worth, default=0)
    begin = 0 if begin < _LEAD or len(text) <= length else text.find(" ", begin - _LEAD, begin) + 1 or begin
    stop = begin + length
    pieces, position = [Markup("… ")] if begin else [], begin
    for start, end in spans:
        if position <= start and end <= stop:
            pieces += [escape(text[position:start]), Markup("<mark>{}</mark>").format(text[start:end])]
            position = end
    return Markup().join([*pieces, text[position:stop], " …" if stop < len(text) else ""])


def _matches(text: str, query: str) -> list[tuple[int, int]]:
    # Short words are mostly grammar, unless they are all that was typed.
    asked = set(terms(query))
    wanted = {term for term in asked if len(term) > 3 or is_unspaced(term) or len(asked) <= 4}
    spans: list[tuple[int, int]] = []
    for word in _WORD.finditer(text):
        start, end = word.span()
        if is_unspaced(word[0]):  # indexed in pairs
            found = wanted.intersection((text[max(0, start - 1) : end], text[start : end + 1], word[0]))
        else:
            found = wanted.intersection(terms(word[0]))
        if found:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
    return spans

"""Links to other documents and sites."""

import re
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.rules.reading import Reading
from wiki_pipeline.markup.inlines import without_liquid
from wiki_pipeline.records import Kind, Statement

_MAY_LINK = re.compile(r"\[|://|<a\s")
# A link by reference does not hold its target, so its definition is the claim.
_DEFINITION = re.compile(
    r"^ {0,3}\[([^\[\]^\n][^\[\]\n]*)\]:[ \t]*<?(?!#)((?:\{[{%][^{}<\n]*+\}|[^\s<>])++)>?[ \t]*$", re.M
)


def find(reading: Reading) -> Iterator[Statement]:
    if not _MAY_LINK.search(reading.text):
        return
    for link in markup.links(reading.text):
        if not link.image and not link.target.startswith("#"):
            text = link.text if link.text in reading.text[link.start : link.end] else ""
            yield reading.claim(Kind.LINK, link.target, (link.start, link.end), {"text": text})
    edges = [0, *(edge for block in reading.body for edge in (block.start, block.end)), len(reading.text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        for found in _DEFINITION.finditer(reading.text, start, end):
            yield reading.claim(Kind.LINK, without_liquid(found[2]), found.span(), {"text": found[1]})

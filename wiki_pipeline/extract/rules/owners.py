"""The owners and contacts that a page gives for its own subject, in front matter or beside a label."""

import re
from collections import Counter
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.rules import parties
from wiki_pipeline.extract.rules.reading import Reading, Span
from wiki_pipeline.markup import Block
from wiki_pipeline.parse import front_matter
from wiki_pipeline.records import Kind, Statement

_LABELLED = re.compile(
    r"^[ \t>]*(?P<line>[*_]{0,2}(?P<label>[\w ()-]{2,30})[*_]{0,2}[:：][*_]{0,2}(?P<value>.+))", re.M
)
#: What follows a field's name: the rest of its line, and the lines that are indented or items of a list.
_FIELD_VALUE = r"""["']?[ \t]*[:=].*(?:\n(?:[ \t]+\S|- |\]).*)*"""


def find(reading: Reading) -> Iterator[Statement]:
    if reading.front_matter:
        yield from _fields(reading, reading.front_matter)
    lexicon = reading.lexicon
    lists = ("headings", "help_headings", "labels.owner", "labels.contact")
    if not all(any(parties.has_label(one, aspect, lexicon) for one in lists) for aspect in reading.aspects):
        return
    labelled = [found for found in _labelled(reading) if parties.kind_of(found[0], lexicon)]
    times = Counter(label for label, _, _ in labelled)
    for label, written, span in labelled:
        # A label that comes again belongs to the items of a list, and not to the page.
        if times[label] == 1 and (kind := parties.kind_of(label, lexicon)):
            yield from (reading.claim(kind, party, span) for party in parties.listed(written, lexicon))
    # A heading "Team" stands over the team's members.
    if reading.aspects and not labelled and not lexicon.lists("owners.parties.bodies", reading.title):
        yield from _under_heading(reading)


def _fields(reading: Reading, matter: Block) -> Iterator[Statement]:
    lexicon = reading.lexicon

    def kind_of(name: str) -> Kind | None:
        return parties.kind_of(name, lexicon) or parties.kind_of(name, lexicon, "front_matter")

    for name, stated in front_matter.read(reading.text, [matter])[0].items():
        kind = kind_of(name)
        if not kind and not parties.has_label("front_matter.addresses", name, lexicon):
            continue
        pattern = re.compile(rf"""^["']?{re.escape(name)}{_FIELD_VALUE}""", re.M)
        if field := pattern.search(reading.text, matter.start, matter.end):
            span = field.start(), field.start() + len(field[0].rstrip())
            for text in (leaf.strip() for leaf in front_matter.leaves(stated) if isinstance(leaf, str)):
                if (kind or parties.is_address(text)) and not parties.is_nobody(text, lexicon):
                    yield reading.claim(kind or Kind.CONTACT, parties.as_written(text, field[0]), span, subject="")


def _labelled(reading: Reading) -> Iterator[tuple[str, str, Span]]:
    """The label, value and span of each labelled line, and of each row of a table of fields."""
    for position, block in enumerate(reading.body):
        if reading.lead_in(reading.body, position).endswith((":", "：")):
            continue  # they are the fields of what that sentence speaks of
        # Under a header such as "Team | Purpose", the rows are things and not fields.
        if len(block.header) == 2 and not any(parties.kind_of(cell.text, reading.lexicon) for cell in block.header):
            for row in block.rows:
                yield markup.inline(row[0].text), reading.source(row[1]), reading.row_span(row)
        for paragraph in _paragraphs(block):
            for found in _LABELLED.finditer(reading.source(paragraph)):
                start = paragraph.start + found.start("line")
                yield found["label"], found["value"], (start, start + len(found["line"].rstrip()))


def _paragraphs(block: Block) -> list[Block]:
    """Those that no item of a list stands over."""
    if block.kind == "list":
        inner = [] if block.ordered else [first for item in block.children for first in item.children[:1]]
    else:
        inner = block.children or [block]
    return [one for one in inner if one.kind == "paragraph"]


def _under_heading(reading: Reading) -> Iterator[Statement]:
    """A section "Owner" that holds only names."""
    kind = parties.kind_of(reading.title, reading.lexicon)
    if kind and len(reading.body) == 1:
        for paragraph in _paragraphs(reading.body[0]):
            for party in parties.listed(reading.source(paragraph), reading.lexicon):
                yield reading.claim(kind, party, (paragraph.start, paragraph.end))

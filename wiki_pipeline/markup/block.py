"""The parts of a Markdown text. Offsets count code points of the text that was parsed."""

from collections.abc import Iterable, Iterator

from msgspec import Struct


class Cell(Struct, frozen=True):
    text: str  # inline Markdown, with `\|` as `|`
    start: int
    end: int


class Block(Struct, omit_defaults=True):
    """One block. Its span begins after the markers of whatever holds it, and has no space at its ends."""

    #: front_matter, heading, paragraph, list, item, table, code, image, quote, admonition or tab.
    kind: str
    start: int
    end: int
    #: Inline Markdown for a heading or paragraph; the content of code or front matter; an image's
    #: description; an admonition's own title.
    text: str = ""
    level: int = 0  # heading
    ordered: bool = False  # list, item
    number: int | None = None  # an ordered item's number as written
    sign: str = "."  # after that number. With another sign a new list starts, whose numbers need not follow on.
    language: str | None = None  # code, front matter
    label: str = ""  # an admonition's type in lower case; a tab's label; a code block's title
    target: str = ""  # an image's address; a heading's explicit anchor
    reach: int = 0  # tab: where its content ends, if the source marks that
    header: tuple[Cell, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()  # each exactly as wide as the header
    children: list["Block"] = []  # list, item, quote, admonition

    @property
    def marker(self) -> str:
        """An item's."""
        return f"{self.number}{self.sign} " if self.ordered else "- "


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks and all that they hold, in reading order."""
    for block in blocks:
        yield block
        if block.children:
            yield from walk(block.children)

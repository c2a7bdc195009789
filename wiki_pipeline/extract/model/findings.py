"""What a model says of a section, and what the check makes of it."""

from msgspec import Struct

from wiki_pipeline.records import Statement


class Item(Struct, frozen=True, omit_defaults=True):
    """A claim as a model gave it, with the sentence that it pointed to."""

    kind: str
    quote: str
    subject: str = ""
    value: str = ""
    qualifiers: dict[str, str] = {}


class Rejection(Struct, frozen=True):
    item: Item
    reason: str
    extractor: str


class Findings(Struct, omit_defaults=True):
    statements: list[Statement] = []
    #: Relations that the check can neither confirm nor rule out.
    doubts: list[Statement] = []
    rejections: list[Rejection] = []

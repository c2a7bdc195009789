"""What a model says of a section, and what the check makes of it."""

from msgspec import Struct

from wiki_pipeline.records import Statement


class Item(Struct, frozen=True, omit_defaults=True):
    """One entry of a reply, unchecked. This is what is cached, so a better check costs no call."""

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

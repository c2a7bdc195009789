"""What asking returns."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

Route = Literal["entity", "relation", "browse", "search"]


class Citation(Struct, frozen=True):
    """`quote` is exactly the document's text from `char_start` to `char_end`."""

    path: str
    char_start: int
    char_end: int
    quote: str
    doc_id: str
    source: str
    title: str
    heading_path: tuple[str, ...]
    page: int | None
    #: Where it starts in the file, for Markdown and plain text.
    line: int | None
    author: str | None
    modified_at: datetime | None
    status: str
    url: str | None
    claim_id: str | None


class EntityRef(Struct, frozen=True):
    entity_id: str
    name: str


class NearPage(Struct, frozen=True):
    path: str
    title: str
    doc_id: str


class Answer(Struct, frozen=True, kw_only=True):
    #: As it was asked or, of a follow-up, with its subject filled in.
    question: str
    route: Route
    #: Markdown that holds the sources' own text, in which `[1]` is the first citation. None: not found.
    answer: str | None
    citations: tuple[Citation, ...] = ()
    version: int
    language: str
    #: What the question was taken to be about.
    entities: tuple[EntityRef, ...] = ()
    #: The model that wrote the answer, if one did.
    written_by: str | None = None
    #: Why the configured model did not write it.
    notice: str | None = None
    #: When nothing was found: names like the one asked for.
    suggestions: tuple[str, ...] = ()
    #: From 0 to 1: how likely the documents are to answer it. A structured answer that fits exactly has 1.
    confidence: float = 0.0
    #: The documents that come closest, whether or not they answer.
    nearest: tuple[NearPage, ...] = ()

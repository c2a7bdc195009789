"""What the per-document stages hand on. None of it holds an id or a path, so it survives a rename."""

from enum import StrEnum
from typing import Any, Protocol

from msgspec import Struct

MODALITIES = ("text", "table", "code", "image")


class ParsedChunk(Struct, frozen=True, omit_defaults=True):
    """A span of content. Comments, imports, front matter and site-generator tags lie in no chunk."""

    char_start: int
    char_end: int
    modality: str = "text"  # one of MODALITIES
    code_language: str | None = None
    page: int | None = None
    #: For a piece of a table that was cut by rows: the span of the header that it stands under.
    header: tuple[int, int] | None = None
    ocr_confidence: float | None = None


class ParsedSection(Struct, frozen=True, omit_defaults=True):
    """A heading and the text up to the next heading of any level. Sections tile the document."""

    heading_path: tuple[str, ...]
    char_start: int
    char_end: int
    parent: int | None = None  # position in ParsedDocument.sections
    page: int | None = None
    chunks: tuple[ParsedChunk, ...] = ()


class ParsedDocument(Struct, frozen=True, omit_defaults=True):
    """What a reader makes of a file. It depends on the bytes and the suffix alone."""

    text: str
    sections: tuple[ParsedSection, ...]
    language: str
    title: str | None = None  # None when the content gives none; the file's name then stands in
    #: "prose", or the name of the structured input that a reader recognised, which picks the extractor.
    kind: str = "prose"
    author: str | None = None
    modified_at: str | None = None  # RFC 3339, when the content states it
    front_matter: dict[str, Any] = {}
    #: Things that the user should hear of although the document was read, such as skipped rows.
    notices: tuple[str, ...] = ()
    #: Those that the text shows as `embedded:NAME`, by name. The store keeps them apart from the rest.
    pictures: dict[str, bytes] = {}


class SectionText(Struct, frozen=True):
    """All that an extractor may see of a section, and so its whole cache key."""

    text: str  # with its heading line, or with the front matter if it opens the document
    heading_path: tuple[str, ...]
    title: str | None
    language: str
    kind: str = "prose"
    #: Whether a first-level heading that is not the title stands over the whole document.
    has_headline: bool = False


class Kind(StrEnum):
    """The kinds of claim that code refers to. `vocabulary/kinds.toml` declares them."""

    NAME = "name"
    DEFINITION = "definition"
    ALIAS = "alias"
    CATEGORY = "category"
    PARAMETER = "parameter"
    ENDPOINT = "endpoint"
    STEP = "step"
    RELATION = "relation"
    LINK = "link"
    WARNING = "warning"
    DEPRECATION = "deprecation"
    QUESTION = "question"
    OWNER = "owner"
    CONTACT = "contact"
    STATEMENT = "statement"
    GUIDE = "guide"
    DISPUTED = "disputed"
    PASSAGE = "passage"


class Statement(Struct, frozen=True, omit_defaults=True):
    """A claim as an extractor finds it. Its offsets are relative to its section."""

    kind: str
    subject: str  # a name, or "" for the document's own subject
    value: str
    char_start: int
    char_end: int
    qualifiers: dict[str, str] = {}  # a field that the text does not give is absent
    extractor: str = "rules"
    confidence: float = 1.0


class Spanned(Protocol):
    @property
    def char_start(self) -> int: ...
    @property
    def char_end(self) -> int: ...


def overlap(one: Spanned, other: Spanned) -> bool:
    """Whether two spans of one text share a character."""
    return one.char_start < other.char_end and other.char_start < one.char_end

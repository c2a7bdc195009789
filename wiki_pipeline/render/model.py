"""A page before its template: what templates and the site are given.

Every `str` that is not said to be plain is Markdown in which the sources' text is already safe. Links are
relative to `path`, and `[^3]` refers to the citation with that number.
"""

from msgspec import Struct


class Citation(Struct):
    """What a page takes from one section of a source."""

    number: int
    doc_id: str
    path: str  # plain
    heading_path: tuple[str, ...]  # plain
    char_start: int
    char_end: int
    url: str | None = None  # plain
    #: Whether a person wrote or corrected a claim that it supports.
    corrected: bool = False
    #: Path, heading, lines or page, and the link to the original.
    text: str = ""
    #: On the site, its marks as they are written, each with its own span.
    marks: dict[str, tuple[int, int]] = {}


class Part(Struct):
    """A heading and what stands under it. Either may be empty."""

    heading: str = ""
    level: int = 2
    markdown: str = ""


class Callout(Struct):
    """A warning, a deprecation or a disagreement between sources."""

    kind: str  # plain: warning, deprecation, disagreement or status
    title: str
    markdown: str


class Labelled(Struct):
    """A line of the page's head, such as its owners, or its relations of one type."""

    label: str
    items: list[str]


class PageModel(Struct, kw_only=True):
    entity_id: str
    language: str
    path: str
    #: The template's name without `.md.j2`.
    layout: str = "entity"
    title: str
    home: str
    #: A link to the listing of its document's folder.
    folder: str = ""
    #: Its document's author, date and tags, as far as the document states them.
    byline: list[str] = []
    #: For a concept that several documents name: how many.
    reach: str = ""
    aliases: list[str] = []
    categories: list[str] = []
    translations: list[str] = []
    facts: list[Labelled] = []
    warnings: list[Callout] = []
    summary: str = ""
    summary_model: str = ""
    #: Empty when the first part opens with it.
    definition: str = ""
    contents: list[str] = []
    parts: list[Part] = []
    #: Mermaid source.
    graph: str = ""
    relations: list[Labelled] = []
    backlinks: list[str] = []
    #: Closed until a reader opens them: a concept's further mentions, and what archived documents say of it.
    folds: list[Part] = []
    citations: list[Citation] = []
    #: The pages that it links to, relative to `pages/`.
    links: list[str] = []
    #: The pictures that it shows, relative to `pages/`.
    images: list[str] = []
    #: As in `Page.references`.
    references: list[str] = []

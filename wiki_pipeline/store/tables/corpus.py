"""The documents and what was extracted from them."""

from datetime import datetime
from typing import Annotated, Any

from wiki_pipeline.store.tables.row import Row, col

DocId = Annotated[str, col("The document.")]
Start = Annotated[int, col("Where it starts in `documents.text`, in code points.")]
End = Annotated[int, col("Where it ends, exclusive.")]
HeadingPath = Annotated[tuple[str, ...], col("The headings above it, outermost first.")]
PageNumber = Annotated[int | None, col("The page or slide that it starts on, in formats that have them.")]
#: The statuses of documents that give way to current ones.
RETIRED = ("archived", "deprecated")


def place_of(row: Any) -> str:
    """Its source and path as one key, which sorts as the two do."""
    return f"{row.source}\0{row.path}"


class Document(Row, frozen=True):
    """A readable source file. Rows are in order of source and path."""

    table, key, access = "documents", ("doc_id",), "supported"

    doc_id: Annotated[str, col("Lasts through edits and renames.")]
    path: Annotated[str, col("Relative to its source, with forward slashes.")]
    title: Annotated[str, col("From the content, or else the file's name.")]
    subject: Annotated[str, col("The name of what the document as a whole is about.")]
    language: Annotated[str, col("ISO 639-1 code.")]
    text: Annotated[str, col("The file's own text, or the Markdown that its reader made.")]
    source: Annotated[str, col("The name of its source.")] = ""
    kind: Annotated[str, col("`prose`, or the structured input that it was recognised as.")] = "prose"
    author: Annotated[str | None, col("As the file states it.")] = None
    modified_at: Annotated[datetime | None, col("In UTC: as it states, else from Git, else the file's time.")] = None
    status: Annotated[str, col("draft, published, archived or deprecated.")] = "published"
    tags: Annotated[tuple[str, ...], col("From the front matter.")] = ()
    front_matter: Annotated[dict[str, Any], col("All of the front matter.")] = {}
    url: Annotated[str | None, col("The editable original, if its source has a `link`.")] = None
    visibility: Annotated[str, col("public, internal, restricted or confidential, when built.")] = "internal"
    principals: Annotated[tuple[str, ...], col("Its readers, if restricted or confidential.")] = ()
    revision: Annotated[str, col("Identifies the bytes that were read.")] = ""
    page_id: Annotated[str | None, col("Its id in Confluence or Notion, if it came in an export.")] = None
    dated_by: Annotated[str, col("Where `modified_at` is from: content, git or file.")] = "file"
    replaced_by: Annotated[str | None, col("The document that takes its place, if that is known.")] = None
    manual: Annotated[str | None, col("Names the manual, if it is in one that is kept in versions.")] = None
    manual_version: Annotated[str | None, col("Its version of that manual: a number, or `current`.")] = None

    @property
    def place(self) -> str:
        return place_of(self)

    @property
    def is_retired(self) -> bool:
        return self.status in RETIRED

    @property
    def era(self) -> str:
        """Empty if it is current. Documents of different eras cannot disagree."""
        return (self.manual_version or self.status) if self.is_retired else ""


class Section(Row, frozen=True):
    """A heading and its text up to the next heading. Rows are in reading order."""

    table, key, access = "sections", ("section_id",), "supported"

    section_id: Annotated[str, col("Lasts while the headings above it do.")]
    doc_id: DocId
    parent_id: Annotated[str | None, col("The section of the heading above.")]
    heading_path: HeadingPath
    char_start: Start
    char_end: End
    page: PageNumber = None


class Chunk(Row, frozen=True):
    """What search returns: some paragraphs, a table, a code block or an image. Rows are in reading order."""

    table, key, access = "chunks", ("chunk_id",), "supported"

    chunk_id: Annotated[str, col("Lasts while its text and section do.")]
    section_id: Annotated[str, col("The section that holds it.")]
    doc_id: DocId
    modality: Annotated[str, col("text, table, code or image.")]
    char_start: Start
    char_end: End
    code_language: Annotated[str | None, col("The language of a code block.")] = None
    page: PageNumber = None
    header_start: Annotated[int | None, col("For a piece of a cut table: where its header starts.")] = None
    header_end: Annotated[int | None, col("Where that header ends.")] = None
    ocr_confidence: Annotated[float | None, col("From 0 to 1 if OCR read some of it, and else null.")] = None


class Sentence(Row, frozen=True):
    """A sentence of running text, or a heading. Linking finds concepts in them. Rows are in reading order."""

    table, key, access = "sentences", ("doc_id", "char_start"), "supported"

    doc_id: DocId
    section_id: Annotated[str, col("The section that holds it.")]
    place: Annotated[str, col("paragraph, heading, cell, item of a list, or step of a numbered one.")]
    char_start: Start
    char_end: End
    words: Annotated[str, col("Its text on one line, with no markup but the backticks of code.")]


class Claim(Row, frozen=True):
    """A statement with the exact span that supports it. Rows are in reading order."""

    table, key, access = "claims", ("claim_id",), "supported"

    claim_id: Annotated[str, col("Lasts while its section and content do, wherever its offsets move.")]
    entity_id: Annotated[str, col("The entity that it is about.")]
    subject: Annotated[str, col("That entity's name in this document.")]
    kind: Annotated[str, col("definition, alias, parameter, step, relation, passage and so on.")]
    value: Annotated[str, col("What it states. It occurs in the quote or the heading path.")]
    doc_id: DocId
    section_id: Annotated[str, col("The section that holds the quote.")]
    char_start: Start
    char_end: End
    quote: Annotated[str, col("Exactly `documents.text[char_start:char_end]`.")]
    qualifiers: Annotated[dict[str, str], col("Further fields of its kind, such as `default`.")] = {}
    extractor: Annotated[str, col("`rules`, `model:NAME` or `decision`.")] = "rules"
    confidence: Annotated[float, col("1.0 where the document's structure is explicit.")] = 1.0
    gathered: Annotated[bool, col("True if linking found it, once the corpus had shown which names are concepts.")] = (
        False
    )

    @property
    def is_extracted(self) -> bool:
        """Whether its document alone gives it."""
        return self.extractor != "decision" and not self.gathered

    @property
    def is_reworded(self) -> bool:
        """Whether its value is in a reviewer's words."""
        return self.extractor == "decision" and self.value not in self.quote

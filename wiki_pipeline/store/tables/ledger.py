"""What a build knows of the source files, and the history of what it changed."""

from datetime import datetime
from typing import Annotated

from wiki_pipeline.store.tables.corpus import DocId
from wiki_pipeline.store.tables.row import Row, col

Source = Annotated[str, col("The name of its source.")]
SourcePath = Annotated[str, col("Relative to its source.")]


class ListedFile(Row, frozen=True):
    """A file as a listing of the sources found it."""

    table, key, bookkeeping = "listed_files", ("source", "path"), True

    source: Source
    path: SourcePath
    uri: Annotated[str, col("Where its bytes are read from.")]
    size: Annotated[int, col("In bytes.")]
    stamp: Annotated[str, col("While this holds, the file is not read to learn its revision.")]
    revision: Annotated[str, col("The hash of a local file, or an object's ETag.")]
    modified_at: Annotated[datetime | None, col("The file's own time.")] = None
    url: Annotated[str | None, col("The editable original.")] = None
    problem: Annotated[str | None, col("Why it cannot be read, if the listing already shows that.")] = None
    export: Annotated[str | None, col("The path of the archive that holds it.")] = None
    page_id: Annotated[str | None, col("Its id in Confluence or Notion.")] = None
    pictures: Annotated[tuple[str, ...] | None, col("Where it names pictures, if there are any beside it.")] = None


class ListedPicture(ListedFile, frozen=True):
    """A picture file as a listing of the sources found it, whether or not a document shows it."""

    table = "listed_pictures"


class SkippedFile(ListedFile, frozen=True):
    """A file that is not read, for the reason in `problem`. Hidden and excluded files are not listed."""

    table = "skipped_files"


class BuiltFile(Row, frozen=True):
    """What the last build made of a source file."""

    table, key, bookkeeping = "built_files", ("source", "path"), True

    source: Source
    path: SourcePath
    revision: Annotated[str, col("The last revision that was tried, or empty if none was.")]
    parse_key: Annotated[str, col("The fingerprint that `parsed_docs` was tried with.")]
    extraction_key: Annotated[str, col("The fingerprint that `extractions` was tried with.")]
    doc_id: Annotated[str | None, col("Null if it has never been readable.")] = None
    parsed: Annotated[str | None, col("The parse in use: after a failure, the last good one.")] = None
    extracted: Annotated[str | None, col("The extraction in use.")] = None
    failure: Annotated[str | None, col("Why it, or some of its sections, failed.")] = None
    settled: Annotated[bool, col("False if the next build tries it again although it has not changed.")] = True
    skipped: Annotated[str | None, col("Why it is no document, if only reading it showed that.")] = None


class Restriction(Row, frozen=True):
    """The latest path and front matter of each document that ever was. They govern old versions too."""

    table, key, bookkeeping = "restrictions", ("doc_id",), True

    doc_id: DocId
    source: Source
    path: SourcePath
    visibility: Annotated[str, col("From the front matter.")]
    principals: Annotated[tuple[str, ...], col("From the front matter.")]


class IndexedKey(Row, frozen=True):
    """A row of the search index. Two versions' indexes differ as these do."""

    table, key, bookkeeping = "indexed_keys", ("entry_key",), True

    entry_key: Annotated[str, col("A fingerprint of all that it holds.")]
    doc_id: Annotated[str, col("Its document. Empty for a summary.")]


class Change(Row, frozen=True):
    """The compile log: what each version added, removed or changed, and why."""

    table, key, bookkeeping = "compile_log", ("version", "kind", "id", "change"), True

    version: Annotated[int, col("The version that has the change.")]
    kind: Annotated[str, col("entity or relation. `wiki diff` lists claims too.")]
    change: Annotated[str, col("added, removed, changed or merged.")]
    id: Annotated[str, col("The id of the entity or relation.")]
    summary: Annotated[str, col("What it is, in words.")]
    cause: Annotated[str, col("source edit, model, decision, rules or rollback.")]
    stage: Annotated[str, col("The asset that made it.")]
    paths: Annotated[tuple[str, ...], col("The source files behind it.")]

"""What is rendered from claims."""

from typing import Annotated

from wiki_pipeline.store.tables.row import Row, col


class Page(Row, frozen=True):
    """A file under `pages/`. Rows are in order of path, with the listings last."""

    table, key = "pages", ("path",)

    path: Annotated[str, col("Relative to `pages/`.")]
    entity_id: Annotated[str | None, col("Null for the home page, categories and the tree of sources.")]
    language: Annotated[str, col("ISO 639-1 code.")]
    title: Annotated[str, col("Its heading.")]
    markdown: Annotated[str, col("Its content.")]
    links: Annotated[tuple[str, ...], col("The pages that it links to, relative to `pages/`.")] = ()
    references: Annotated[tuple[str, ...], col("Its sources' own links, each after its document.")] = ()
    fingerprint: Annotated[str, col("Of its content.")] = ""
    images: Annotated[tuple[str, ...], col("The pictures that it shows, relative to `pages/`.")] = ()


class Image(Row, frozen=True):
    """A picture file in a source that a document shows."""

    table, key, access = "images", ("doc_id", "target"), "supported"

    doc_id: Annotated[str, col("The document.")]
    target: Annotated[str, col("Where the document points, relative to its source.")]
    file: Annotated[str, col("Its copy, named by its content, in the store and under `pages/`.")]


class QaPair(Row, frozen=True):
    """A question with its cited answer."""

    table, key, access = "qa_pairs", ("qa_id",), "derived"

    qa_id: Annotated[str, col("The row's id.")]
    entity_id: Annotated[str, col("The entity that it is about.")]
    language: Annotated[str, col("ISO 639-1 code.")]
    question: Annotated[str, col("The question.")]
    answer: Annotated[str, col("The answer.")]
    claim_ids: Annotated[tuple[str, ...], col("The claims that the answer rests on.")]

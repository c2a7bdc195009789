"""Prose that a model wrote."""

from typing import Annotated

from wiki_pipeline.store.tables.row import Row, col


class Summary(Row, frozen=True):
    """One checked sentence of the summary of a page or community."""

    table, key, access = "summaries", ("target_id", "language", "number"), "supported"

    target_id: Annotated[str, col("The entity or community.")]
    language: Annotated[str, col("ISO 639-1 code.")]
    number: Annotated[int, col("Its place in the summary, from 1.")]
    sentence: Annotated[str, col("The sentence.")]
    claim_ids: Annotated[tuple[str, ...], col("The claims that it cites.")]
    doc_ids: Annotated[tuple[str, ...], col("Every document that the model was shown.")]
    model: Annotated[str, col("The model that wrote it.")]

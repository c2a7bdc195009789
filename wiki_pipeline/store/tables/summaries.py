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


class FalseAlarm(Row, frozen=True):
    """Two sentences that the rules took for a contradiction, and that a model says are about different things."""

    table, key, access = "false_alarms", ("left_doc_id", "left_start", "right_doc_id", "right_start"), "supported"

    left_doc_id: Annotated[str, col("The document of the first sentence.")]
    left_start: Annotated[int, col("Where it starts in `documents.text`.")]
    right_doc_id: Annotated[str, col("The document of the second sentence.")]
    right_start: Annotated[int, col("Where that starts.")]
    model: Annotated[str, col("The model that judged them.")]
    doc_ids: Annotated[tuple[str, ...], col("Every document that the model was shown.")]

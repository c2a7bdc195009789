"""What models said that is not a claim, and what they cost."""

from typing import Annotated

from wiki_pipeline.store.tables.corpus import DocId, End, Start
from wiki_pipeline.store.tables.row import Row, col


class RejectedClaim(Row, frozen=True):
    """Something that a model stated and the check turned down. For the operator alone."""

    table, key = "rejected_claims", ("rejection_id",)

    rejection_id: Annotated[str, col("The row's id.")]
    doc_id: Annotated[str, col("The document that the model was reading.")]
    kind: Annotated[str, col("The kind of claim that it would have been, or `summary`.")]
    subject: Annotated[str, col("The name that the model gave.")]
    value: Annotated[str, col("What the model stated.")]
    quote: Annotated[str, col("The model's quote, which may be in no document.")]
    reason: Annotated[str, col("Why it was rejected.")]
    extractor: Annotated[str, col("`model:NAME`.")]
    qualifiers: Annotated[dict[str, str], col("Its further fields.")] = {}


class DoubtfulRelation(Row, frozen=True):
    """A relation whose quote names both ends in words that the check does not know. It waits in review."""

    table, key, access = "doubtful_relations", ("doubt_id",), "supported"

    doubt_id: Annotated[str, col("Lasts while its section and content do.")]
    doc_id: DocId
    section_id: Annotated[str, col("The section that holds the quote.")]
    subject: Annotated[str, col("The name that it leads from.")]
    predicate: Annotated[str, col("Its type, such as `depends_on`.")]
    value: Annotated[str, col("The name that it leads to.")]
    char_start: Start
    char_end: End
    quote: Annotated[str, col("Exactly `documents.text[char_start:char_end]`.")]
    extractor: Annotated[str, col("`model:NAME`.")]


class ProposedRelation(Row, frozen=True):
    """An edge from A to C that a model inferred from stated ones from A to B and from B to C."""

    table, key, access = "proposed_relations", ("proposal_id",), "supported"

    proposal_id: Annotated[str, col("The row's id.")]
    predicate: Annotated[str, col("Its type, such as `depends_on`.")]
    claim_ids: Annotated[tuple[str, ...], col("The two claims that it follows from, in order.")]
    doc_ids: Annotated[tuple[str, ...], col("The documents of those claims.")]
    model: Annotated[str, col("The model that proposed it.")]


class ModelUsage(Row, frozen=True):
    """What a build asked of one model for one purpose."""

    table, key = "model_usage", ("build_id", "model", "purpose")
    bookkeeping = True

    build_id: Annotated[str, col("The build, which may not have published. Empty for questions.")]
    model: Annotated[str, col("The model's name.")]
    purpose: Annotated[str, col("extraction, merge, summary and so on.")]
    calls: Annotated[int, col("Requests sent, retries included.")]
    input_tokens: Annotated[int, col("As the server counted them.")]
    output_tokens: Annotated[int, col("As the server counted them.")]
    price: Annotated[float | None, col("Null unless the settings give prices.")] = None

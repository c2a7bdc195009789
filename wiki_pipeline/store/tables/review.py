"""What people and models decide, and what waits for them."""

from typing import Annotated, Any

from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.row import Row, col


class Decision(Row, frozen=True):
    """A person's decision, or a setting that acts as one. Rows are oldest first."""

    # It cites documents by path and quote, so `access.support` works out which readers have it.
    table, key, access = "decisions", ("decision_id",), "supported"

    decision_id: Annotated[str, col("What `wiki review undo` takes.")]
    kind: Annotated[str, col("merge, split, conflict, reject, correct, claim, link, entity and so on.")]
    subjects: Annotated[tuple[str, ...], col("The names that it is about.")] = ()
    data: Annotated[dict[str, Any], col("The evidence and details of its kind.")] = {}
    approved: Annotated[bool, col("False when it turns down a review item.")] = True
    item_id: Annotated[str | None, col("The review item that it answers.")] = None
    summary: Annotated[str, col("What was decided, in words.")] = ""
    author: Annotated[str, col("Who decided.")] = ""
    decided_at: Annotated[str, col("RFC 3339, in UTC. Empty for a setting.")] = ""
    note: Annotated[str, col("Why.")] = ""
    doc_ids: Annotated[tuple[str, ...], col("Empty: a decision cites documents by path and quote.")] = ()


class Verdict(Row, frozen=True):
    """What a model, or the nearness of their vectors, says of two names."""

    table, key, access = "verdicts", ("left_doc_id", "left_name", "right_doc_id", "right_name"), "supported"

    left_doc_id: Annotated[str, col("A document that uses the first name.")]
    left_name: Annotated[str, col("The name that a merge would keep.")]
    right_doc_id: Annotated[str, col("A document that uses the second name.")]
    right_name: Annotated[str, col("The other name.")]
    verdict: Annotated[str, col("MERGE, SEPARATE or UNCERTAIN.")]
    reason: Annotated[str, col("Why.")]
    judge: Annotated[str, col("`model:NAME` or `vectors`.")]
    score: Annotated[float, col("How alike the names are, from 0 to 1.")]
    doc_ids: Annotated[tuple[str, ...], col("Every document that the judge was shown.")]


class WithdrawnClaim(Claim, frozen=True):
    """A claim that a decision rejects or corrects, as it was extracted. Undoing the decision restores it."""

    table = "withdrawn_claims"


class Proposal(Row, frozen=True):
    """A question for a person. The rows of every table that extends this one make the review queue.

    An answer is kept as a `Decision` with the proposal's kind, subjects and data.
    """

    key = ("item_id",)

    item_id: Annotated[str, col("Made from names and values, so that it is the same in the next build.")]
    kind: Annotated[str, col("merge, conflict, drift and so on.")]
    summary: Annotated[str, col("The question, naming what it is about.")]
    reason: Annotated[str, col("Why it is asked.")] = ""
    score: Annotated[float, col("How useful an answer is, from 0 to 1. The queue is in this order.")] = 0.5
    subjects: Annotated[tuple[str, ...], col("The names that it is about.")] = ()
    entity_ids: Annotated[tuple[str, ...], col("The entities that it is about.")] = ()
    claim_ids: Annotated[tuple[str, ...], col("The claims to show as evidence.")] = ()
    doc_ids: Annotated[tuple[str, ...], col("The documents that it rests on.")] = ()
    data: Annotated[dict[str, Any], col("What a decision on it has to remember.")] = {}


class ReviewItem(Proposal, frozen=True):
    """An uncertain merge or a conflict. Rows are most useful first."""

    table = "review_items"

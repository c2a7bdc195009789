"""Links, entities, claims and the review queue. Each change is a decision with its author. For reviewers."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Struct
from pydantic import BaseModel, ConfigDict, Field

from wiki_pipeline.link.review.decisions import recorded
from wiki_pipeline.query.curating.decide import Decider
from wiki_pipeline.query.curating.review import Item
from wiki_pipeline.serve.api.builds import Build, FollowingBuild
from wiki_pipeline.serve.api.replies import gives, reply
from wiki_pipeline.serve.dependencies import CallersWiki, Operator, Reviewer
from wiki_pipeline.store.tables.review import Decision

router = APIRouter()

Name = Annotated[str, Field(max_length=300, description="A name, an id, or `NAME@PATH` among namesakes.")]
ItemId = Annotated[str, Path(description="A review item's id.")]
ClaimId = Annotated[str, Path(description="A claim's id, as in a citation.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=20_000)


class NewLink(_Body):
    subject: Name
    predicate: str = Field(description="A relation, such as `depends_on` or `see_also`.")
    object: Name


class NewEntity(_Body):
    name: str = Field(max_length=300, description="A new name, or that of an entity to add to.")
    category: str | None = Field(None, max_length=300)
    aliases: list[Annotated[str, Field(max_length=300)]] = Field([], max_length=100)


class Pair(_Body):
    one: Name
    other: Name


class NewClaim(_Body):
    subject: str = Field(description="What the claim is about.")
    kind: str = Field(description="A kind that `vocabulary/kinds.toml` declares, such as `parameter`.")
    value: str = Field(description="What it states, in the quote's own words.")
    path: str = Field(description="The document that says so.")
    quote: str = Field(min_length=1, description="The exact text that says so.")
    qualifiers: dict[str, str] = Field({}, description="Such as `default`, or a relation's `predicate`.")


class Correction(_Body):
    changes: dict[str, str] = Field(description="`subject`, `value` or qualifiers. Empty text removes one.")


class Approval(_Body):
    keep: str | None = Field(None, description="For a conflict: the right value, or its claim's id.")


class Recorded(Struct, frozen=True):
    """A decision. Deleting its `id` takes it back."""

    id: str
    kind: str
    summary: str
    author: str
    decided_at: str
    note: str

    @classmethod
    def of(cls, row: Decision) -> "Recorded":
        return cls(row.decision_id, row.kind, row.summary, row.author, row.decided_at, row.note)


class Decided(Struct, frozen=True):
    decision: Recorded
    build: Build


class Decisions(Struct, frozen=True):
    decisions: list[Recorded]


class ReviewQueue(Struct, frozen=True):
    items: list[Item]
    total: int


class _Deciding:
    def __init__(
        self,
        caller: Reviewer,
        wiki: CallersWiki,
        build: FollowingBuild,
        note: Annotated[str, Query(max_length=2000, description="Why, to keep with the decision.")] = "",
    ) -> None:
        self._author, self._wiki, self._build, self._note = caller.name, wiki, build, note

    async def __call__(self, decide: Callable[[Decider], Decision]) -> Response:
        made = await run_in_threadpool(lambda: decide(Decider(self._wiki.view(), self._author, self._note)))
        return reply(Decided(Recorded.of(made), await self._build.start()))


Deciding = Annotated[_Deciding, Depends()]
_DECIDED = gives(Decided, "The decision, and the build that it started.")


@router.post("/links", responses=_DECIDED)
async def add_link(deciding: Deciding, link: NewLink) -> Response:
    """Link two entities on your word. The link is never shown as stated by a source."""
    return await deciding(lambda to: to.add_link(link.subject, link.predicate, link.object))


@router.post("/entities", responses=_DECIDED)
async def add_entity(deciding: Deciding, entity: NewEntity) -> Response:
    """Add an entity, or give one aliases or a category. Every reader sees these names."""
    return await deciding(lambda to: to.add_entity(entity.name, entity.category, entity.aliases))


@router.post("/entities/merge", responses=_DECIDED)
async def merge(deciding: Deciding, pair: Pair) -> Response:
    """Say that two names are one thing, which is then called by `one`."""
    return await deciding(lambda to: to.merge(pair.one, pair.other))


@router.post("/entities/split", responses=_DECIDED)
async def split(deciding: Deciding, pair: Pair) -> Response:
    """Say that two names are different things."""
    return await deciding(lambda to: to.split(pair.one, pair.other))


@router.post("/claims", responses=_DECIDED)
async def add_claim(deciding: Deciding, claim: NewClaim) -> Response:
    """Add a claim that extraction missed. Its quote must support it, and it lasts as long as the quote."""
    return await deciding(lambda to: to.add_claim(**claim.model_dump(mode="json")))


@router.patch("/claims/{id}", responses=_DECIDED)
async def correct_claim(deciding: Deciding, id: ClaimId, correction: Correction) -> Response:
    """Correct a claim's subject, value or qualifiers."""
    return await deciding(lambda to: to.correct_claim(id, correction.changes))


@router.delete("/claims/{id}", responses=_DECIDED)
async def reject_claim(deciding: Deciding, id: ClaimId) -> Response:
    """Withdraw a wrong claim. Its document stays as it is."""
    return await deciding(lambda to: to.reject_claim(id))


@router.get("/review", responses=gives(ReviewQueue, "Most useful first."))
def review_queue(
    _: Reviewer,
    wiki: CallersWiki,
    kind: Annotated[str | None, Query(description="Only merge, conflict, drift and so on.")] = None,
    offset: Annotated[int, Query(ge=0, description="How many to skip.")] = 0,
    limit: Annotated[int, Query(ge=1, le=1000, description="The most to return.")] = 100,
) -> Response:
    """List what waits for a yes or a no, with its evidence."""
    items = wiki.review(kind)
    return reply(ReviewQueue(items[offset : offset + limit], len(items)))


@router.post("/review/{id}/approve", responses=_DECIDED)
async def approve(deciding: Deciding, id: ItemId, approval: Approval | None = None) -> Response:
    """Say yes to a review item. Without `keep`, both values of a conflict stay on the page."""
    return await deciding(lambda to: to.approve(id, approval.keep if approval else None))


@router.post("/review/{id}/reject", responses=_DECIDED)
async def reject(deciding: Deciding, id: ItemId) -> Response:
    """Say no to a review item."""
    return await deciding(lambda to: to.reject(id))


@router.get("/decisions", responses=gives(Decisions, "Oldest first."))
def decisions(_: Operator, wiki: CallersWiki) -> Response:
    """List the decisions in force. They may name hidden things, so this is for an operator."""
    return reply(Decisions([Recorded.of(row) for row in recorded(wiki.home)]))


@router.delete("/decisions/{id}", responses=_DECIDED)
async def undo(
    caller: Reviewer,
    deciding: Deciding,
    id: Annotated[str, Path(description="A decision's id, or its review item's.")],
) -> Response:
    """Take a decision back. Another person's takes an operator, or an editor from whom nothing is hidden."""
    return await deciding(lambda to: to.undo(id, only_own=caller.undoes_only_own))

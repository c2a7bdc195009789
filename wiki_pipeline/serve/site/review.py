"""The review queue: yes, no and undo."""

from collections import Counter
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from wiki_pipeline.kinds import declared
from wiki_pipeline.link.sides import position
from wiki_pipeline.query.review import decided_for
from wiki_pipeline.serve.dependencies import CallersWiki, Rebuilds, Reviewer
from wiki_pipeline.serve.site.visit import page_router, pages_for
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.web.addresses import Addresses

router = page_router()

_ITEMS_ON_A_PAGE = 25
_RECENT_DECISIONS = 20

Field = Annotated[str, Form()]


@router.get("/review")
def queue(
    request: Request,
    caller: Reviewer,
    wiki: CallersWiki,
    rebuilder: Rebuilds,
    kind: str = "",
    skip: Annotated[int, Query(ge=0)] = 0,
    done: str = "",
) -> str:
    pages, waiting = pages_for(request), wiki.review()
    items = [item for item in waiting if kind in ("", item.kind)]
    is_operator = caller.principals is None
    # Another person's decision may name what this caller cannot read.
    decided = [one for one in decided_for(pages.view) if is_operator or one.author == caller.name]
    problem = rebuilder.outcome.problem

    def stated_value(claim_id: str | None) -> str | None:
        claim = pages.view.tables.one(Claim, claim_id=claim_id) if claim_id else None
        kind = declared(pages.view.home.vocabulary).get(claim.kind) if claim else None
        return position(kind, claim) if kind and claim else None

    return pages.render(
        "review",
        items=items[skip : skip + _ITEMS_ON_A_PAGE],
        kinds=Counter(item.kind for item in waiting),
        kind=kind,
        skip=skip,
        later=skip + _ITEMS_ON_A_PAGE if skip + _ITEMS_ON_A_PAGE < len(items) else None,
        decided=decided[::-1][:_RECENT_DECISIONS],
        done=next((one for one in decided if one.decision_id == done), None),
        stated_value=stated_value,
        busy=rebuilder.busy,
        problem=problem if is_operator else problem and "The operator can see why.",
    )


@router.post("/review")
def decide(
    caller: Reviewer,
    wiki: CallersWiki,
    rebuilder: Rebuilds,
    item: Field,
    answer: Annotated[Literal["yes", "no", "undo"], Form()] = "yes",
    keep: Field = "",
    kind: Field = "",
) -> Response:
    """`item` is a decision's id when it is undone."""
    decider, done = wiki.decide(caller.name), None
    if answer == "undo":
        decider.undo(item, only_own=caller.undoes_only_own)
    else:
        done = (decider.approve(item, keep or None) if answer == "yes" else decider.reject(item)).decision_id
    rebuilder.request(documents=False)
    return RedirectResponse(Addresses()("review", kind=kind, done=done), 303)

"""The review queue: yes, no and undo."""

from collections import Counter
from functools import partial
from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from wiki_pipeline.link.conflicts.sides import position
from wiki_pipeline.query.curating.decide import AlreadyDecided
from wiki_pipeline.query.curating.review import decided_for, is_idle
from wiki_pipeline.serve.dependencies import CallersWiki, Reviewer
from wiki_pipeline.serve.site.outcomes import Told, back_to, published
from wiki_pipeline.serve.site.visit import page_router, pages_for
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.vocabulary.kinds import declared
from wiki_pipeline.web.addresses import Addresses

router = page_router()

_ITEMS_ON_A_PAGE = 25
_DECISIONS_ON_A_PAGE = 20

Field = Annotated[str, Form()]
Skipped = Annotated[int, Query(ge=0)]


@router.get("/review")
def queue(
    request: Request,
    _: Reviewer,
    wiki: CallersWiki,
    kind: str = "",
    skip: Skipped = 0,
    older: Skipped = 0,
) -> str:
    pages, waiting = pages_for(request), wiki.review()
    items = [item for item in waiting if kind in ("", item.kind)]
    decided = list(filter(Told(request, pages.view).is_own, decided_for(pages.view)))[::-1]

    def stated_value(claim_id: str | None) -> str | None:
        claim = pages.view.tables.one(Claim, claim_id=claim_id) if claim_id else None
        kind = declared(pages.view.home.vocabulary).get(claim.kind) if claim else None
        return position(kind, claim) if kind and claim else None

    return pages.render(
        "review",
        items=items[skip : skip + _ITEMS_ON_A_PAGE],
        kinds=Counter(item.kind for item in waiting),
        kind=kind,
        later=skip + _ITEMS_ON_A_PAGE if items[skip + _ITEMS_ON_A_PAGE :] else None,
        decided=decided[older : older + _DECISIONS_ON_A_PAGE],
        older=older + _DECISIONS_ON_A_PAGE if decided[older + _DECISIONS_ON_A_PAGE :] else None,
        is_idle=partial(is_idle, pages.view),
        stated_value=stated_value,
    )


@router.post("/review")
def decide(
    request: Request,
    caller: Reviewer,
    wiki: CallersWiki,
    item: Field,
    answer: Annotated[Literal["yes", "no", "outdated", "undo"], Form()] = "yes",
    keep: Field = "",
    kind: Field = "",
    then: Field = "",
) -> Response:
    """`item` is a decision's id when it is undone."""
    decider, then = wiki.decide(caller.name), then or Addresses()("review", kind=kind)
    if answer == "undo":
        return published(request, then, undone=decider.undo(item, only_own=caller.undoes_only_own).decision_id)
    try:
        if answer == "outdated":
            decision = decider.mark_flagged(item, answer)
        else:
            decision = decider.approve(item, keep or None) if answer == "yes" else decider.reject(item)
    except AlreadyDecided as error:
        return RedirectResponse(back_to(then, again=error.decision.decision_id), 303)
    return published(request, then, done=decision.decision_id)

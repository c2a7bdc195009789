"""Curating where one reads: flags and marks on lines, concepts, and whether an answer helped."""

from typing import Annotated, Literal

from fastapi import Depends, Form, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home.view import View
from wiki_pipeline.index.terms import terms
from wiki_pipeline.link.review.decisions import signature
from wiki_pipeline.link.review.lines import Line, as_shown, is_sentence, lines_between, plain
from wiki_pipeline.query.curating import feedback
from wiki_pipeline.query.curating.review import marks_on, queue
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.serve.callers import origin_address
from wiki_pipeline.serve.dependencies import AnyCaller, CallersWiki, Reviewer
from wiki_pipeline.serve.site.outcomes import back_to, published
from wiki_pipeline.serve.site.visit import page_router, pages_for
from wiki_pipeline.store.tables.corpus import Claim, Document

router = page_router()

Field = Annotated[str, Form(max_length=4_000)]
Name = Annotated[str, Form(max_length=300)]
Offset = Annotated[int, Query(ge=0)]

_LINES_ON_A_PAGE = 40
_FEEDBACK_PER_MINUTE = 20
#: Of a source's line, this share of the words must be in what the reader pointed at.
_SHOWN_SHARE = 0.7


async def _author_of_feedback(request: Request, caller: AnyCaller, wiki: CallersWiki) -> str:
    who = caller.name or origin_address(request, wiki.home.settings.serve)
    if wait := request.app.state.feedback_rates.wait_of(who, _FEEDBACK_PER_MINUTE):
        message = f"The limit is {_FEEDBACK_PER_MINUTE} flags and votes a minute. Try again in {wait} s."
        raise HTTPException(429, message, {"Retry-After": str(wait)})
    return "an anonymous reader" if caller.is_anonymous else signature(caller.name)


Author = Annotated[str, Depends(_author_of_feedback)]


@router.get("/lines/{doc_id}")
def lines(
    request: Request,
    doc_id: str,
    start: Offset = 0,
    end: Offset = 0,
    near: Annotated[str, Query(max_length=2_000)] = "",
    then: str = "",
) -> str:
    """The lines of a cited span. `near` is the text that the reader pointed at, which narrows them."""
    pages = pages_for(request)
    view, document = pages.view, _document(pages.view, doc_id)
    found = lines_between(view.tables, document, start, end or len(document.text))
    found = _pointed_at(view, found, near) if near else found
    flags = [(item.reason, where) for item in queue(view, "flag") for where in item.evidence if where.doc_id == doc_id]

    def parameter(line: Line) -> Claim | None:
        claims = view.tables.where(Claim, section_id=line.section_id)
        stated = [claim for claim in claims if claim.kind == Kind.PARAMETER and overlap(claim, line)]
        return stated[0] if len(stated) == 1 and stated[0].extractor != "decision" else None

    return pages.render(
        "lines",
        document=document,
        lines=found[:_LINES_ON_A_PAGE],
        later=next((line.char_start for line in found[_LINES_ON_A_PAGE:]), None),
        end=end,
        back=back_to(then or pages.url(f"source/{doc_id}", start=start or None, end=end or None)),
        name_of=_name_of,
        as_shown=lambda line: as_shown(view.tables, line),
        plain=plain,
        parameter=parameter,
        is_sentence=lambda line: is_sentence(view.tables, line),
        marks_on=lambda line: marks_on(view, line),
        flags_on=lambda line: [reason for reason, where in flags if overlap(where, line)],
    )


@router.post("/lines/{doc_id}/flag")
def flag(wiki: CallersWiki, author: Author, doc_id: str, line: Field, note: Field = "", then: Field = "/") -> Response:
    view = wiki.view()
    feedback.flag(view, _line(view, doc_id, line), author, note)
    return RedirectResponse(back_to(then, said="flag"), 303)


@router.post("/lines/{doc_id}/mark")
def mark(
    request: Request,
    caller: Reviewer,
    wiki: CallersWiki,
    doc_id: str,
    line: Field,
    mark: Annotated[Literal["wrong", "outdated"], Form()] = "wrong",
    instead: Field = "",
    note: Field = "",
    then: Field = "/",
) -> Response:
    decider = wiki.decide(caller.name, feedback.checked_note(note))
    decision = decider.mark_line(_line(wiki.view(), doc_id, line), mark, instead and _filled(instead))
    return published(request, then, done=decision.decision_id)


@router.post("/defaults")
def correct_default(
    request: Request, caller: Reviewer, wiki: CallersWiki, claim: Name, default: Name = "", then: Field = "/"
) -> Response:
    decision = wiki.decide(caller.name).correct_claim(claim, {"default": _filled(default)})
    return published(request, then, done=decision.decision_id)


@router.post("/concepts")
def concept(
    request: Request,
    caller: Reviewer,
    wiki: CallersWiki,
    action: Annotated[Literal["add", "hide", "rename", "merge"], Form()],
    entity: Name = "",
    name: Name = "",
    keep: Annotated[Literal["this", "other"], Form()] = "this",
    then: Field = "/",
) -> Response:
    decider = wiki.decide(caller.name)
    match action:
        case "add":
            decision = decider.add_entity(" ".join(name.split()))
        case "hide":
            decision = decider.hide_concept(entity)
        case "rename":
            decision = decider.rename_concept(entity, name)
        case "merge":
            decision = decider.merge(*(entity, name)[:: 1 if keep == "this" else -1])
    return published(request, then, name if action != "merge" else "", done=decision.decision_id)


@router.post("/feedback")
def vote(
    wiki: CallersWiki, author: Author, q: Field, vote: Annotated[Literal["helped", "wrong"], Form()], note: Field = ""
) -> Response:
    feedback.vote(wiki.view(), q, vote == "helped", author, note)
    return RedirectResponse(back_to("/ask", q=q, said="vote"), 303)


def _filled(correction: str) -> str:
    """A blank one would take the line or its default away."""
    if not correction.strip():
        raise WikiError("Write the correction, or mark the line wrong.")
    return correction.strip()


def _document(view: View, doc_id: str) -> Document:
    if document := view.tables.one(Document, doc_id=doc_id):
        return document
    raise NotFound("There is no such document.")


def _name_of(line: Line) -> str:
    """By its words too, since a version that was published meanwhile may have another line at its offset."""
    return f"{fingerprint(line.quote)}@{line.char_start}"


def _line(view: View, doc_id: str, name: str) -> Line:
    document = _document(view, doc_id)
    every = lines_between(view.tables, document, 0, len(document.text))
    alike = {_name_of(line): line for line in every if name.startswith(fingerprint(line.quote))}
    if name not in alike and len(alike) != 1:
        raise NotFound("That line has changed since the page was shown. Go back, and load the page again.")
    return alike.get(name) or alike.popitem()[1]


def _pointed_at(view: View, found: list[Line], near: str) -> list[Line]:
    """A page rewrites its sources' markup, so lines are matched by their words. If none fits, all are offered."""
    shown, words = set(terms(near)), {line: as_shown(view.tables, line) for line in found}

    def fits(line: Line) -> bool:
        own = set(terms(words[line]))
        return len(own & shown) / max(len(own), 1) >= _SHOWN_SHARE

    return [line for line in found if words[line].split() == near.split()] or list(filter(fits, found)) or found

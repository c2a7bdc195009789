"""The review queue as it stands now, each item with its evidence."""

from typing import Any

from msgspec import Struct

from wiki_pipeline.home.view import View
from wiki_pipeline.link import find
from wiki_pipeline.link.relations import relate
from wiki_pipeline.link.review import decisions
from wiki_pipeline.link.review.corrections import withdrawn_by, written_claims
from wiki_pipeline.link.review.lines import Line, cited_line
from wiki_pipeline.link.review.places import at_its_path
from wiki_pipeline.query.curating.feedback import flagged
from wiki_pipeline.records import overlap
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tables.review import Decision, Proposal, ReviewItem
from wiki_pipeline.store.tableset import Tables

_MOST_EVIDENCE = 12


class Evidence(Struct, frozen=True):
    doc_id: str
    source: str
    path: str
    char_start: int
    char_end: int
    quote: str
    claim_id: str | None = None


class Item(Struct, frozen=True):
    id: str
    kind: str
    summary: str
    entity_ids: tuple[str, ...]
    subjects: tuple[str, ...]
    reason: str
    score: float
    evidence: list[Evidence]


def queue(view: View, kind: str | None = None) -> list[Item]:
    """Most useful first. An item leaves as soon as it is decided, before any build."""
    decided = {decision.item_id for decision in decided_for(view)}
    return [
        Item(
            row.item_id,
            row.kind,
            row.summary,
            row.entity_ids,
            row.subjects,
            row.reason,
            row.score,
            _evidence(view, row),
        )
        for row in (flagged(view) if kind == "flag" else proposals(view))
        if row.item_id not in decided and kind in (None, row.kind)
    ]


def decided_for(view: View) -> list[Decision]:
    """The decisions that hold for this reader, oldest first, whether or not a build has taken them up."""
    return view.readable(decisions.recorded(view.home))


def is_idle(view: View, decision: Decision) -> bool:
    """Whether this version has the decision, and nothing for it to act on. It acts again if that comes back."""
    tables = view.tables
    if not tables.where(Decision, decision_id=decision.decision_id):
        return False
    if "withdraw" in decision.data:
        return not tables.memo(withdrawn_by)[decision.decision_id]
    if "claim" in decision.data and decision.approved:
        return not any(written_claims(tables, decision.data["claim"]))
    if decision.kind == "conflict" and decision.approved:
        return not tables.where(Conflict, conflict_id=decision.item_id)
    if decision.kind in ("merge", "split"):
        sides = zip(decision.subjects, decision.data.get("sides", [{}, {}]), strict=True)
        return not all(find(tables, name) or _is_retitled(tables, side) for name, side in sides)
    return decision.kind in ("link", "rename") and not all(find(tables, name) for name in decision.subjects)


def _is_retitled(tables: Tables, side: dict[str, Any]) -> bool:
    """Grouping follows a name that is gone to the page that it was the title of."""
    pages = (cited for cited in side.get("evidence", ()) if cited.get("as") == "title" and not side.get("only"))
    return any(at_its_path(tables, Document, cited) for cited in pages)


def marks_on(view: View, line: Line) -> list[Decision]:
    """The decisions of this version that have withdrawn some of a line."""
    withdrawn = view.tables.memo(withdrawn_by)
    return [
        decision
        for decision in view.tables.rows(Decision)
        if any(row.doc_id == line.doc_id and overlap(row, line) for row in withdrawn.get(decision.decision_id, ()))
    ]


def proposals(view: View) -> list[Proposal]:
    """What every stage proposes in this version and what readers have flagged, whether or not it is decided."""
    found: list[Proposal] = [*flagged(view)]
    for table in all_tables().values():
        if table is ReviewItem and view.hidden:  # the stored items may name what this reader cannot see
            found += view.tables.memo(relate, view.home.vocabulary).rows(ReviewItem)
        elif issubclass(table, Proposal):
            found += view.tables.rows(table)
    return sorted(found, key=lambda row: -row.score)


def _line_on(subjects: tuple[str, ...], text: str) -> str:
    """The heading that names a subject, or else the first line."""
    headings = (line for line in text.split("\n") if line.startswith("#") and line.lstrip("# ") in subjects)
    return next(headings, text.strip().partition("\n")[0])


def _evidence(view: View, proposal: Proposal) -> list[Evidence]:
    """Its claims and, for a document that gives none of them, the quote that it cites or a line on its subject."""
    if proposal.kind == "flag" and (line := cited_line(view.tables, cited := proposal.data["claim"])):
        return [Evidence(line.doc_id, cited["source"], cited["path"], line.char_start, line.char_end, line.quote)]
    claims = (view.tables.one(Claim, claim_id=claim_id) for claim_id in proposal.claim_ids[:_MOST_EVIDENCE])
    spans: list[tuple[Document, int, str, str | None]] = [
        (view.tables.get(Document, claim.doc_id), claim.char_start, claim.quote, claim.claim_id)
        for claim in claims
        if claim
    ]
    quoted = {document.doc_id for document, *_ in spans}
    for doc_id in proposal.doc_ids[:_MOST_EVIDENCE]:
        if doc_id not in quoted and (document := view.tables.one(Document, doc_id=doc_id)):
            quote = proposal.data.get("claim", {}).get("quote") or _line_on(proposal.subjects, document.text)
            spans.append((document, document.text.find(quote), quote, None))
    return [
        Evidence(document.doc_id, document.source, document.path, start, start + len(quote), quote, claim_id)
        for document, start, quote, claim_id in spans[:_MOST_EVIDENCE]
    ]

"""The health report. The SQL models `health_*` hold its rules, and this runs them on what a reader may see."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from threading import Lock
from typing import Any

import msgspec
from msgspec import Struct

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.home import query_log
from wiki_pipeline.home.view import View
from wiki_pipeline.link.owners.upkeep import owner_key
from wiki_pipeline.link.relations import relate
from wiki_pipeline.query.curating import feedback, review
from wiki_pipeline.render.parts.review_notes import shortened
from wiki_pipeline.render.writing.citations import line_at
from wiki_pipeline.sql import database
from wiki_pipeline.sql.contents import Contents
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.health import DeadLink, Upkeep
from wiki_pipeline.store.tables.review import ReviewItem
from wiki_pipeline.store.tableset import Tables

#: Each kind of finding with its heading, in the order of the report: what misleads a reader comes first.
KINDS = {
    "unread": "Files that could not be read",
    "flagged": "Flagged by readers",
    "wrong_answer": "Answers reported as wrong",
    "contradiction": "Contradictions",
    "broken_link": "Broken links",
    "unanswered": "Questions with no answer",
    "overdue": "Overdue for review",
    "duplicate": "Near duplicates",
    "ownerless": "No owner",
    "undefined": "Named, and never defined",
}
_FINDINGS = "FROM health_findings"
_QUESTIONS = "FROM unanswered_questions"
# A question is not asked again to see whether an edit has answered it, so it has to lapse.
_QUESTIONS_LAST = timedelta(days=30)


class Place(Struct, frozen=True):
    """Where to go. `line` and the span are null if the whole document is meant."""

    source: str
    path: str
    line: int | None = None
    doc_id: str | None = None
    char_start: int | None = None
    char_end: int | None = None


class Finding(Struct, frozen=True):
    kind: str
    summary: str
    paths: tuple[str, ...]
    owners: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()
    #: For `unanswered` and `wrong_answer`, the question as it was last asked.
    question: str | None = None


class Health(Struct, frozen=True):
    findings: list[Finding]
    version: int

    def by_kind(self) -> dict[str, list[Finding]]:
        groups: dict[str, list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault(finding.kind, []).append(finding)
        return groups


def report(view: View, kind: str | None = None, owner: str | None = None) -> Health:
    """`owner` keeps the findings in documents of that owner, as `sre`, `#sre`, `@acme/sre` or "SRE team"."""
    findings = [*_findings(view), *_flagged(view), *_wrong_answers(view)]
    if view.principals is None:
        findings = [*findings, *_unanswered(view)]
    order = list(dict.fromkeys([*KINDS, *(finding.kind for finding in findings)]))
    if kind and kind not in order:
        raise WikiError(f"There is no kind of finding called “{kind}”. The kinds are {', '.join(order)}.")
    if owner and owner_key(owner) not in map(owner_key, owners := _owners(view, findings)):
        advice = "".join(f" Did you mean “{near}”?" for near in get_close_matches(owner, owners, n=1))
        raise NotFound(f"No document is owned by “{owner}”.{advice}")
    chosen = (
        finding
        for finding in findings
        if (not kind or finding.kind == kind) and (not owner or owner_key(owner) in map(owner_key, finding.owners))
    )
    return Health(sorted(chosen, key=lambda finding: order.index(finding.kind)), view.version)


def _related(view: View) -> Tables:
    """A version from an earlier release has no table of owners or of dead links."""
    return view.tables if Upkeep.table in view.manifest.tables else view.tables.memo(relate, view.home.vocabulary)


def _owners(view: View, findings: list[Finding]) -> list[str]:
    """A user's own SQL model may name others than the documents do."""
    upkeep = _related(view).rows(Upkeep)
    return sorted(
        {owner for row in upkeep for owner in row.owners} | {owner for one in findings for owner in one.owners}
    )


class _Latest:
    """The findings that were last made of some tables, for the operator and for readers."""

    def __init__(self, _: Tables) -> None:
        # Not the tables' own lock, which every page and answer would then wait for.
        self.lock = Lock()
        self.findings: dict[bool, tuple[object, list[Finding]]] = {}


def _findings(view: View) -> list[Finding]:
    """Comparing thousands of documents takes seconds, so a server does it once for each version, day and audience."""
    contents = Contents.of(view.home).needed_by([_FINDINGS])
    decided = {decision.item_id for decision in review.decided_for(view)}
    inputs, is_operator = (datetime.now(UTC).date(), decided, contents.models), view.principals is None
    latest = view.tables.memo(_Latest)
    with latest.lock:
        made_from, findings = latest.findings.get(is_operator, (None, []))
        if made_from != inputs:
            findings = _run_models(view, _rows_for(view, contents, decided))
            latest.findings[is_operator] = inputs, findings
    return findings


def _run_models(view: View, given: database.Given) -> list[Finding]:
    home, manifest = view.home, view.manifest
    if manifest.version == versions.state(home.store).version:
        manifest = versions.with_latest_bookkeeping(home.store, manifest)
    with database.connect(home, manifest, [_FINDINGS], given) as connection:
        try:
            return msgspec.convert(database.run_query(connection, _FINDINGS), list[Finding])
        except msgspec.ValidationError as error:
            raise WikiError(f"The SQL model health_findings does not give findings: {error}.") from None


def _rows_for(view: View, contents: Contents, decided: Container[str | None]) -> database.Given:
    """The tables to read in place of the stored ones."""
    tables, rows = view.tables, dict[type[Any], Sequence[Any]]()
    if view.principals is not None:
        for name in contents.stored:
            if (table := all_tables()[name]).access == "operator":
                rows[table] = ()
            elif view.hidden:
                rows[table] = tables.rows(table)
    return rows | {
        ReviewItem: [row for row in review.proposals(view) if row.kind == "conflict" and row.item_id not in decided],
        DeadLink: _related(view).rows(DeadLink),
        Upkeep: _related(view).rows(Upkeep),
    }


def _unanswered(view: View) -> list[Finding]:
    """Each leads to the document that came closest, which is where its answer may belong."""
    with database.connect(view.home, view.manifest, [_QUESTIONS]) as connection:
        query_log.attach(connection, view.home)
        questions = database.run_query(connection, _QUESTIONS)
    tables, findings = view.tables, []
    for row in questions:
        if row["last_asked"].replace(tzinfo=UTC) < datetime.now(UTC) - _QUESTIONS_LAST:
            continue
        documents = [one for path in row["nearest"] for one in tables.where(Document, path=path)][:1]
        question, times = " ".join(row["question"].split()), row["times_asked"]
        asked = f"asked {times} times, last" if times > 1 else "asked"
        advice = "Answer it in the nearest document, or a new one." if documents else "Answer it in a new document."
        summary = f"“{question}” was {asked} on {row['last_asked']:%Y-%m-%d}. {advice}"
        findings.append(_finding(view, "unanswered", summary, list(map(_whole, documents)), question))
    return findings


def _flagged(view: View) -> Iterator[Finding]:
    for item in review.queue(view, "flag"):
        (at,) = item.evidence
        line = line_at(view.tables.get(Document, at.doc_id), at.char_start)
        place = Place(at.source, at.path, line, at.doc_id, at.char_start, at.char_end)
        yield _finding(view, "flagged", f"“{shortened(at.quote)}” was {item.reason}", [place])


def _wrong_answers(view: View) -> Iterator[Finding]:
    """Each question whose last vote says so, the latest first."""
    by_question = defaultdict(list)
    for vote in reversed(feedback.votes(view)):
        by_question[vote.question.casefold()].append(vote)
    for votes in by_question.values():
        if (last := votes[0]).helped or last.at < datetime.now(UTC) - _QUESTIONS_LAST:
            continue
        helped = sum(vote.helped for vote in votes)
        summary = f"“{last.question}” got a wrong answer, says {last.author} on {last.at:%Y-%m-%d}"
        summary += f" ({len(votes) - helped} wrong, {helped} helped)." if votes[1:] else "."
        summary += f" Expected: {last.note}" * bool(last.note)
        places = [_whole(one) for path in last.paths for one in view.tables.where(Document, path=path)]
        yield _finding(view, "wrong_answer", summary, places, last.question)


def _whole(document: Document) -> Place:
    return Place(document.source, document.path, doc_id=document.doc_id)


def _finding(view: View, kind: str, summary: str, places: list[Place], question: str | None = None) -> Finding:
    upkeep, doc_ids = _related(view).rows(Upkeep), {place.doc_id for place in places}
    owners = {owner for row in upkeep if row.doc_id in doc_ids for owner in row.owners}
    paths = {place.path for place in places}
    return Finding(kind, summary, tuple(sorted(paths)), tuple(sorted(owners)), tuple(places), question)

"""What readers say of the wiki: flags on lines, and whether an answer helped.

Each is one small JSON file in the home's `feedback/` folder, outside every version.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import make_id
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.link.review.corrections import withdrawn_by
from wiki_pipeline.link.review.lines import Line, as_shown, cite_line, cited_line, mark_of
from wiki_pipeline.records import overlap
from wiki_pipeline.render.parts.review_notes import shortened
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.review import Decision, ReviewItem

LONGEST_NOTE = 1_000
#: Of one author's flags, and of their votes. Past that the oldest goes. Anonymous callers count as one author.
MOST_KEPT = 200
_LONGEST_QUESTION = 2_000
_CITATION = re.compile(r"\s*\[\d+\](?!\()")


class Flag(Struct, frozen=True):
    id: str
    author: str
    at: datetime
    note: str
    doc_id: str
    #: As `link.review.lines.cite_line` gives it.
    line: dict[str, Any]


class Vote(Struct, frozen=True):
    id: str
    author: str
    at: datetime
    #: For a wrong answer, what a right one would hold.
    note: str
    question: str
    helped: bool
    #: Its first paragraph, or None if nothing was found.
    answer: str | None
    paths: tuple[str, ...]
    version: int


Said = TypeVar("Said", Flag, Vote)


def flag(view: View, line: Line, author: str, note: str = "") -> Flag:
    """It waits in the review queue until a reviewer answers it, or the line changes."""
    cited, note = cite_line(view.tables, line), checked_note(note)
    return _keep(
        view.home, Flag(make_id("q", author, cited, note), author, datetime.now(UTC), note, line.doc_id, cited)
    )


def vote(view: View, question: str, helped: bool, author: str, note: str = "") -> Vote:
    """On the answer that this reader gets. It replaces the author's earlier vote on the question."""
    from wiki_pipeline.query.ask import ask

    question, note = " ".join(question.split()), checked_note(note)
    if not 0 < len(question) <= _LONGEST_QUESTION:
        raise WikiError(f"Give the question that was asked, in at most {_LONGEST_QUESTION:,} characters.")
    answer = ask(view, question)
    opening = answer.answer and _CITATION.split(answer.answer)[0].strip()[:LONGEST_NOTE]
    paths = tuple(dict.fromkeys(citation.path for citation in answer.citations))
    identifier, now = make_id("v", author, question.casefold()), datetime.now(UTC)
    return _keep(view.home, Vote(identifier, author, now, note, question, helped, opening, paths, answer.version))


def checked_note(text: str) -> str:
    """On one line."""
    if len(text := " ".join(text.split())) > LONGEST_NOTE:
        raise WikiError(f"A note may hold {LONGEST_NOTE:,} characters, and this one has {len(text):,}.")
    return text


def flagged(view: View) -> Iterator[ReviewItem]:
    """The flags on lines that this reader can read, and that no reviewer has marked since."""
    tables = view.tables

    def is_answered(flag: Flag, line: Line) -> bool:
        later = (row for row in tables.rows(Decision) if row.decided_at > flag.at.isoformat())
        withdrawn = (claim for row in later for claim in tables.memo(withdrawn_by).get(row.decision_id, ()))
        return any(mark_of(row) and row.doc_id == line.doc_id and overlap(row, line) for row in withdrawn)

    for one in _kept(view.home, Flag):
        document = tables.one(Document, doc_id=one.doc_id)
        line = document and cited_line(tables, one.line | {"source": document.source, "path": document.path})
        if document and line and not is_answered(one, line):
            yield ReviewItem(
                item_id=one.id,
                kind="flag",
                summary=f"{document.path}: is “{shortened(as_shown(tables, line))}” wrong?",
                reason=f"flagged by {one.author} on {one.at:%Y-%m-%d}" + f": {one.note}" * bool(one.note),
                score=0.97,
                doc_ids=(document.doc_id,),
                data={"claim": cite_line(tables, line)},
            )


def votes(view: View) -> list[Vote]:
    """Oldest first. A question may itself tell a secret, so like the log of questions they are the operator's."""
    return _kept(view.home, Vote) if view.principals is None else []


def as_cases(view: View) -> list[dict[str, Any]]:
    """For `wiki eval`: each question, by its last vote that says what a right answer holds."""
    cases: dict[str, dict[str, Any]] = {}
    for one in votes(view):
        if one.helped:
            found = {"answers": [one.answer] if one.answer else []} | ({"documents": one.paths} if one.paths else {})
            cases[one.question.casefold()] = {"question": one.question, **found}
        elif one.note:
            cases[one.question.casefold()] = {"question": one.question, "answers": [one.note]}
        elif cases.get(one.question.casefold(), {}).get("answers") == ([one.answer] if one.answer else []):
            del cases[one.question.casefold()]
    return list(cases.values())


def _keep(home: Home, said: Said) -> Said:
    folder, prefix = home.path / "feedback", f"{type(said).__name__.lower()}-{make_id('by', said.author)}"
    try:
        write_whole(folder / f"{prefix}-{said.id}.json", msgspec.json.format(msgspec.json.encode(said)) + b"\n")
    except OSError as error:
        raise WikiError(f"This wiki cannot keep feedback: {error.strerror}.") from None
    with suppress(FileNotFoundError):  # another request is dropping them
        for old in sorted(folder.glob(f"{prefix}-*.json"), key=lambda path: path.stat().st_mtime_ns)[:-MOST_KEPT]:
            old.unlink()
    return said


def _kept(home: Home, kind: type[Said]) -> list[Said]:
    found = []
    for path in (home.path / "feedback").glob(f"{kind.__name__.lower()}-*.json"):
        with suppress(FileNotFoundError, msgspec.DecodeError):
            found.append(msgspec.json.decode(path.read_bytes(), type=kind))
    return sorted(found, key=lambda one: one.at)

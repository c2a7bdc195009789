"""People's decisions, kept in the home as one small JSON file each.

Writers therefore need no lock, and branches of a Git repository merge without conflicts.
"""

import getpass
import os
from collections.abc import Container
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import msgspec

from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.hashing import make_id
from wiki_pipeline.home import Home
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.tables.review import Decision

FOLDER = "decisions"
_SOME = range(1, 1000)
_SUBJECTS_NEEDED = {"merge": (2,), "split": (2,), "link": (2,), "rename": (2,), "entity": _SOME, "hide": _SOME}


class _CitedClaim(TypedDict):
    subject: str
    kind: str
    value: str
    path: str
    quote: str
    title: NotRequired[str]
    qualifiers: NotRequired[dict[str, str]]
    # Of a marked line.
    mark: NotRequired[Literal["wrong", "outdated", "partly_overruled"]]
    instead: NotRequired[str]
    headings: NotRequired[list[str]]
    repeat: NotRequired[Annotated[int, msgspec.Meta(ge=0)]]


class _Side(TypedDict):
    evidence: list[dict[str, str]]


class _Data(TypedDict, total=False):
    """The fields of `Decision.data` that linking reads."""

    sides: tuple[_Side, _Side]
    withdraw: list[_CitedClaim]
    kept: list[_CitedClaim]
    set: dict[str, str]
    claim: _CitedClaim
    category: str | None
    predicate: str


def load(home: Home) -> list[Decision]:
    """All that linking obeys: what the settings imply, then people's decisions, oldest first."""
    linking = home.settings.linking
    scopes = {
        "sources": linking.separate_sources,
        "folders": list(linking.separate_folders),
        "names": list(linking.separate_names),
    }
    implied = [Decision("settings", "scopes", data=scopes, author="wiki.toml")] if any(scopes.values()) else []
    if linking.site_urls:
        implied.append(Decision("site", "site", data={"urls": list(linking.site_urls)}, author="wiki.toml"))
    concepts = home.settings.concepts
    named: dict[str, list[tuple[str, ...]]] = {
        "entity": list(zip(concepts.add)),
        "hide": list(zip(concepts.hide)),
        "rename": [*concepts.rename.items()],
    }
    for kind, listed in named.items():
        for names in (tuple(name.strip() for name in names) for names in listed):
            if not all(names):
                raise WikiError("wiki.toml: a name under [concepts] is empty.")
            implied.append(Decision(make_id("settings", kind, names), kind, names, author="wiki.toml"))
    return list({row.decision_id: row for row in implied}.values()) + recorded(home)


def recorded(home: Home) -> list[Decision]:
    """People's decisions, oldest first."""
    by_id = {decision.decision_id: decision for decision in _files(home).values()}
    return sorted(by_id.values(), key=lambda decision: decision.decided_at)


def signature(author: str | None) -> str:
    return author or os.environ.get("WIKI_AUTHOR") or getpass.getuser()


def record(home: Home, kind: str, *, author: str | None = None, **fields: Any) -> Decision:
    """Keeps a new decision. `fields` are further columns of `Decision`."""
    now = datetime.now(UTC)
    decision = Decision(
        decision_id=make_id("d", kind, fields, now),
        kind=kind,
        author=signature(author),
        decided_at=now.isoformat(timespec="microseconds"),
        **fields,
    )
    written = {name: value for name, value in msgspec.structs.asdict(decision).items() if value or value is False}
    path = home.path / FOLDER / f"{now:%Y-%m-%d}-{kind}-{decision.decision_id}.json"
    write_whole(path, msgspec.json.format(msgspec.json.encode(written)) + b"\n", durable=True)
    return decision


def undo(
    home: Home,
    identifier: str,
    only_by: str | None = None,
    among: Container[str] | None = None,
    author: str | None = None,
) -> Decision:
    """Removes the decision with this id, or those that answer the review item with this id.

    `only_by` is an author and `among` holds decisions' ids. Whatever they rule out counts as absent.
    `author` is who undoes it.
    """
    found = {
        path: row
        for path, row in _files(home).items()
        if identifier in (row.decision_id, row.item_id)
        and only_by in (None, row.author)
        and (among is None or row.decision_id in among)
    }
    if not found:
        raise NotFound(f"No decision has the id {identifier}. `wiki review decisions` lists them.")
    for path, row in found.items():
        home.store.save(_undoing(row.decision_id), msgspec.structs.replace(row, author=signature(author)))
        path.unlink(missing_ok=True)
    return max(found.values(), key=lambda decision: decision.decided_at)


def undone(home: Home, decision_id: str) -> Decision | None:
    """A decision that was taken back, with whoever did that as its author."""
    return home.store.load(_undoing(decision_id), Decision)


def _undoing(decision_id: str) -> str:
    return f"authors/{make_id('undo', decision_id)}.json"


def _files(home: Home) -> dict[Path, Decision]:
    found = {}
    for path in sorted((home.path / FOLDER).glob("[!.]*.json")):
        try:
            decision = msgspec.json.decode(path.read_text("utf-8-sig"), type=Decision)
            msgspec.convert(decision.data, _Data)
        except FileNotFoundError:  # undone by someone else just now
            continue
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise WikiError(f"{path} is not a decision in UTF-8 JSON: {error}. Fix or remove it.") from None
        needed = _SUBJECTS_NEEDED.get(decision.kind)
        if needed and len(decision.subjects) not in needed:
            raise WikiError(f"{path}: a decision of kind `{decision.kind}` needs {needed[0]} `subjects`.")
        found[path] = decision
    return found

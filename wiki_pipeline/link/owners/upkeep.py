"""Each document's owners, from the claims, and its review date, from its front matter."""

import calendar
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from wiki_pipeline.link.names import key
from wiki_pipeline.link.owners import codeowners
from wiki_pipeline.parse.front_matter import leaves
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.health import Upkeep
from wiki_pipeline.store.tables.knowledge import Subject
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

# Year first only: 03/04/2026 is two different days.
_DAY = re.compile(r"\s*(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?!\d)")
_INTERVAL = re.compile(r"(\d{0,4})\s*(\D+)")
_SEPARATORS = re.compile(r"[\s_-]+")


def find_upkeep(tables: Tables, vocabulary: Vocabulary) -> list[Upkeep]:
    words = vocabulary.load("health")
    roles = {_folded(name): role for role, names in words["fields"].items() for name in names}
    found, claims = [], _owner_claims(tables)
    usual = _usual_spellings(claim.value for claim in tables.where(Claim, kind=Kind.OWNER))
    for document in tables.rows(Document):
        stated: dict[str, list[str]] = {}
        for field, value in document.front_matter.items():
            if role := roles.get(_folded(field)):
                stated.setdefault(role, []).extend(_texts(value))
        owners = [usual[claim.value] for claim in claims.get(document.doc_id, ())]
        due = _due(stated, words) if stated else None
        if owners or due:
            found.append(Upkeep(document.doc_id, tuple(dict.fromkeys(owners)), due))
    return found


def owner_key(owner: str) -> str:
    """What `sre`, `#sre`, `@acme/sre` and "SRE team" share."""
    return key(owner.rpartition("/")[2].strip().lstrip("@#")).removesuffix("team")


def _usual_spellings(owners: Iterable[str]) -> dict[str, str]:
    """Each owner as most often written. Teams of one name in two organisations stay two."""
    alike = defaultdict(list)
    for owner, _ in sorted(Counter(owners).items(), key=lambda item: (item[0].startswith("#"), -item[1], item[0])):
        alike[owner_key(owner)].append(owner)
    usual: dict[str, str] = {}
    for spellings in alike.values():
        is_one = len({owner.casefold() for owner in spellings if "/" in owner}) < 2
        usual |= {owner: " ".join((spellings[0] if is_one else owner).split()) for owner in spellings}
    return usual


def _owner_claims(tables: Tables) -> dict[str, list[Claim]]:
    """By document: what it or CODEOWNERS says of its owner, or else what pages on other subjects say of its own."""
    documents = {document.doc_id: document for document in tables.rows(Document)}
    at_path = {(document.source, document.path): doc_id for doc_id, document in documents.items()}
    about = {row.doc_id: row.entity_id for row in tables.rows(Subject) if row.name == documents[row.doc_id].subject}
    own, elsewhere = defaultdict(list), defaultdict(list)
    for claim in tables.where(Claim, kind=Kind.OWNER):
        if path := claim.qualifiers.get(codeowners.PATH):
            own[at_path.get((documents[claim.doc_id].source, path))].append(claim)
        elif about.get(claim.doc_id) == claim.entity_id:
            own[claim.doc_id].append(claim)
        elif not documents[claim.doc_id].is_retired:
            elsewhere[claim.entity_id].append(claim)
    return {doc_id: own[doc_id] or elsewhere[entity_id] for doc_id, entity_id in about.items()}


def _folded(field: str) -> str:
    return _SEPARATORS.sub("", field).lower()


def _texts(value: Any) -> Iterator[str]:
    for leaf in leaves(value):
        if leaf is not None and not isinstance(leaf, bool) and (text := " ".join(str(leaf).split())):
            yield text


def _due(stated: dict[str, list[str]], words: dict[str, Any]) -> datetime | None:
    """A stated date, unless the document was reviewed since; or else the last review plus the interval."""
    reviewed = max(filter(None, map(_day, stated.get("reviewed", ()))), default=None)
    dates = [day for day in map(_day, stated.get("due", ())) if day and not (reviewed and day <= reviewed)]
    if reviewed and not dates:
        dates = [day for interval in stated.get("interval", ()) if (day := _after(reviewed, interval, words))]
    return min(dates, default=None)


def _day(text: str) -> datetime | None:
    try:
        return (
            datetime(int(found[1]), int(found[2]), int(found[3]), tzinfo=UTC) if (found := _DAY.match(text)) else None
        )
    except ValueError:
        return None


def _after(start: datetime, interval: str, words: dict[str, Any]) -> datetime | None:
    if not (found := _INTERVAL.fullmatch(interval.lower())):
        return None
    days, months = (
        int(found[1] or 1) * sum(int(size) for size, units in words[kind].items() if found[2] in units)
        for kind in ("days", "months")
    )
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    try:
        day = min(start.day, calendar.monthrange(year, month + 1)[1])
        return start.replace(year, month + 1, day) + timedelta(days) if days or months else None
    except (ValueError, OverflowError):  # past the year 9999
        return None

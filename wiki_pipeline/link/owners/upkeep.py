"""Each document's owners, from the claims, and its review date, from its front matter."""

import calendar
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from wiki_pipeline.link.entities.lookup import meant_in
from wiki_pipeline.link.inputs import Placed, header, per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.link.owners import codeowners
from wiki_pipeline.link.standing import about
from wiki_pipeline.parse.front_matter import leaves
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.health import Upkeep
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

# Year first only: 03/04/2026 is two different days.
_DAY = re.compile(r"\s*(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?!\d)")
_INTERVAL = re.compile(r"(\d{0,4})\s*(\D+)")
_SEPARATORS = re.compile(r"[\s_-]+")


class _Owner(Interim):
    #: A document's id or, where a page on another subject names the owner, an entity's.
    of: str
    name: str


@per_document(Upkeep)
def upkeep(tables: Tables, doc_id: str) -> Iterator[Upkeep]:
    """What it or CODEOWNERS says of its owner, or else what pages on other subjects say of its own."""
    words = tables.setting(Vocabulary).load("health")
    stated: dict[str, list[str]] = {}
    for field, given in header(tables, doc_id).front_matter.items():
        if role := _roles(tables.setting(Vocabulary)).get(_folded(field)):
            stated.setdefault(role, []).extend(_texts(given))
    named = tables.where(_Owner, of=doc_id) or tables.where(_Owner, of=_subject(tables, doc_id))
    owners = [usual_spellings(tables, owner_key(row.name))[row.name] for row in named]
    due = _due(stated, words) if stated else None
    if owners or due:
        yield Upkeep(doc_id, tuple(dict.fromkeys(owners)), due)


@lru_cache(maxsize=8)
def _roles(vocabulary: Vocabulary) -> dict[str, str]:
    return {_folded(name): role for role, names in vocabulary.load("health")["fields"].items() for name in names}


def _subject(tables: Tables, doc_id: str) -> str:
    return meant_in(tables, doc_id).get(header(tables, doc_id).subject, "")


class OwnerName(Interim):
    key: str
    name: str


@per_document(_Owner, OwnerName)
def owners(tables: Tables, doc_id: str) -> Iterator[Interim]:
    document = about(tables, doc_id)
    for claim in (claim for claim in tables.where(Claim, doc_id=doc_id) if claim.kind == Kind.OWNER):
        yield OwnerName(owner_key(claim.value), claim.value)
        if path := claim.qualifiers.get(codeowners.PATH):
            yield from (
                _Owner(row.doc_id, claim.value)
                for row in tables.where(Placed, place=replace(document, path=path).place)
            )
        elif claim.entity_id == _subject(tables, doc_id):
            yield _Owner(doc_id, claim.value)
        elif not document.is_retired:
            yield _Owner(claim.entity_id, claim.value)


def owner_key(owner: str) -> str:
    """What `sre`, `#sre`, `@acme/sre` and "SRE team" share."""
    return key(owner.rpartition("/")[2].strip().lstrip("@#")).removesuffix("team")


@value((OwnerName, "key"))
def usual_spellings(tables: Tables, name_key: str) -> dict[str, str]:
    """Each owner as most often written. Teams of one name in two organisations stay two."""
    counts = Counter(row.name for row in tables.where(OwnerName, key=name_key))
    spellings = sorted(counts, key=lambda owner: (owner.startswith("#"), -counts[owner], owner))
    is_one = len({owner.casefold() for owner in spellings if "/" in owner}) < 2
    return {owner: " ".join((spellings[0] if is_one else owner).split()) for owner in sorted(spellings)}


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

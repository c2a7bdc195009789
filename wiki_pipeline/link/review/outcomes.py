"""Which of a document's claims stand once people's decisions are applied. They read only the documents they cite."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import astuple

from wiki_pipeline.link.inputs import Extracted, ExtractedClaims, Placed, header, per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review.corrections import Rulings, rulings
from wiki_pipeline.link.review.places import cited_title
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.review import Decision, WithdrawnClaim
from wiki_pipeline.store.tableset import Tables

ClaimsOf = Callable[[Tables, str], Sequence[Claim]]


class InForce(Interim):
    """An input: a decision that withdraws or adds claims, less any part of it that has lapsed."""

    decision: Decision


class Ruled(Interim):
    doc_id: str
    rulings: Rulings


class _Stray(Interim):
    """A quote whose document may no longer be where a decision cites it."""

    phrase: str


class _Quoting(Interim):
    doc_id: str


class _Split(Interim):
    keys: str


def _citations(tables: Tables) -> Iterator[dict[str, Any]]:
    for data in (row.decision.data for row in tables.rows(InForce)):
        yield from (*data.get("withdraw", ()), *data.get("kept", ()), *filter(None, [data.get("claim")]))


@step(None, _Stray)
def strays(tables: Tables, _: str) -> Iterator[_Stray]:
    for cited in _citations(tables):
        at_path = (header(tables, row.doc_id) for row in tables.where(Placed, path=cited["path"]))
        if not any(row.source == cited.get("source") and row.subject == cited_title(cited) for row in at_path):
            yield _Stray(cited["quote"])


@per_document(_Quoting)
def quoting(tables: Tables, doc_id: str) -> list[_Quoting]:
    return [_Quoting(doc_id)] if tables.occurring(_Stray, tables.get(Extracted, doc_id).document.text) else []


@value(None)
def cited_documents(tables: Tables, _: str) -> list[str]:
    """The ids of all that a decision on a claim may mean, in reading order."""
    found = {row.doc_id for cited in _citations(tables) for row in tables.where(Placed, path=cited["path"])}
    if tables.rows(_Stray):
        found |= {row.doc_id for row in tables.rows(_Quoting)}
    return sorted(found, key=lambda doc_id: tables.get(Placed, doc_id).place)


def ruled(tables: Tables, claims_of: ClaimsOf) -> Iterator[tuple[str, Rulings]]:
    """For each document that a decision bears on."""
    doc_ids = cited_documents(tables)
    claims = {doc_id: claims_of(tables, doc_id) for doc_id in doc_ids}
    cited: dict[type[Any], Sequence[Any]] = {
        Document: [tables.get(Extracted, doc_id).document for doc_id in doc_ids],
        Section: [row for doc_id in doc_ids for row in tables.where(Section, doc_id=doc_id)],
        Claim: [claim for own in claims.values() for claim in own],
    }
    outcomes, added, marked = rulings(Tables(cited), [row.decision for row in tables.rows(InForce)])
    for doc_id, own in claims.items():
        named = {claim.claim_id: outcomes[claim.claim_id] for claim in own if claim.claim_id in outcomes}
        found = Rulings(
            named, [row for row in added if row.doc_id == doc_id], [row for row in marked if row.doc_id == doc_id]
        )
        if any(found):
            yield doc_id, found


def extracted_claims(tables: Tables, doc_id: str) -> Sequence[Claim]:
    return tables.get(ExtractedClaims, doc_id).claims


@step(None, Ruled)
def on_extracted(tables: Tables, _: str) -> Iterator[Ruled]:
    return (Ruled(*found) for found in ruled(tables, extracted_claims))


@step(None, _Split)
def splits(tables: Tables, _: str) -> list[_Split]:
    last = {_both(*row.subjects): row.kind for row in tables.rows(Decision) if row.kind in ("merge", "split")}
    return [_Split(keys) for keys, kind in last.items() if kind == "split"]


def _both(*names: str) -> str:
    return "\0".join(sorted(set(map(key, names))))


def applied(tables: Tables, claims: Sequence[Claim], row: Ruled | None) -> tuple[list[Claim], list[WithdrawnClaim]]:
    """Of one document's claims, those that stand, in reading order, and those that were withdrawn."""
    outcomes, added, marked = row.rulings if row else Rulings({}, [], [])
    # A page must not say "also known as" of two names that a person has split.
    aliases = (claim for claim in claims if claim.kind == Kind.ALIAS)
    outcomes = outcomes | {
        one.claim_id: None for one in aliases if tables.has(_Split, keys=_both(one.subject, one.value))
    }
    withdrawn = [WithdrawnClaim(*astuple(claim)) for claim in claims if claim.claim_id in outcomes]
    kept = [outcome for claim in claims if (outcome := outcomes.get(claim.claim_id, claim))]
    return sorted([*kept, *added], key=lambda claim: claim.char_start), [*withdrawn, *marked]


def before_gathering(tables: Tables, doc_id: str) -> tuple[list[Claim], list[WithdrawnClaim]]:
    return applied(tables, extracted_claims(tables, doc_id), tables.one(Ruled, doc_id=doc_id))

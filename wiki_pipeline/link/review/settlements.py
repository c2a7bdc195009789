"""The side that a settled conflict kept."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from wiki_pipeline.link.conflicts.literals import agree
from wiki_pipeline.link.conflicts.sides import position, same_matter
from wiki_pipeline.link.entities.lookup import find, meant_in
from wiki_pipeline.link.review.corrections import cited_claims
from wiki_pipeline.link.review.outcomes import cited_documents
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.review import Decision, WithdrawnClaim
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared, shown_as

#: Stands between a settlement's question and its answer. Older decisions keep the answer nowhere else.
KEPT = " Kept: "
#: The kinds that may state again what a sentence in dispute says.
_REPEATING = (Kind.STATEMENT, Kind.DEFINITION, *shown_as("fact"))


def kept_value(decision: Decision) -> str | None:
    """A value or, of a mutual dependency, the name of what depends. None for any other decision."""
    _, found, value = decision.summary.rpartition(KEPT)
    return value if found and decision.kind == "conflict" else None


def is_opposed(tables: Tables, withdrawn: dict[str, Any], kept: str, vocabulary: Vocabulary) -> bool:
    """Whether these tables state the side that was kept, against a claim that was withdrawn for it."""
    claims = cited_claims(tables, withdrawn.get("translates", withdrawn))
    return any(any(_opposing(tables, claim, kept, vocabulary)) for claim in claims)


def in_force(linked: Tables, decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions, less what a settlement withdrew for a claim that is now about another entity."""
    doc_ids = cited_documents(linked) if any("kept" in decision.data for decision in decisions) else []
    documents = [linked.get(Document, doc_id) for doc_id in doc_ids]
    standing, withdrawn = (
        Tables({Document: documents, Claim: [row for doc_id in doc_ids for row in linked.where(table, doc_id=doc_id)]})
        for table in (Claim, WithdrawnClaim)
    )

    def about(cited: dict[str, Any], tables: Tables) -> set[frozenset[str]]:
        claims = cited_claims(tables, cited) if cited["kind"] != Kind.DISPUTED else ()
        return {named for claim in claims if "" not in (named := _entities_of(linked, claim))}

    def left_of(decision: Decision) -> Decision:
        kept = {one for cited in decision.data.get("kept", ()) for one in about(cited, standing)}
        if not kept:  # a settlement outlasts the claim that it kept
            return decision
        left = [cited for cited in decision.data["withdraw"] if about(cited, withdrawn) <= kept]
        return replace(decision, data=decision.data | {"withdraw": left})

    return [left_of(decision) if "withdraw" in decision.data else decision for decision in decisions]


def _entities_of(linked: Tables, claim: Claim) -> frozenset[str]:
    """A name that only a withdrawn claim used is no longer among its document's subjects. "" if it is nowhere."""
    meant = meant_in(linked, claim.doc_id)
    names = [claim.subject, claim.value] if claim.kind == Kind.RELATION else [claim.subject]
    return frozenset(meant.get(name) or next((row.entity_id for row in find(linked, name)), "") for name in names)


def _opposing(tables: Tables, claim: Claim, kept: str, vocabulary: Vocabulary) -> Iterator[bool]:
    if claim.kind == Kind.RELATION:
        for other in tables.where(Claim, entity_id=_object_of(tables, claim)):
            if other.kind == Kind.RELATION and other.qualifiers["predicate"] == claim.qualifiers["predicate"]:
                yield _object_of(tables, other) == claim.entity_id
        return
    if claim.kind in _REPEATING:
        for disputed in _in_sentence(tables, claim, [Kind.DISPUTED]):
            yield from _opposing(tables, disputed, kept, vocabulary)
    if (kind := declared(vocabulary).get(claim.kind)) and kind.conflict:
        rows = tables.where(Claim, entity_id=claim.entity_id)
        rows = tables.where(Claim, kind=claim.kind) if claim.kind == Kind.DISPUTED else rows
        for group in same_matter(kind, [row for row in rows if row.kind == claim.kind]):
            if claim in group:
                values = (position(kind, row) for row in group)
                yield from (agree(kept, value, vocabulary) for value in values if value is not None)


def with_repeats(tables: Tables, wrong: list[Claim]) -> list[Claim]:
    """A value that was overruled must not stay on a page as another claim from the same sentence."""
    disputed = (claim for claim in wrong if claim.kind == Kind.DISPUTED)
    repeats = (row for claim in disputed for row in _in_sentence(tables, claim, _REPEATING) if claim.value in row.value)
    return [*wrong, *repeats]


def _in_sentence(tables: Tables, claim: Claim, kinds: Container[str]) -> list[Claim]:
    rows = tables.where(Claim, section_id=claim.section_id)
    return [row for row in rows if row.kind in kinds and overlap(row, claim)]


def _object_of(tables: Tables, relation: Claim) -> str:
    return meant_in(tables, relation.doc_id)[relation.value]

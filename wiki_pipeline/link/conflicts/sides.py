"""Which claims are about one matter, and the sides that they take, as their kind's `conflict` key declares."""

from collections.abc import Iterable, Sequence
from functools import partial

from wiki_pipeline.link.conflicts.literals import by_value
from wiki_pipeline.link.conflicts.parameters import same_parameter
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tableset import Tables, grouped
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import Declaration

#: The claims that give each value, by its first wording.
Sides = dict[str, list[Claim]]


def claims_in(tables: Tables, conflict: Conflict) -> list[Claim]:
    about = {row.claim_id: row for one in conflict.entity_ids for row in tables.where(Claim, entity_id=one)}
    return [about[claim_id] for claim_id in conflict.claim_ids]


def same_matter(kind: Declaration, claims: Sequence[Claim]) -> list[list[Claim]]:
    """One entity's claims of a kind, in groups that match in the fields `same`."""
    same = kind.conflict.same if kind.conflict else []
    if kind.name == Kind.PARAMETER:  # its name and scope are matched across translations and repeated rows
        runs, same = same_parameter(claims), [field for field in same if field not in ("parameter", "scope")]
    else:
        runs = [list(claims)]

    def matter(claim: Claim) -> tuple[str, ...]:
        return tuple(key(kind.stated(claim.value, claim.qualifiers).get(field, "")) for field in same)

    return [group for run in runs for group in grouped(run, matter).values()]


def position(kind: Declaration, claim: Claim) -> str | None:
    """What the claim gives for the field in which its kind may disagree."""
    if kind.conflict is None:
        return None
    return claim.value if kind.conflict.differs == kind.value_field else claim.qualifiers.get(kind.conflict.differs)


def sides(kind: Declaration, claims: Iterable[Claim], vocabulary: Vocabulary) -> Sides:
    stated = [(value, claim) for claim in claims if (value := position(kind, claim)) is not None]
    if kind.name == Kind.DISPUTED:  # its finder has compared the values, and has named each side
        return grouped((claim for _, claim in stated), partial(position, kind))
    if kind.value == "name" and kind.conflict and kind.conflict.differs == kind.value_field:
        spellings = {key(value): value for value, _ in reversed(stated)}
        stated = [(spellings[key(value)], claim) for value, claim in stated]
    return by_value(stated, vocabulary)


def disagreeing(kind: Declaration, claims: Sequence[Claim], vocabulary: Vocabulary) -> Sides:
    """The sides of one matter, or none if its claims can all be true."""
    found = sides(kind, claims, vocabulary) if len(claims) > 1 else {}
    if kind.conflict and kind.conflict.several:
        by_document = grouped(((value, claim) for value in found for claim in found[value]), lambda one: one[1].doc_id)
        given = {frozenset(value for value, _ in own) for own in by_document.values()}
        if not any(one.isdisjoint(other) for one in given for other in given):
            return {}
    return found if len(found) > 1 else {}


def overruled(kind: Declaration, found: Sides, kept: str) -> list[Claim]:
    """Where a document may give several, one that gives the kept value keeps its others too."""
    spared = {claim.doc_id for claim in found[kept]} if kind.conflict and kind.conflict.several else set()
    return [claim for value, group in found.items() if value != kept for claim in group if claim.doc_id not in spared]

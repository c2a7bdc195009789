"""Claims that cannot all be true."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, product

from msgspec.structs import replace

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.conflicts.parameters import name_of
from wiki_pipeline.link.conflicts.sides import Sides, disagreeing, same_matter
from wiki_pipeline.link.graph.edges import GivenEdge
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.link.standing import about as about_document
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Conflict, Entity
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.summaries import FalseAlarm
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import Declaration, declared


class _Comparable(Interim):
    #: Its kind, its entity or dispute, and its document's era.
    group: str
    place: str
    claim: Claim


class _Found(Interim):
    #: The kind's number, then reading order.
    order: tuple[int, str, int, int]
    conflict: Conflict


@step(None, Conflict)
def conflicts(tables: Tables, _: str) -> list[Conflict]:
    """Those that no person has dismissed. A conflict's id is also that of its review item."""
    dismissed = {row.item_id for row in tables.where(Decision, kind="conflict") if not row.approved}
    found: dict[str, Conflict] = {}
    for conflict in (
        *(row.conflict for row in sorted(tables.rows(_Found), key=lambda row: row.order)),
        *_cycles(tables),
    ):
        conflict_id = conflict.conflict_id
        while conflict_id in found:
            conflict_id = make_id("q", conflict_id)
        found[conflict_id] = replace(conflict, conflict_id=conflict_id)
    return [conflict for conflict in found.values() if conflict.conflict_id not in dismissed]


def _conflict(
    tables: Tables, kind: str, about: str, entity_ids: Iterable[str], claim_ids: Iterable[str], values: Iterable[str]
) -> Conflict:
    """Names and values make the id, so that a decision on it holds in any build until a value changes."""
    entity_ids = tuple(dict.fromkeys(entity_ids))
    named = sorted(key(tables.get(Entity, entity_id).name) for entity_id in entity_ids)
    # What prose is about is put in its own words, which any edit may change.
    conflict_id = make_id("q", kind, "" if kind == "prose" else about, named, sorted(values))
    return Conflict(conflict_id, kind, about, entity_ids, tuple(claim_ids))


@per_document(_Comparable)
def comparable(tables: Tables, doc_id: str) -> Iterator[_Comparable]:
    """A past version's parameters are still looked up, so they are compared among themselves."""
    document, kinds = about_document(tables, doc_id), declared(tables.setting(Vocabulary))
    for claim in tables.where(Claim, doc_id=doc_id):
        if (kind := kinds.get(claim.kind)) and kind.conflict and (kind.name == Kind.PARAMETER or not document.era):
            # Where prose names no concept, each side is a claim on its own document's subject.
            shared = claim.qualifiers.get("dispute", "") if kind.name == Kind.DISPUTED else claim.entity_id
            yield _Comparable(f"{kind.name}\0{shared}\0{document.era}", document.place, claim)


@step((_Comparable, "group"), _Found)
def disagreements(tables: Tables, group: str) -> Iterator[_Found]:
    rows, vocabulary = tables.where(_Comparable, group=group), tables.setting(Vocabulary)
    claims, kinds = [row.claim for row in rows], declared(vocabulary)
    kind = kinds[claims[0].kind]
    if kind.name == Kind.PARAMETER and len(set(map(name_of, claims))) == len(claims):
        return
    for number, matter in enumerate(same_matter(kind, claims)):
        if (sides := disagreeing(kind, matter, vocabulary)) and not _is_false_alarm(tables, kind, sides):
            opposed = [claim for side in sides.values() for claim in side]
            entity_ids, claim_ids = [one.entity_id for one in opposed], [one.claim_id for one in opposed]
            order = list(kinds).index(kind.name), rows[0].place, claims[0].char_start, number
            yield _Found(order, _conflict(tables, *_named(kind, matter[0]), entity_ids, claim_ids, sides))


def _is_false_alarm(tables: Tables, kind: Declaration, sides: Sides) -> bool:
    """Whether a model has cleared each sentence of one side against each of every other."""
    cleared = [
        {(row.left_doc_id, row.left_start), (row.right_doc_id, row.right_start)} for row in tables.rows(FalseAlarm)
    ]
    pairs = (pair for opposed in combinations(sides.values(), 2) for pair in product(*opposed))
    return kind.name == Kind.DISPUTED and all({(c.doc_id, c.char_start) for c in pair} in cleared for pair in pairs)


def _named(kind: Declaration, claim: Claim) -> tuple[str, str]:
    """The conflict's kind, and what it is about."""
    assert kind.conflict
    if kind.name == Kind.DISPUTED:
        return "prose", claim.qualifiers.get("matter", "")
    if (kind.name, kind.conflict.differs) == (Kind.PARAMETER, "default"):
        return "default", name_of(claim)
    stated = kind.stated(claim.value, claim.qualifiers)
    return "declared", ", ".join(stated[field] for field in kind.conflict.same if field in stated) or kind.name


def _cycles(tables: Tables) -> Iterator[Conflict]:
    edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    for edge in (row.relation for row in tables.where(GivenEdge, predicate="depends_on")):
        if edge.claim_id:
            edges[edge.subject_id, edge.object_id].append(edge.claim_id)
    for (first, second), forward in list(edges.items()):
        if (first, second) in edges and (backward := edges.pop((second, first), None)):
            yield _conflict(tables, "cycle", "depends_on", (first, second), (*forward, *backward), [])

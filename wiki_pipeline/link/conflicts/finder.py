"""Claims that cannot all be true."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.conflicts.parameters import name_of
from wiki_pipeline.link.conflicts.sides import Sides, disagreeing, same_matter
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict, Entity, Relation
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.summaries import FalseAlarm
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import Declaration, declared


def find_conflicts(tables: Tables, stated: Sequence[Relation], vocabulary: Vocabulary) -> list[Conflict]:
    """Those that no person has dismissed. A conflict's id is also that of its review item."""
    dismissed = {row.item_id for row in tables.where(Decision, kind="conflict") if not row.approved}
    found: dict[str, Conflict] = {}
    for kind, about, entity_ids, claim_ids, values in (*_declared(tables, vocabulary), *_cycles(stated)):
        # Names and values make the id, so that a decision on it holds in any build until a value changes.
        named = sorted(key(tables.get(Entity, entity_id).name) for entity_id in entity_ids)
        # What prose is about is put in its own words, which any edit may change.
        conflict_id = make_id("q", kind, "" if kind == "prose" else about, named, sorted(values))
        while conflict_id in found:
            conflict_id = make_id("q", conflict_id)
        found[conflict_id] = Conflict(conflict_id, kind, about, entity_ids, claim_ids)
    return [conflict for conflict in found.values() if conflict.conflict_id not in dismissed]


_Found = tuple[str, str, tuple[str, ...], tuple[str, ...], list[str]]


def _declared(tables: Tables, vocabulary: Vocabulary) -> Iterator[_Found]:
    for kind in (kind for kind in declared(vocabulary).values() if kind.conflict):
        for matter in _matters(tables, kind):
            if (sides := disagreeing(kind, matter, vocabulary)) and not _is_false_alarm(tables, kind, sides):
                claims = [claim for side in sides.values() for claim in side]
                entity_ids = tuple(dict.fromkeys(claim.entity_id for claim in claims))
                yield *_named(kind, matter[0]), entity_ids, tuple(claim.claim_id for claim in claims), list(sides)


def _is_false_alarm(tables: Tables, kind: Declaration, sides: Sides) -> bool:
    """Whether a model has cleared each sentence of one side against each of every other."""
    cleared = [
        {(row.left_doc_id, row.left_start), (row.right_doc_id, row.right_start)} for row in tables.rows(FalseAlarm)
    ]
    pairs = (pair for opposed in combinations(sides.values(), 2) for pair in product(*opposed))
    return kind.name == Kind.DISPUTED and all({(c.doc_id, c.char_start) for c in pair} in cleared for pair in pairs)


def _matters(tables: Tables, kind: Declaration) -> Iterator[list[Claim]]:
    """A past version's parameters are still looked up, so they are compared among themselves."""
    eras = {document.doc_id: document.era for document in tables.rows(Document)}
    groups = defaultdict(list)
    for claim in tables.where(Claim, kind=kind.name):
        if kind.name == Kind.PARAMETER or not eras[claim.doc_id]:
            # Where prose names no concept, each side is a claim on its own document's subject.
            groups["" if kind.name == Kind.DISPUTED else claim.entity_id, eras[claim.doc_id]].append(claim)
    for claims in groups.values():
        if kind.name != Kind.PARAMETER or len(set(map(name_of, claims))) < len(claims):
            yield from same_matter(kind, claims)


def _named(kind: Declaration, claim: Claim) -> tuple[str, str]:
    """The conflict's kind, and what it is about."""
    assert kind.conflict
    if kind.name == Kind.DISPUTED:
        return "prose", claim.qualifiers.get("matter", "")
    if (kind.name, kind.conflict.differs) == (Kind.PARAMETER, "default"):
        return "default", name_of(claim)
    stated = kind.stated(claim.value, claim.qualifiers)
    return "declared", ", ".join(stated[field] for field in kind.conflict.same if field in stated) or kind.name


def _cycles(stated: Sequence[Relation]) -> Iterator[_Found]:
    edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    for edge in stated:
        if edge.predicate == "depends_on" and edge.claim_id:
            edges[edge.subject_id, edge.object_id].append(edge.claim_id)
    for (first, second), forward in list(edges.items()):
        if (first, second) in edges and (backward := edges.pop((second, first), None)):
            yield "cycle", "depends_on", (first, second), (*forward, *backward), []

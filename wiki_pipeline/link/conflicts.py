"""Claims that cannot all be true."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.names import key
from wiki_pipeline.link.parameters import by_default, same_parameter
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict, Entity, Relation
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


def find_conflicts(tables: Tables, stated: Sequence[Relation], vocabulary: Vocabulary) -> list[Conflict]:
    """Those that no person has dismissed. A conflict's id is also that of its review item."""
    dismissed = {row.item_id for row in tables.where(Decision, kind="conflict") if not row.approved}
    found: dict[str, Conflict] = {}
    for kind, about, entity_ids, claim_ids, values in (*_defaults(tables, vocabulary), *_cycles(stated)):
        # Names and values make the id, so that a decision on it holds in any build until a value changes.
        named = sorted(key(tables.get(Entity, entity_id).name) for entity_id in entity_ids)
        conflict_id = make_id("q", kind, about, named, sorted(values))
        while conflict_id in found:
            conflict_id = make_id("q", conflict_id)
        found[conflict_id] = Conflict(conflict_id, kind, about, entity_ids, claim_ids)
    return [conflict for conflict in found.values() if conflict.conflict_id not in dismissed]


_Found = tuple[str, str, tuple[str, ...], tuple[str, ...], list[str]]


def _defaults(tables: Tables, vocabulary: Vocabulary) -> Iterator[_Found]:
    parameters = defaultdict(list)
    eras = {document.doc_id: document.era for document in tables.rows(Document)}
    for claim in tables.where(Claim, kind=Kind.PARAMETER):
        parameters[claim.entity_id, eras[claim.doc_id]].append(claim)
    for (entity_id, _), claims in parameters.items():
        if len({claim.value for claim in claims}) == len(claims):
            continue
        for parameter in same_parameter(claims):
            if len(parameter) > 1 and len(groups := by_default(parameter, vocabulary)) > 1:
                claim_ids = tuple(claim.claim_id for group in groups for claim in group)
                values = [group[0].qualifiers["default"] for group in groups]
                yield "default", parameter[0].value, (entity_id,), claim_ids, values


def _cycles(stated: Sequence[Relation]) -> Iterator[_Found]:
    edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    for edge in stated:
        if edge.predicate == "depends_on" and edge.claim_id:
            edges[edge.subject_id, edge.object_id].append(edge.claim_id)
    for (first, second), forward in list(edges.items()):
        if (first, second) in edges and (backward := edges.pop((second, first), None)):
            yield "cycle", "depends_on", (first, second), (*forward, *backward), []

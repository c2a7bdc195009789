"""Edges that no source states, but that follow from two that current sources state."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.graph.edges import GivenEdge
from wiki_pipeline.store.steps import step
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tables.models import ProposedRelation
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

# One edge into a hub must not give an edge for each one out of it. Longer paths are walked when asked for.
_MOST_FOR_EACH_EDGE = 8

_Step = tuple[Relation, Relation, str, str]  # the two edges, the predicate that follows, and who says so


@step(None, Relation)
def inferred(tables: Tables, _: str) -> list[Relation]:
    rules, proposals = tables.setting(Vocabulary).load("linking")["inference"], tables.rows(ProposedRelation)
    predicates = dict.fromkeys(rule[part] for rule in rules for part in ("first", "second", "gives"))
    edges = (
        tables.rows(GivenEdge)
        if proposals
        else [e for one in predicates for e in tables.where(GivenEdge, predicate=one)]
    )
    known = {(edge.relation.subject_id, edge.predicate, edge.relation.object_id) for edge in edges}
    given, found = [edge.relation for edge in edges if not edge.is_past], []
    for first, second, predicate, origin in chain(_by_rule(given, rules), _by_model(given, proposals)):
        ends = (first.subject_id, predicate, second.object_id)
        if first.subject_id != second.object_id and ends not in known:
            known.add(ends)
            basis = (first.relation_id, second.relation_id)
            found.append(Relation(make_id("r", ends), None, *ends, True, basis, origin))
    return found


def _by_rule(given: Sequence[Relation], rules: Sequence[dict[str, str]]) -> Iterator[_Step]:
    leaving: dict[str, dict[str, dict[str, Relation]]] = defaultdict(lambda: defaultdict(dict))
    for edge in given:
        if not edge.inferred:
            leaving[edge.predicate][edge.subject_id].setdefault(edge.object_id, edge)
    for rule in rules:
        for edges in leaving[rule["first"]].values():
            for middle, first in edges.items():
                for second in islice(leaving[rule["second"]].get(middle, {}).values(), _MOST_FOR_EACH_EDGE):
                    yield first, second, rule["gives"], "rule"


def _by_model(given: Sequence[Relation], proposals: Sequence[ProposedRelation]) -> Iterator[_Step]:
    by_claim = {edge.claim_id: edge for edge in given}
    for proposed in proposals:
        first, second = (by_claim.get(claim_id) for claim_id in proposed.claim_ids)
        if first and second and first.object_id == second.subject_id:
            yield first, second, proposed.predicate, f"model:{proposed.model}"

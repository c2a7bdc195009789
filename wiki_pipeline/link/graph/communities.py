"""Sets of entities that are more related to each other than to the rest."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from graspologic_native import leiden

from wiki_pipeline.hashing import make_id
from wiki_pipeline.store.tables.knowledge import Community, Entity, Relation

_SEED = 1
_SMALLEST = 3
_NAMED_AFTER = 3


def find_communities(entities: Sequence[Entity], relations: Sequence[Relation]) -> list[Community]:
    """Leiden over the stated edges, largest community first. A typed edge counts for more than a link."""
    # Nodes are places in name order, so that ids decide nothing.
    place = {entity.entity_id: number for number, entity in enumerate(entities)}
    weights: Counter[tuple[int, ...]] = Counter()
    for edge in relations:
        ends = tuple(sorted((place[edge.subject_id], place[edge.object_id])))
        weights[ends] = max(weights[ends], 1 if edge.predicate == "see_also" else 3)
    edges = [(str(one), str(other), float(weight)) for (one, other), weight in sorted(weights.items())]
    found, degree = defaultdict(list), Counter[int]()
    for node, label in leiden(edges, seed=_SEED)[1].items() if edges else ():
        found[label].append(int(node))
    for ends, weight in weights.items():
        degree.update(dict.fromkeys(ends, weight))
    ranked = [
        sorted(nodes, key=lambda node: (-degree[node], node)) for nodes in found.values() if len(nodes) >= _SMALLEST
    ]
    return [
        Community(
            community_id=make_id("g", entities[nodes[0]].entity_id),
            name=", ".join(entities[node].name for node in nodes[:_NAMED_AFTER]),
            entity_ids=tuple(entities[node].entity_id for node in nodes),
        )
        for nodes in sorted(ranked, key=lambda nodes: (-len(nodes), nodes[0]))
    ]

"""Sets of entities that are more related to each other than to the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from graspologic_native import leiden

from wiki_pipeline.hashing import make_id
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.knowledge import Community, Entity, Relation
from wiki_pipeline.store.tableset import Tables

_SEED = 1
_SMALLEST = 3
_NAMED_AFTER = 3


class _Node(Interim):
    entity_id: str
    name: str
    #: The other end and the weight of each edge that leaves it.
    edges: list[tuple[str, int]]


@step((Entity, "order"), _Node)
def graph_nodes(tables: Tables, order: str) -> Iterator[_Node]:
    """A typed edge counts for more than a link."""
    for entity in tables.where(Entity, order=order):
        leaving = [edge for edge in tables.where(Relation, subject_id=entity.entity_id) if not edge.follows_from]
        weights = {(edge.object_id, 1 if edge.predicate == "see_also" else 3) for edge in leaving}
        if leaving or tables.has(Relation, object_id=entity.entity_id):
            yield _Node(entity.entity_id, entity.name, sorted(weights))


@step(None, Community)
def communities(tables: Tables, _: str) -> Iterator[Community]:
    """The partition may be deferred, and so hold entities that are gone."""
    present = set(tables.keys(_Node, "entity_id"))
    for entity_ids in partition(tables):
        if len(members := tuple(filter(present.__contains__, entity_ids))) >= _SMALLEST:
            name = ", ".join(tables.get(_Node, one).name for one in members[:_NAMED_AFTER])
            yield Community(community_id=make_id("g", members[0]), name=name, entity_ids=members)


@value(None)
def partition(tables: Tables, _: str) -> list[list[str]]:
    """Leiden over the stated edges, largest community first."""
    entities = tables.rows(_Node)
    # Nodes are places in name order, so that ids decide nothing.
    place = {entity.entity_id: number for number, entity in enumerate(entities)}
    weights: Counter[tuple[int, ...]] = Counter()
    for number, entity in enumerate(entities):
        for other, weight in entity.edges:
            ends = tuple(sorted((number, place[other])))
            weights[ends] = max(weights[ends], weight)
    edges = [(str(one), str(other), float(weight)) for (one, other), weight in sorted(weights.items())]
    found, degree = defaultdict(list), Counter[int]()
    for node, label in leiden(edges, seed=_SEED)[1].items() if edges else ():
        found[label].append(int(node))
    for ends, weight in weights.items():
        degree.update(dict.fromkeys(ends, weight))
    ranked = [
        sorted(nodes, key=lambda node: (-degree[node], node)) for nodes in found.values() if len(nodes) >= _SMALLEST
    ]
    ranked.sort(key=lambda nodes: (-len(nodes), nodes[0]))
    return [[entities[node].entity_id for node in nodes] for nodes in ranked]

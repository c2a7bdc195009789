"""Walking the relations between entities: neighbourhoods and paths."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from wiki_pipeline.store.tables.knowledge import Entity, Relation
from wiki_pipeline.store.tableset import Tables

Direction = Literal["out", "in", "both"]


class Node(Struct, frozen=True):
    entity_id: str
    name: str
    category: str | None
    #: Hops from the entity that the walk began at.
    depth: int


class Edge(Struct, frozen=True):
    """One relation, with every claim that states it."""

    subject_id: str
    predicate: str
    object_id: str
    claim_ids: tuple[str, ...]
    inferred: bool
    #: Whether a person added it. No claim states it then, so it is `inferred` too.
    by_hand: bool = False

    @property
    def is_derived(self) -> bool:
        """Whether it only follows from other edges."""
        return self.inferred and not self.by_hand

    def other(self, entity_id: str) -> str:
        return self.object_id if entity_id == self.subject_id else self.subject_id


class Graph(Struct, frozen=True):
    nodes: list[Node]  # nearest first
    edges: list[Edge]
    truncated: bool


def edges(
    tables: Tables, entity_id: str, direction: Direction = "both", predicates: Collection[str] | None = None
) -> list[Edge]:
    """An entity's edges in the order that the sources state them, with links last."""
    sides = {"out": ["subject_id"], "in": ["object_id"], "both": ["subject_id", "object_id"]}[direction]
    found = [edge for side in sides for edge in tables.memo(_edges, side, entity_id)]
    wanted = [edge for edge in found if predicates is None or edge.predicate in predicates]
    return sorted(wanted, key=lambda edge: edge.predicate == "see_also")


def _edges(tables: Tables, side: str, entity_id: str) -> list[Edge]:
    alike: dict[tuple[str, str, str], list[Relation]] = {}
    for row in tables.where(Relation, **{side: entity_id}):
        alike.setdefault((row.subject_id, row.predicate, row.object_id), []).append(row)
    found = []
    for ends, rows in alike.items():
        claim_ids = tuple(row.claim_id for row in rows if row.claim_id)
        by_hand = not claim_ids and any(row.origin == "decision" for row in rows)
        found.append(Edge(*ends, claim_ids, not claim_ids, by_hand))
    return found


def strongest_first(tables: Tables, found: Iterable[Edge]) -> list[Edge]:
    """Typed before links and stated before inferred; then the most often stated; then between the best connected."""

    def order(edge: Edge) -> tuple[object, ...]:
        ends = (edge.subject_id, edge.object_id)
        reach = sum(len(tables.memo(_edges, side, end)) for end in ends for side in ("subject_id", "object_id"))
        names = [tables.get(Entity, end).name for end in ends]
        return edge.predicate == "see_also", edge.is_derived, -len(edge.claim_ids), -reach, names, edge.predicate

    return sorted(found, key=order)


def walk(
    tables: Tables,
    start: str,
    direction: Direction = "both",
    predicates: Collection[str] | None = None,
    *,
    inferred: bool = True,
    ranked: bool = False,
) -> Iterator[tuple[int, str, Edge]]:
    """Each entity that can be reached, nearest first: its depth, its id and the edge that reaches it."""
    seen = {start}
    queue = deque([(0, start)])
    while queue:
        depth, here = queue.popleft()
        found = edges(tables, here, direction, predicates)
        for edge in strongest_first(tables, found) if ranked else found:
            there = edge.other(here)
            if there not in seen and (inferred or not edge.is_derived):
                seen.add(there)
                queue.append((depth + 1, there))
                yield depth + 1, there, edge


def neighbourhood(
    tables: Tables,
    entity_id: str,
    depth: int = 1,
    predicates: Collection[str] | None = None,
    direction: Direction = "both",
    limit: int = 200,
) -> Graph:
    """At most `limit` entities within `depth` hops, itself and the most strongly tied first, and their edges."""
    depths = {entity_id: 0}
    truncated = False
    for hops, reached, _ in walk(tables, entity_id, direction, predicates, ranked=True):
        if hops > depth or len(depths) >= limit:
            truncated = hops <= depth
            break
        depths[reached] = hops
    entities = (tables.get(Entity, member) for member in depths)
    nodes = [Node(row.entity_id, row.name, row.category, depths[row.entity_id]) for row in entities]
    leaving = (edge for member in depths for edge in edges(tables, member, "out", predicates))
    return Graph(nodes, [edge for edge in leaving if edge.object_id in depths], truncated)


def path(
    tables: Tables,
    from_id: str,
    to_id: str,
    predicates: Collection[str] | None = None,
    direction: Direction = "both",
) -> list[Edge] | None:
    """A shortest chain of stated edges, in order from `from_id`, or None when there is none."""
    reached_by: dict[str, Edge] = {}
    steps = walk(tables, from_id, direction, predicates, inferred=False)
    while to_id != from_id and to_id not in reached_by:
        step = next(steps, None)
        if step is None:
            return None
        reached_by[step[1]] = step[2]
    chain = []
    while to_id != from_id:
        chain.append(reached_by[to_id])
        to_id = reached_by[to_id].other(to_id)
    return chain[::-1]

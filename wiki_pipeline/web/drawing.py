"""Lays out an entity's neighbourhood: what points at it on the left, what it points at on the right."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import accumulate, islice, takewhile
from unicodedata import east_asian_width

from wiki_pipeline.query.graph import Direction, Edge, walk
from wiki_pipeline.render.labels import Labels
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

_WIDTH, _HEIGHT = 184, 46
_COLUMN, _ROW = _WIDTH + 64, _HEIGHT + 10
_MARGIN = 4
_LETTERS = 23


@dataclass
class Box:
    entity_id: str
    name: str
    #: How it is related to the box that it hangs from.
    caption: str
    #: Hops from the centre: negative on the left.
    column: int
    y: float = 0
    x: float = 0
    inferred: bool = False
    children: list["Box"] = field(default_factory=list)

    @property
    def label(self) -> str:
        widths = accumulate(1.8 if east_asian_width(letter) in "WF" else 1 for letter in self.name)
        fitting = sum(width <= _LETTERS for width in widths)
        return self.name if fitting == len(self.name) else self.name[: fitting - 1] + "…"


@dataclass
class Drawing:
    #: The centre is first.
    boxes: list[Box]
    #: An SVG path for each edge, and whether it is inferred.
    arrows: list[tuple[str, bool]]
    width: float
    height: float
    truncated: bool
    box_size = (_WIDTH, _HEIGHT)


def draw(
    tables: Tables,
    entity_id: str,
    labels: Labels,
    *,
    depth: int = 1,
    predicates: Collection[str] | None = None,
    most: int = 8,
) -> Drawing:
    """`most` is the number of boxes on each side. Past one hop, inferred edges would only repeat paths."""
    entity = tables.get(Entity, entity_id)
    centre = Box(entity_id, entity.name, entity.category or "", 0)
    boxes, links, truncated = [centre], [], False
    sides: tuple[Direction, ...] = ("in", "out")
    for side in sides:
        steps = walk(tables, entity_id, side, predicates, inferred=depth == 1)
        reached = list(islice(takewhile(lambda step: step[0] <= depth, steps), most + 1))
        truncated |= len(reached) > most
        root = Box(entity_id, "", "", 0)
        hung = _hang(tables, root, reached[:most], labels, outgoing=side == "out")
        rows = _stack(root, 0)
        for box in hung:
            box.y -= (rows - 1) * _ROW / 2
        boxes += hung
        links += [(centre, box) for box in root.children]
        links += [(box, child) for box in hung for child in box.children]
    left, top = min(box.column for box in boxes), min(box.y for box in boxes)
    for box in boxes:
        box.x, box.y = (box.column - left) * _COLUMN + _MARGIN, box.y - top + _MARGIN
    return Drawing(
        boxes,
        [(_arrow(*sorted(ends, key=lambda box: box.x)), ends[1].inferred) for ends in links],
        max(box.x for box in boxes) + _WIDTH + _MARGIN,
        max(box.y for box in boxes) + _HEIGHT + _MARGIN,
        truncated,
    )


def _hang(
    tables: Tables, root: Box, reached: list[tuple[int, str, Edge]], labels: Labels, *, outgoing: bool
) -> list[Box]:
    """Hangs each entity from the one that it was reached through."""
    boxes: dict[str, Box] = {}
    children: dict[str, list[Box]] = defaultdict(list)
    for hops, entity_id, edge in reached:
        ground = labels("by_hand" if edge.by_hand else "inferred")
        caption = labels.predicate(edge.predicate, outgoing) + f" · {ground}" * edge.inferred
        name = tables.get(Entity, entity_id).name
        boxes[entity_id] = Box(entity_id, name, caption, hops if outgoing else -hops, inferred=edge.inferred)
        children[edge.other(entity_id)].append(boxes[entity_id])
    for box in (root, *boxes.values()):
        box.children = children[box.entity_id]
    return list(boxes.values())


def _stack(box: Box, row: int) -> int:
    """Gives each leaf a row, and centres the others on their children. Returns the next free row."""
    if not box.children:
        box.y = row * _ROW
        return row + 1
    for child in box.children:
        row = _stack(child, row)
    box.y = (box.children[0].y + box.children[-1].y) / 2
    return row


def _arrow(start: Box, end: Box) -> str:
    x1, y1, x2, y2 = start.x + _WIDTH, start.y + _HEIGHT / 2, end.x - 2, end.y + _HEIGHT / 2
    bend = (x1 + x2 - 8) / 2
    return f"M{x1:g} {y1:g}C{bend:g} {y1:g} {bend:g} {y2:g} {x2 - 8:g} {y2:g}H{x2:g}"

"""Lays out an entity's neighbourhood in columns: what points at it on the left, what it points at on the right."""

from collections.abc import Collection
from dataclasses import dataclass, field
from textwrap import wrap
from typing import NamedTuple

from wiki_pipeline.query.graph import Edge, edges, strongest_first
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.groups import categories_of
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.web.tables import width_of

_WIDEST_BOX, _GAP_SHARE = 230, 0.3
_LINE, _PADDING, _SPACE = 15, 8, 8
#: Room beside the outer columns for the arrows within them.
_MARGIN = 20
#: The mean width of a letter in a name and in a caption.
_LETTER, _SMALL_LETTER = 7.1, 5.4
_NAME_LINES = 3


@dataclass(eq=False)
class Box:
    entity_id: str
    name: str
    #: Each way in which it is related to the box that it hangs from.
    relations: list[str]
    #: Hops from the centre: negative on the left.
    column: int
    inferred: bool = False
    children: list["Box"] = field(default_factory=list)
    #: Its words as they fit, each line with whether it is a caption.
    lines: list[tuple[str, bool]] = field(default_factory=list)
    x: float = 0
    y: float = 0

    @property
    def height(self) -> int:
        return len(self.lines) * _LINE + 2 * _PADDING


class Statement(NamedTuple):
    """An edge in words."""

    subject: Box
    relation: str
    object: Box


class Arrow(NamedTuple):
    statement: Statement
    path: str
    inferred: bool
    #: Whether neither of its boxes hangs from the other.
    crossing: bool


@dataclass
class Drawing:
    #: The centre is first.
    boxes: list[Box]
    #: One for each edge between two boxes.
    arrows: list[Arrow]
    #: The centre's edges to the entities that found no room.
    left_out: list[Statement]
    truncated: bool
    box_width: float
    width: float
    height: float


def draw(
    tables: Tables,
    entity_id: str,
    labels: Labels,
    *,
    depth: int = 1,
    predicates: Collection[str] | None = None,
    most: int = 8,
    width: int = 670,
) -> Drawing:
    """Each column holds at most `most` entities, the most strongly tied, and all columns fit in `width`."""
    catalogue = tables.memo(Catalogue)

    def relation(edge: Edge, outgoing: bool = True) -> str:
        ground = labels("by_hand" if edge.by_hand else "inferred")
        return labels.predicate(edge.predicate, outgoing) + f" · {ground}" * edge.inferred

    def hanging(other: str, parent: Box, column: int) -> Box:
        ties = [edge for edge in edges(tables, other, "both", predicates) if edge.other(other) == parent.entity_id]
        relations = [relation(edge, edge.object_id == other) for edge in ties]
        return Box(other, catalogue.name(other, labels.code), relations, column, all(edge.inferred for edge in ties))

    categories = [page.title for page in categories_of(tables, entity_id, labels.code)]
    centre = Box(entity_id, catalogue.name(entity_id, labels.code), categories[:1], 0)
    boxes, columns, passed_over = {entity_id: centre}, {0: [centre]}, set()
    for hop in range(1, depth + 1):
        parents = [box for box in boxes.values() if abs(box.column) == hop - 1]
        ways = {
            edge: parent
            for parent in parents
            for edge in edges(
                tables, parent.entity_id, "both" if hop == 1 else "in" if parent.column < 0 else "out", predicates
            )
            # With more hops, inferred edges would only cut their paths short.
            if depth == 1 or not edge.is_derived
        }
        for edge in strongest_first(tables, ways):
            parent = ways[edge]
            other = edge.other(parent.entity_id)
            column = hop if other == edge.object_id else -hop
            if other in boxes:
                continue
            if len(columns.setdefault(column, [])) == most:
                passed_over.add(other)
                continue
            boxes[other] = hanging(other, parent, column)
            parent.children.append(boxes[other])
            columns[column].append(boxes[other])
    box_width, height = _place(columns, width)

    def statement(edge: Edge) -> Statement:
        ends = (edge.subject_id, edge.object_id)
        subject, target = (boxes.get(end) or Box(end, catalogue.name(end, labels.code), [], 1) for end in ends)
        return Statement(subject, relation(edge), target)

    arrows = []
    for edge in (edge for member in boxes for edge in edges(tables, member, "out", predicates)):
        if edge.object_id in boxes and edge.object_id != edge.subject_id:
            start, _, end = said = statement(edge)
            crossing = end not in start.children and start not in end.children
            arrows.append(Arrow(said, _curve(start, end, box_width), edge.inferred, crossing))
    own = strongest_first(tables, edges(tables, entity_id, "both", predicates))
    return Drawing(
        list(boxes.values()),
        arrows,
        [statement(edge) for edge in own if edge.other(entity_id) not in boxes],
        bool(passed_over - boxes.keys()),
        box_width,
        max(box.x for box in boxes.values()) + box_width + _MARGIN,
        height,
    )


def _place(columns: dict[int, list[Box]], width: int) -> tuple[float, float]:
    """Gives each box its lines and its place. Returns the width of a box and the height of the whole."""
    box_width = min(_WIDEST_BOX, (width - 2 * _MARGIN) // (len(columns) + (len(columns) - 1) * _GAP_SHARE))
    room = box_width - 2 * _PADDING
    for box in (box for column in columns.values() for box in column):
        box.lines = [(line, True) for line in _fitted(", ".join(box.relations), room / _SMALL_LETTER)]
        box.lines += [(line, False) for line in _fitted(box.name, room / _LETTER, _NAME_LINES)]
    heights = {number: sum(box.height + _SPACE for box in column) for number, column in columns.items()}
    for number in sorted(columns, key=abs):
        y = (max(heights.values()) - heights[number] + _SPACE) / 2
        # In their parents' order, so that branches do not cross.
        inner = sorted(columns[number - (number > 0) + (number < 0)], key=lambda box: box.y)
        for box in [child for parent in inner for child in parent.children if child.column == number] or inner:
            box.x, box.y = round((number - min(columns)) * box_width * (1 + _GAP_SHARE)) + _MARGIN, y
            y += box.height + _SPACE
    return box_width, max(heights.values())


def _fitted(text: str, letters: float, most: int | None = None) -> list[str]:
    return wrap(text, int(letters * len(text) / width_of(text)), max_lines=most, placeholder="…") if text else []


def _curve(start: Box, end: Box, box_width: float) -> str:
    """Between the sides that face each other. Within a column it bows outwards."""
    y1, y2 = start.y + start.height / 2, end.y + end.height / 2
    if start.column == end.column:
        x1 = x2 = start.x + box_width * (start.column > 0)
        bend = x1 + _MARGIN * (1.25 if start.column > 0 else -1.25)
    else:
        x1, x2 = start.x + box_width * (start.x < end.x), end.x + box_width * (end.x < start.x)
        bend = (x1 + x2) / 2
    tip = x2 + (6 if bend > x2 else -6)
    return f"M{x1:g} {y1:g}C{bend:g} {y1:g} {bend:g} {y2:g} {tip:g} {y2:g}H{x2:g}"

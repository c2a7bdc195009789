"""An entity's edges, as a list with their evidence and as a Mermaid graph."""

from collections.abc import Callable

from wiki_pipeline import markup
from wiki_pipeline.link.graph.edges import OWNED_BY
from wiki_pipeline.render.inputs.edges import SEE_ALSO, Edge
from wiki_pipeline.render.inputs.paths import Listed
from wiki_pipeline.render.inputs.standing import standing
from wiki_pipeline.render.inputs.surroundings import Surroundings
from wiki_pipeline.render.model import Labelled
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import literal, mermaid_label
from wiki_pipeline.store.tables.corpus import Claim

#: More arrows than this make a picture that nobody can read. The list below it has the rest.
_MOST_ARROWS = 16


def relation_groups(draft: Draft, around: Surroundings, is_shown: Callable[[Claim], bool]) -> list[Labelled]:
    """`is_shown` says whether the page already has a claim's sentence."""
    groups = []
    for edges, more in draft.edges_by_type:
        items = [_item(draft, edge, is_shown) for edge in edges] + [draft.labels("more", count=more)] * bool(more)
        label = literal(draft.labels.predicate(edges[0].predicate, edges[0].outgoing))
        groups.append(Labelled(label, [" · ".join(items)] if edges[0].predicate == SEE_ALSO else items))
    for label, entity_ids in (("longer_names", around.longer_names), ("named_with", around.companions)):
        pages = filter(None, (draft.tables.get(Listed, one).link(draft.language) for one in entity_ids))
        if links := " · ".join(draft.link(page.title, page) for page in pages):
            groups.append(Labelled(draft.labels(label), [links]))
    return groups


def mermaid(draft: Draft) -> str:
    """Typed relations, stated ones first. Plain links are drawn only when there are several and nothing else."""
    edges = [edge for edge in draft.edges if edge.predicate != SEE_ALSO]
    if not edges and len(draft.edges) > 1:
        edges = draft.edges
    edges = [edge for edge in edges if not edge.is_retired] or edges
    edges = sorted(edges, key=lambda edge: edge.is_inferred)[:_MOST_ARROWS]
    lines = ["graph LR", f"    n0([{mermaid_label(draft.page.title)}])"]
    nodes: dict[object, str] = {}
    for edge in edges:
        other = edge.page or edge.name
        if other not in nodes:
            nodes[other] = f"n{len(nodes) + 1}"
            lines.append(f"    {nodes[other]}[{mermaid_label(edge.name)}]")
        label, arrow = draft.labels.predicate(edge.predicate, True).lower(), "-->"
        if edge.is_inferred:
            label, arrow = f"{label}, {draft.labels('by_hand' if edge.by_hand else 'inferred')}", "-.->"
        start, end = ("n0", nodes[other]) if edge.outgoing else (nodes[other], "n0")
        lines.append(f"    {start} {arrow}|{mermaid_label(label)}| {end}")
    return "\n".join(lines) if edges else ""


def _item(draft: Draft, edge: Edge, is_shown: Callable[[Claim], bool]) -> str:
    labels, name = draft.labels, draft.link(edge.name, edge.page)
    if edge.by_hand:
        return f"{name} *({labels('by_hand')})*"
    if edge.is_inferred:
        names = labels("separator").join(map(literal, edge.through))
        return f"{name} *({labels('inferred_through', names=names) if names else labels('inferred')})*"
    if edge.is_retired:
        name += f" *({standing(draft.document(edge.claims[0]), labels)})*"
    unseen = edge.claims and not any(map(is_shown, edge.claims))
    if unseen and edge.predicate != OWNED_BY and draft.document(edge.claims[0]).kind == "prose":
        name += f"{labels('colon')}“{literal(markup.plain(edge.claims[0].quote))}”"
    return name + draft.cite(*edge.claims)

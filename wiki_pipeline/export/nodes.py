"""KnowledgeNode records with their revisions: all of them, or one by id."""

from collections.abc import Iterable, Iterator

import msgspec

from wiki_pipeline.access import open_view
from wiki_pipeline.errors import NotFound
from wiki_pipeline.export.knowledge_node import KnowledgeNode
from wiki_pipeline.export.node_builder import NodeBuilder
from wiki_pipeline.home.view import View
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.knowledge import Redirect


def node(view: View, node_id: str, history: Iterable[View] = ()) -> KnowledgeNode:
    """`history` is the same reader's earlier versions, newest first. A merged id gives its entity."""
    redirect = view.tables.one(Redirect, old_id=node_id)
    found = NodeBuilder(view).one(redirect.entity_id if redirect else node_id)
    if found is None:
        raise NotFound(f"There is no node {node_id}.")
    _trace([found], history)
    _trace_forward([found], view)
    return found


def files(view: View, history: Iterable[View]) -> Iterator[tuple[str, bytes]]:
    nodes = list(NodeBuilder(view).all())
    _trace(nodes, history)
    _trace_forward(nodes, view)
    yield "nodes.jsonl", msgspec.json.Encoder().encode_lines(nodes)
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(KnowledgeNode)}
    yield "knowledge_node.schema.json", msgspec.json.format(msgspec.json.encode(schema))


def _trace_forward(nodes: list[KnowledgeNode], view: View) -> None:
    """Ends each node's validity at the first later version that changes or lacks it."""
    for at in sorted(at for at in versions.kept(view.home.store) if at > view.version > 0):
        later = open_view(view.home, at, view.principals)
        builder = NodeBuilder(later)
        for current in nodes:
            after = builder.one(current.id)
            if after is None or after.version.revision_id != current.version.revision_id:
                current.version.valid_to = later.manifest.created_at
        if not (nodes := [current for current in nodes if current.version.valid_to is None]):
            return


def _trace(nodes: list[KnowledgeNode], history: Iterable[View]) -> None:
    """Follows each node back to the version in which it got its present content."""
    for earlier in history:
        builder, unchanged = NodeBuilder(earlier), []
        for current in nodes:
            before = builder.one(current.id)
            if before and before.version.revision_id == current.version.revision_id:
                current.version.valid_from = current.updated_at = before.updated_at
                unchanged.append(current)
            elif before:
                current.version.parent_revision_id = before.version.revision_id
        if not (nodes := unchanged):
            return

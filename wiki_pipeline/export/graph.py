"""Entities and relations as GraphML."""

import io
import re
from collections.abc import Iterable, Iterator

import networkx

from wiki_pipeline.home.view import View
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Community, Entity, Relation

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def files(view: View, history: Iterable[View]) -> Iterator[tuple[str, bytes]]:
    tables, graph = view.tables, networkx.MultiDiGraph()
    community = {member: row.name for row in tables.rows(Community) for member in row.entity_ids}
    for entity in tables.rows(Entity):
        texts = _texts(
            label=entity.name,
            category=entity.category,
            aliases="; ".join(entity.aliases),
            community=community.get(entity.entity_id),
        )
        graph.add_node(entity.entity_id, defined=entity.defined, **texts)
    for relation in tables.rows(Relation):
        texts = _texts(predicate=relation.predicate, origin=relation.origin)
        if relation.claim_id:
            claim = tables.get(Claim, relation.claim_id)
            texts |= _texts(path=tables.get(Document, claim.doc_id).path, quote=claim.quote)
        ends = relation.subject_id, relation.object_id
        graph.add_edge(*ends, key=relation.relation_id, inferred=relation.inferred, **texts)
    file = io.BytesIO()
    networkx.write_graphml_xml(graph, file, named_key_ids=True)
    yield "graph.graphml", file.getvalue()


def _texts(**attributes: str | None) -> dict[str, str]:
    return {name: _NOT_IN_XML.sub("\ufffd", text) for name, text in attributes.items() if text}

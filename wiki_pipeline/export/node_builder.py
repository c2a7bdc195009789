"""The rows of one version as KnowledgeNode records, before their history is known."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any
from urllib.parse import quote

from wiki_pipeline.access.rules import Condition, narrowest
from wiki_pipeline.export.knowledge_node import (
    Acl,
    Embedding,
    KnowledgeNode,
    NodeType,
    Provenance,
    Revision,
    Span,
)
from wiki_pipeline.hashing import fingerprint, make_id
from wiki_pipeline.home.view import View
from wiki_pipeline.records import Kind
from wiki_pipeline.settings.access import WIDEST_FIRST
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Community, Entity, Mention
from wiki_pipeline.store.tables.summaries import Summary


class NodeBuilder:
    """A document is a `page`, an image an `asset`, and a category a `concept`."""

    def __init__(self, view: View) -> None:
        self._view, self._tables = view, view.tables
        self._published = view.manifest.created_at or datetime.now(UTC)
        self._by_table: dict[Any, Callable[[Any], KnowledgeNode]] = {
            Document: self._page,
            Section: self._section,
            Chunk: self._chunk,
            Entity: self._entity,
            Claim: self._claim,
        }

    def all(self) -> Iterator[KnowledgeNode]:
        yield from self._grouped.values()
        for table, build in self._by_table.items():
            yield from map(build, self._tables.rows(table))

    def one(self, node_id: str) -> KnowledgeNode | None:
        for table, build in self._by_table.items():
            if row := self._tables.one(table, **{table.key[0]: node_id}):
                return build(row)
        return self._grouped.get(node_id)

    @cached_property
    def _grouped(self) -> dict[str, KnowledgeNode]:
        """The nodes that are not one row each."""
        tables, nodes = self._tables, []
        for source in dict.fromkeys(document.source for document in tables.rows(Document)):
            documents = tables.where(Document, source=source)
            origin = Provenance(f"wiki://{quote(source)}/")
            nodes.append(self._node("space", [make_id("space", source)], source, _widest(documents), origin))
        for category in sorted({entity.category for entity in tables.rows(Entity) if entity.category}):
            members = tables.where(Entity, category=category)
            documents = self._documents([key for entity in members for key in entity.doc_ids])
            path, metadata = [make_id("concept", category)], {"entity_ids": [e.entity_id for e in members]}
            nodes.append(self._node("concept", path, category, _widest(documents), _origin(documents), metadata))
        for target_id, language in dict.fromkeys((row.target_id, row.language) for row in tables.rows(Summary)):
            rows = [row for row in tables.where(Summary, target_id=target_id) if row.language == language]
            if target := tables.one(Entity, entity_id=target_id) or tables.one(Community, community_id=target_id):
                nodes.append(self._summary(target, rows))
        return {node.id: node for node in nodes}

    def _summary(self, target: Entity | Community, rows: list[Summary]) -> KnowledgeNode:
        first, documents = rows[0], self._documents([key for row in rows for key in row.doc_ids])
        above = _entity_path(target) if isinstance(target, Entity) else []
        return self._node(
            "summary",
            [*above, make_id("summary", first.target_id, first.language)],
            target.name,
            _narrowest(documents),
            _origin(documents, f"model:{first.model}"),
            {"language": first.language, "claim_ids": [key for row in rows for key in row.claim_ids]},
            body=" ".join(row.sentence for row in rows),
        )

    def _page(self, document: Document) -> KnowledgeNode:
        metadata = document.front_matter | _metadata(document) | {"author": document.author}
        path, acl = [make_id("space", document.source), document.doc_id], _narrowest([document])
        acl.inherit = False
        return self._node("page", path, document.title, acl, _origin([document]), metadata, body=document.text)

    def _section(self, section: Section) -> KnowledgeNode:
        return self._within("section", section, section, [], {})

    def _chunk(self, chunk: Chunk) -> KnowledgeNode:
        mentioned = [row.entity_id for row in self._tables.where(Mention, chunk_id=chunk.chunk_id)]
        modality = "text" if chunk.modality == "code" else chunk.modality
        metadata = {"modality": modality, "code_language": chunk.code_language, "entity_ids": mentioned}
        section = self._tables.get(Section, chunk.section_id)
        node = self._within("asset" if modality == "image" else "chunk", chunk, section, [chunk.chunk_id], metadata)
        if (model := self._view.home.settings.embedding.name) != "none":
            node.embeddings = [Embedding("chunks", model, chunk.chunk_id)]
        return node

    def _claim(self, claim: Claim) -> KnowledgeNode:
        section = self._tables.get(Section, claim.section_id)
        metadata = {"kind": claim.kind, "qualifiers": claim.qualifiers, "entity_ids": [claim.entity_id]}
        node = self._within("claim", claim, section, [claim.claim_id], metadata, claim.value)
        node.provenance.extracted_by, node.provenance.confidence = claim.extractor, claim.confidence
        return node

    def _entity(self, entity: Entity) -> KnowledgeNode:
        """Its record joins what several documents say, so it is as closed as the most closed of them."""
        claims = self._tables.where(Claim, entity_id=entity.entity_id)
        definitions = [claim for claim in claims if claim.kind == Kind.DEFINITION][:1]
        documents = self._documents([*entity.doc_ids, *(claim.doc_id for claim in definitions)])
        path, body = _entity_path(entity), "".join(claim.value for claim in definitions)
        acl, metadata = _narrowest(documents), {"concept_ids": path[:-1]}
        return self._node(
            "entity",
            path,
            entity.name,
            acl,
            _origin(documents),
            metadata,
            body=body,
            aliases=list(entity.aliases),
        )

    def _within(
        self,
        kind: NodeType,
        row: Section | Chunk | Claim,
        section: Section,
        below: list[str],
        metadata: dict[str, Any],
        title: str = "",
    ) -> KnowledgeNode:
        document = self._tables.get(Document, row.doc_id)
        path, above = [section.section_id, *below], section
        while above.parent_id:
            above = self._tables.get(Section, above.parent_id)
            path.insert(0, above.section_id)
        origin = _origin([document])
        origin.source_span = Span(row.char_start, row.char_end)
        return self._node(
            kind,
            [make_id("space", document.source), document.doc_id, *path],
            title or (document.title, *section.heading_path)[-1],
            _narrowest([document]),
            origin,
            _metadata(document) | metadata,
            heading_path=list(section.heading_path),
            body=document.text[row.char_start : row.char_end],
        )

    def _node(
        self,
        kind: NodeType,
        path: list[str],
        title: str,
        acl: Acl,
        provenance: Provenance,
        metadata: dict[str, Any] | None = None,
        **content: Any,
    ) -> KnowledgeNode:
        qualifiers = (metadata or {}).get("qualifiers") if kind == "claim" else None
        return KnowledgeNode(
            id=path[-1],
            type=kind,
            title=title,
            path=path,
            metadata=metadata or {},
            version=Revision(fingerprint(kind, title, content, qualifiers), None, self._published),
            acl=acl,
            provenance=provenance,
            updated_at=self._published,
            **content,
        )

    def _documents(self, doc_ids: list[str]) -> list[Document]:
        return [self._tables.get(Document, doc_id) for doc_id in dict.fromkeys(doc_ids)]


def _entity_path(entity: Entity) -> list[str]:
    return [make_id("concept", entity.category), entity.entity_id] if entity.category else [entity.entity_id]


def _metadata(document: Document) -> dict[str, Any]:
    return {"language": document.language, "status": document.status, "tags": list(document.tags)}


def _origin(documents: Sequence[Document], extracted_by: str | None = None) -> Provenance:
    if not documents:
        return Provenance("wiki:decisions", extracted_by="decision")
    first = documents[0]
    return Provenance(first.url or f"wiki://{quote(first.source)}/{quote(first.path)}", None, extracted_by)


def _narrowest(documents: Sequence[Document]) -> Acl:
    """For those who may read all of them."""
    conditions = [Condition(document.visibility, document.principals) for document in documents]
    common: Any = narrowest(conditions or [Condition("internal")])
    return Acl(common.visibility, list(common.principals))


def _widest(documents: Sequence[Document]) -> Acl:
    """For those who may read any of them."""
    visibility: Any = min((document.visibility for document in documents), key=WIDEST_FIRST.index, default="internal")
    listed = {principal for document in documents for principal in document.principals}
    return Acl(visibility, sorted(listed) if visibility in WIDEST_FIRST[2:] else [])

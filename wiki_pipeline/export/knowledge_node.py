"""The one record that every node of the wiki can be read as."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

NodeType = Literal["space", "page", "section", "chunk", "entity", "claim", "summary", "asset", "concept"]
Time = Annotated[datetime, Meta(tz=True)]


class Revision(Struct):
    """`revision_id` is a hash of the content. The rest is known as far back as versions are kept."""

    revision_id: str
    parent_revision_id: str | None
    valid_from: Time | None = None
    valid_to: Time | None = None


class Acl(Struct):
    """Who may read it. With `inherit`, this comes from the documents that it rests on."""

    visibility: Literal["public", "internal", "restricted", "confidential"]
    principals: list[str]
    inherit: bool = True


class Embedding(Struct):
    """A vector in the search index."""

    space: str
    model: str
    vector_ref: str


class Span(Struct):
    """Code points of the document's text."""

    char_start: int
    char_end: int


class Provenance(Struct):
    """Where it came from."""

    source_uri: str
    source_span: Span | None = None
    extracted_by: str | None = None
    confidence: float | None = None


class KnowledgeNode(Struct, kw_only=True):
    """A space, page, section, chunk, entity, claim, summary, asset or concept."""

    id: str
    type: NodeType
    title: str
    path: Annotated[list[str], Meta(description="Ancestor ids, from the root to the node itself.")]
    aliases: list[str] = []
    heading_path: list[str] = []
    body: str = ""
    metadata: Annotated[
        dict[str, Any],
        Meta(description="language, status, tags, concept_ids, entity_ids, modality, and front matter."),
    ] = {}
    version: Revision
    acl: Acl
    embeddings: list[Embedding] = []
    provenance: Provenance
    updated_at: Time

"""Entities and what joins them."""

from typing import Annotated

from wiki_pipeline.store.tables.corpus import DocId
from wiki_pipeline.store.tables.row import Row, col

EntityId = Annotated[str, col("The entity.")]
CONCEPT, GUIDE = "concept", "guide"


class Entity(Row, frozen=True):
    """A thing that the documents describe or name. Rows are in order of name."""

    table, key, access = "entities", ("entity_id",), "derived"

    entity_id: Annotated[str, col("Lasts across builds.")]
    name: Annotated[str, col("Its best name.")]
    category: Annotated[str | None, col("Its main category.")] = None
    aliases: Annotated[tuple[str, ...], col("Its other names.")] = ()
    doc_ids: Annotated[tuple[str, ...], col("The documents that its names rest on.")] = ()
    defined: Annotated[bool, col("False when documents only name it, as the object of a relation.")] = True
    kind: Annotated[str, col("`concept` for a thing, or `guide` for a document's task, question or occasion.")] = (
        CONCEPT
    )

    @property
    def order(self) -> str:
        """Sorts as the rows do. Namesakes share it."""
        return f"{self.name.casefold()}\0{self.name}"


class Name(Row, frozen=True):
    """A name or alias under its look-up key. The rows of one key are best first."""

    table, key, access = "names", ("name_key", "entity_id"), "derived"

    name_key: Annotated[str, col("The name without case or separators.")]
    entity_id: EntityId
    name: Annotated[str, col("As a document writes it.")]
    ordinary: Annotated[bool, col("True if the documents mostly use its words in their ordinary sense.")] = False


class Subject(Row, frozen=True):
    """A name as one document uses it, and the entity that it means there."""

    table, key, access = "subjects", ("doc_id", "name"), "derived"

    doc_id: DocId
    name: Annotated[str, col("As in `claims.subject`, `documents.subject` or a relation's object.")]
    entity_id: EntityId


class Redirect(Row, frozen=True):
    """An id that was merged away, and the entity that it now resolves to."""

    table, key, access = "redirects", ("old_id",), "derived"

    old_id: Annotated[str, col("The former id.")]
    entity_id: EntityId
    name_hash: Annotated[str, col("Of its former name, by which it gets the id back after a split.")] = ""


class Mention(Row, frozen=True):
    """A chunk that names an entity."""

    table, key, access = "mentions", ("chunk_id", "entity_id"), "derived"

    chunk_id: Annotated[str, col("The chunk.")]
    entity_id: EntityId


class Relation(Row, frozen=True):
    """An edge between entities: one row for each claim that states it. A link is `see_also`."""

    table, key, access = "relations", ("relation_id",), "derived"

    relation_id: Annotated[str, col("The row's id.")]
    claim_id: Annotated[str | None, col("The claim that states it; null when inferred.")]
    subject_id: Annotated[str, col("The entity that it leads from.")]
    predicate: Annotated[str, col("Its type, such as `depends_on`.")]
    object_id: Annotated[str, col("The entity that it leads to.")]
    inferred: Annotated[bool, col("True when no source states it.")] = False
    follows_from: Annotated[tuple[str, ...], col("The stated relations that imply an inferred one.")] = ()
    origin: Annotated[str, col("`claim`, `rule`, `model:NAME`, or `decision` for a person's link.")] = "claim"


class Conflict(Row, frozen=True):
    """Claims that cannot all be true."""

    table, key, access = "conflicts", ("conflict_id",), "derived"

    conflict_id: Annotated[str, col("The row's id.")]
    kind: Annotated[
        str, col("`default` (of a parameter), `prose`, `declared` (by a kind) or `cycle` (of `depends_on`).")
    ]
    about: Annotated[str, col("The parameter's name, the matter in dispute, or the predicate.")]
    entity_ids: Annotated[tuple[str, ...], col("The entities concerned.")]
    claim_ids: Annotated[tuple[str, ...], col("The claims that disagree.")]


class Community(Row, frozen=True):
    """Entities that are closely related."""

    table, key, access = "communities", ("community_id",), "derived"

    community_id: Annotated[str, col("The row's id.")]
    name: Annotated[str, col("Made of its best-connected members' names.")]
    entity_ids: Annotated[tuple[str, ...], col("Its members, best connected first.")]

"""The edges that sources state and that people add."""

from collections.abc import Iterator

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.entities.lookup import find, meant_in
from wiki_pipeline.link.graph.links import resolve
from wiki_pipeline.link.inputs import EACH_DOCUMENT, header, per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.link.owners.upkeep import OwnerName
from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim, Section
from wiki_pipeline.store.tables.knowledge import CONCEPT, Relation
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables

#: The edge from a thing to its owner, where the wiki knows the owner as a concept.
OWNED_BY = "owned_by"


class GivenEdge(Interim):
    #: Empty if a person added it.
    doc_id: str
    #: Whether a retired document states it in words.
    is_past: bool
    relation: Relation

    @property
    def predicate(self) -> str:
        return self.relation.predicate


@value((OwnerName, "name"))
def team_called(tables: Tables, name: str) -> str | None:
    return next((entity.entity_id for entity in find(tables, name) if entity.kind == CONCEPT), None)


@value(None)
def hidden_concepts(tables: Tables, _: str) -> list[str]:
    """The ids of those that people have hidden, and that a title or an extracted claim still makes an entity."""
    names = (name for decision in tables.where(Decision, kind="hide") for name in decision.subjects)
    return [entity.entity_id for name in names for entity in find(tables, name) if entity.kind != CONCEPT]


@value(EACH_DOCUMENT)
def link_targets(tables: Tables, doc_id: str) -> dict[str, str]:
    """The entity under each of a document's headings, by the heading's key, and the document's own under ""."""
    meant = meant_in(tables, doc_id)
    subjects = {row.section_id: row.subject for row in reversed(tables.where(Claim, doc_id=doc_id)) if not row.gathered}
    own = meant[header(tables, doc_id).subject]
    found = {
        key(section.heading_path[-1]): meant[subjects[section.section_id]]
        for section in reversed(tables.where(Section, doc_id=doc_id))
        if section.heading_path and section.section_id in subjects
    }
    return {anchor: entity_id for anchor, entity_id in found.items() if entity_id != own} | {"": own}


@per_document(GivenEdge, Relation)
def stated(tables: Tables, doc_id: str) -> Iterator[GivenEdge | Relation]:
    document, meant = about(tables, doc_id), meant_in(tables, doc_id)
    for claim in tables.where(Claim, doc_id=doc_id):
        if claim.kind == Kind.RELATION:
            predicate, object_id = claim.qualifiers["predicate"], meant[claim.value]
        elif claim.kind == Kind.OWNER and (team := team_called(tables, claim.value)):
            predicate, object_id = OWNED_BY, team
        elif claim.kind == Kind.LINK and (found := resolve(tables, document, claim.value)):
            targets = link_targets(tables, found[0].doc_id)
            predicate, object_id = "see_also", targets.get(key(found[1]), targets[""])
        else:
            continue
        is_hidden = claim.kind != Kind.LINK and not {object_id, claim.entity_id}.isdisjoint(hidden_concepts(tables))
        if object_id != claim.entity_id and not is_hidden:
            edge = Relation(make_id("r", claim.claim_id), claim.claim_id, claim.entity_id, predicate, object_id)
            yield from (edge, GivenEdge(doc_id, claim.kind == Kind.RELATION and document.is_retired, edge))


@step(None, GivenEdge, Relation)
def added_by_people(tables: Tables, _: str) -> Iterator[GivenEdge | Relation]:
    for decision in tables.where(Decision, kind="link"):
        subjects, objects = (find(tables, name) for name in decision.subjects)
        if subjects and objects and subjects[0] != objects[0]:
            ends = (subjects[0].entity_id, decision.data.get("predicate", "see_also"), objects[0].entity_id)
            edge = Relation(make_id("r", decision.decision_id), None, *ends, inferred=True, origin="decision")
            yield from (edge, GivenEdge("", False, edge))

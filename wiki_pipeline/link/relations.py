"""The `relations` stage: edges between entities, conflicts, communities and the review queue."""

from collections.abc import Iterator, Sequence

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.conflicts.finder import find_conflicts
from wiki_pipeline.link.entities.lookup import find
from wiki_pipeline.link.graph.communities import find_communities
from wiki_pipeline.link.graph.dead_links import find_dead_links
from wiki_pipeline.link.graph.inference import infer
from wiki_pipeline.link.graph.links import resolve
from wiki_pipeline.link.names import key
from wiki_pipeline.link.owners.upkeep import find_upkeep
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.health import DeadLink, Upkeep
from wiki_pipeline.store.tables.knowledge import CONCEPT, Community, Conflict, Entity, Relation, Subject
from wiki_pipeline.store.tables.review import Decision, ReviewItem
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: The edge from a thing to its owner, where the wiki knows the owner as a concept.
OWNED_BY = "owned_by"


def relate(tables: Tables, vocabulary: Vocabulary, *, review: bool = True) -> Tables:
    """Reads what `cluster` made. A reader's view can do without the review queue."""
    stated = list(stated_relations(tables))
    given = [*stated, *_added_by_people(tables)]
    rows: dict[type[Row], Sequence[Row]] = {
        Relation: [*given, *infer(tables, given, vocabulary)],
        Conflict: find_conflicts(tables, stated, vocabulary),
        Community: find_communities(tables.rows(Entity), given),
        DeadLink: find_dead_links(tables, stated),
        Upkeep: find_upkeep(tables, vocabulary),
    }
    if review:
        from wiki_pipeline.link.review.queue import review_items

        rows[ReviewItem] = review_items(tables.with_rows(rows), vocabulary)
    return tables.with_rows(rows)


def _added_by_people(tables: Tables) -> Iterator[Relation]:
    for decision in tables.where(Decision, kind="link"):
        subjects, objects = (find(tables, name) for name in decision.subjects)
        if subjects and objects and subjects[0] != objects[0]:
            predicate = decision.data.get("predicate", "see_also")
            ends = (subjects[0].entity_id, predicate, objects[0].entity_id)
            yield Relation(make_id("r", decision.decision_id), None, *ends, inferred=True, origin="decision")


def stated_relations(tables: Tables) -> Iterator[Relation]:
    meant = {(row.doc_id, row.name): row.entity_id for row in tables.rows(Subject)}
    documents = {row.doc_id: row for row in tables.rows(Document)}
    kinds, hidden = {Kind.RELATION, Kind.OWNER, Kind.LINK}, hidden_concepts(tables)
    for claim in (claim for claim in tables.rows(Claim) if claim.kind in kinds):
        if claim.kind == Kind.RELATION:
            predicate, object_id = claim.qualifiers["predicate"], meant[claim.doc_id, claim.value]
        elif claim.kind == Kind.OWNER:
            if not (teams := [entity for entity in find(tables, claim.value) if entity.kind == CONCEPT]):
                continue
            predicate, object_id = OWNED_BY, teams[0].entity_id
        elif found := resolve(tables, documents[claim.doc_id], claim.value):
            target, anchor = found
            subject = tables.memo(_anchors, target.doc_id).get(key(anchor)) if anchor else None
            predicate, object_id = "see_also", meant[target.doc_id, subject or target.subject]
        else:
            continue
        if object_id != claim.entity_id and (
            claim.kind == Kind.LINK or hidden.isdisjoint((object_id, claim.entity_id))
        ):
            yield Relation(make_id("r", claim.claim_id), claim.claim_id, claim.entity_id, predicate, object_id)


def hidden_concepts(tables: Tables) -> set[str]:
    """The ids of those that people have hidden, and that a title or an extracted claim still makes an entity."""
    names = (name for decision in tables.where(Decision, kind="hide") for name in decision.subjects)
    return {entity.entity_id for name in names for entity in find(tables, name) if entity.kind != CONCEPT}


def _anchors(tables: Tables, doc_id: str) -> dict[str, str]:
    """The subject under each of a document's headings, by the heading's key."""
    subjects = {row.section_id: row.subject for row in reversed(tables.where(Claim, doc_id=doc_id)) if not row.gathered}
    return {
        key(section.heading_path[-1]): subjects[section.section_id]
        for section in reversed(tables.where(Section, doc_id=doc_id))
        if section.heading_path and section.section_id in subjects
    }

"""The `relations` stage: edges between entities, conflicts, communities and the review queue."""

from collections.abc import Iterator

from wiki_pipeline.link.conflicts.finder import conflicts
from wiki_pipeline.link.graph.communities import communities
from wiki_pipeline.link.graph.dead_links import dead_links
from wiki_pipeline.link.graph.edges import GivenEdge
from wiki_pipeline.link.graph.inference import inferred
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.link.owners.upkeep import upkeep
from wiki_pipeline.link.review.queue import review_items
from wiki_pipeline.store.steps import step
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


@per_document(Relation)
def of_a_document(tables: Tables, doc_id: str) -> Iterator[Relation]:
    return (edge.relation for edge in tables.where(GivenEdge, doc_id=doc_id))


@step(None, Relation)
def of_no_document(tables: Tables, _: str) -> list[Relation]:
    return [*(edge.relation for edge in tables.where(GivenEdge, doc_id="")), *inferred(tables)]


STEPS = (of_a_document, of_no_document, conflicts, dead_links, upkeep, communities, review_items)
#: The tables that this stage makes.
MADE = tuple(dict.fromkeys(table for one in STEPS for table in one.makes))


def relate(tables: Tables, vocabulary: Vocabulary) -> Tables:
    """For linked tables that no cache holds. Each table is made when it is first read."""
    return tables.derive(STEPS, vocabulary)

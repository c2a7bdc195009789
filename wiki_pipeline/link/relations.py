"""The `relations` stage: edges between entities, conflicts, communities and the review queue."""

from wiki_pipeline.link.conflicts.finder import conflicts
from wiki_pipeline.link.graph.communities import communities
from wiki_pipeline.link.graph.dead_links import dead_links
from wiki_pipeline.link.graph.edges import GivenEdge, added_by_people, stated
from wiki_pipeline.link.graph.inference import inferred
from wiki_pipeline.link.owners.upkeep import upkeep
from wiki_pipeline.link.review.queue import review_items
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

STEPS = (stated, added_by_people, inferred, conflicts, dead_links, upkeep, communities, review_items)
#: The tables that this stage makes.
MADE = tuple(dict.fromkeys(table for one in STEPS for table in one.makes if table is not GivenEdge))


def relate(tables: Tables, vocabulary: Vocabulary) -> Tables:
    """For linked tables that no cache holds. Each table is made when it is first read."""
    return tables.derive(STEPS, vocabulary)

"""An entity's relations, as one edge for each type, direction and other end."""

from collections import defaultdict

from msgspec import Struct

from wiki_pipeline.render.inputs.paths import Given, Listed, PageRef, Stating
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tableset import Tables, grouped

SEE_ALSO = "see_also"
#: Of backlinks, and of the edges of each type, a page lists this many and counts the rest.
MOST_LISTED = 100
_MOST_CITED = 10


class Edge(Struct):
    predicate: str
    outgoing: bool
    name: str
    page: PageRef | None
    #: The first that state it, in the page's language if any do. Empty when it is inferred, or only a link.
    claims: list[Claim]
    #: Whether only retired documents state it.
    is_retired: bool
    is_inferred: bool
    #: Whether a person added it, with no source.
    by_hand: bool
    #: The names of the entities between its ends, if it follows from other edges.
    through: list[str]


def relations_of(tables: Tables, entity_id: str) -> dict[tuple[str, bool, str], list[Relation]]:
    """By predicate, whether they lead away from it, and their other end. The links to it are left out."""
    arriving = (row for row in tables.where(Relation, object_id=entity_id) if row.predicate != SEE_ALSO)
    leaving = grouped(tables.where(Relation, subject_id=entity_id), lambda row: (row.predicate, True, row.object_id))
    return leaving | grouped(arriving, lambda row: (row.predicate, False, row.subject_id))


@value((Given, "edition"))
def listed_edges(tables: Tables, edition: str) -> list[tuple[list[Edge], int]]:
    """For each predicate and direction, the most often stated, and how many more there are."""
    (entity_id, language), ranked = edition.split("\0"), defaultdict(list)
    for (predicate, outgoing, other_id), relations in relations_of(tables, entity_id).items():
        stating = [row for one in relations if one.claim_id for row in tables.where(Stating, claim_id=one.claim_id)]
        stating.sort(key=lambda row: row.is_retired)
        claims = [row.claim for row in stating if row.language == language] or [row.claim for row in stating]
        is_retired = len(stating) == len(relations) and all(row.is_retired for row in stating)
        is_inferred = all(one.inferred for one in relations)
        by_hand = is_inferred and any(one.origin == "decision" for one in relations)
        first_steps = (tables.get(Relation, relation_id) for relation_id in relations[0].follows_from[:-1])
        through = [tables.get(Listed, step.object_id).name(language) for step in first_steps]
        other = tables.get(Listed, other_id)
        name, page = other.name(language), other.link(language)
        edge = Edge(predicate, outgoing, name, page, claims[:_MOST_CITED], is_retired, is_inferred, by_hand, through)
        documents = len({row.claim.doc_id for row in stating})
        rank = is_retired, is_inferred, -documents, name.casefold(), page.path if page else "", name
        ranked[predicate == SEE_ALSO, not outgoing, predicate].append((rank, edge))
    groups = ([edge for _, edge in sorted(ranked[group], key=lambda one: one[0])] for group in sorted(ranked))
    return [(edges[:MOST_LISTED], len(edges[MOST_LISTED:])) for edges in groups]

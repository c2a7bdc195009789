"""An entity's relations, as one edge for each type, direction and other end."""

from collections import defaultdict

from msgspec import Struct

from wiki_pipeline.render.inputs.paths import Listed, PageRef, Stating
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tableset import Tables

SEE_ALSO = "see_also"
#: Of backlinks, and of the edges of each type, a page lists this many and counts the rest.
MOST_LISTED = 100


class Edge(Struct):
    predicate: str
    outgoing: bool
    name: str
    page: PageRef | None
    relations: list[Relation]
    #: Those that state it, in the page's language if any do. Empty when it is inferred, or only a link.
    claims: list[Claim]
    #: Whether only retired documents state it.
    is_retired: bool

    @property
    def is_inferred(self) -> bool:
        return all(relation.inferred for relation in self.relations)

    @property
    def by_hand(self) -> bool:
        """Whether a person added it, with no source."""
        return self.is_inferred and any(relation.origin == "decision" for relation in self.relations)


def relations_of(tables: Tables, entity_id: str) -> dict[tuple[str, bool, str], list[Relation]]:
    """By predicate, whether they lead away from it, and their other end. The links to it are left out."""
    found = defaultdict(list)
    for relation in tables.where(Relation, subject_id=entity_id):
        found[relation.predicate, True, relation.object_id].append(relation)
    for relation in tables.where(Relation, object_id=entity_id):
        if relation.predicate != SEE_ALSO:
            found[relation.predicate, False, relation.subject_id].append(relation)
    return found


def edges_of(tables: Tables, entity_id: str, language: str) -> list[list[Edge]]:
    """A list for each predicate and direction, the most often stated first."""
    ranked = defaultdict(list)
    for (predicate, outgoing, other_id), relations in relations_of(tables, entity_id).items():
        stating = [row for one in relations if one.claim_id for row in tables.where(Stating, claim_id=one.claim_id)]
        stating.sort(key=lambda row: row.is_retired)
        claims = [row.claim for row in stating if row.language == language] or [row.claim for row in stating]
        is_retired = len(stating) == len(relations) and all(row.is_retired for row in stating)
        other = tables.get(Listed, other_id)
        name, page = other.name(language), other.link(language)
        edge = Edge(predicate, outgoing, name, page, relations, claims, is_retired)
        documents = len({row.claim.doc_id for row in stating})
        rank = is_retired, edge.is_inferred, -documents, name.casefold(), page.path if page else "", name
        ranked[predicate == SEE_ALSO, not outgoing, predicate].append((rank, edge))
    return [[edge for _, edge in sorted(ranked[group], key=lambda one: one[0])] for group in sorted(ranked)]


def inferred_through(tables: Tables, inferred: Relation, language: str) -> list[str]:
    """The names of the entities between its ends."""
    steps = [tables.get(Relation, key) for key in inferred.follows_from]
    passed = dict.fromkeys(end for step in steps for end in (step.subject_id, step.object_id))
    return [
        tables.get(Listed, one).name(language) for one in passed if one not in (inferred.subject_id, inferred.object_id)
    ]

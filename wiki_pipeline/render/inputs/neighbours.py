"""What surrounds an entity: its edges, the pages that refer to it, and those that it refers to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from wiki_pipeline.link.entities.lookup import is_ordinary
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.facts import disputes
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Stating
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Mention, Relation, Subject
from wiki_pipeline.store.tableset import Tables

SEE_ALSO = "see_also"
#: Of backlinks, and of the edges of each type, a page lists this many and counts the rest.
MOST_LISTED = 100
_PLAIN_WORD = re.compile("[A-Za-z][a-z]*")


class Edge(Struct):
    """All the relations of one type between an entity and another."""

    predicate: str
    outgoing: bool
    name: str
    page: PageRef | None
    #: Those that state it, in the page's language if any do. Empty when it is inferred, or only a link.
    claims: list[Claim]
    #: None when it is stated. Otherwise the entities that it is inferred through.
    through: list[str] | None
    #: Whether the reverse is stated too, and both cannot be true.
    disputed: bool
    #: Whether a person added it, with no source.
    by_hand: bool
    #: Whether only retired documents state it.
    is_retired: bool


class Named(Struct, frozen=True):
    """The page that a name leads to."""

    page: PageRef
    #: Whether its words are mostly meant in their ordinary sense.
    is_ordinary: bool


class Naming(Interim):
    """The entities that a document names, and those of each chunk that names any."""

    doc_id: str
    entity_ids: list[str]
    passages: list[list[str]]


class _Referrer(Interim):
    """An entity whose page names another."""

    entity_id: str
    referrer: str


class Referred(Interim):
    entity_id: str
    referrers: int


class _Backlinks(Interim):
    entity_id: str
    language: str
    pages: list[PageRef]
    more: int


@per_document(Naming, _Referrer)
def namings(tables: Tables, doc_id: str) -> Iterator[Interim]:
    catalogue, passages = Catalogue(tables), []
    for chunk in tables.where(Chunk, doc_id=doc_id):
        named = [row.entity_id for row in tables.where(Mention, chunk_id=chunk.chunk_id)]
        # In code, a plain word such as `echo` or `route` seldom means the page of that name.
        if chunk.modality == "code":
            named = [one for one in named if not _PLAIN_WORD.fullmatch(catalogue.entities[one].name)]
        passages += [named] if named else []
    entity_ids = sorted({row.entity_id for row in tables.where(Subject, doc_id=doc_id)}.union(*passages))
    yield Naming(doc_id, entity_ids, passages)
    if own := catalogue.subject_of.get(doc_id):
        yield from (_Referrer(entity_id, own) for entity_id in entity_ids if entity_id != own)


@step((Listed, "entity_id"), Referred, _Backlinks)
def backlinks(tables: Tables, entity_id: str) -> Iterator[Interim]:
    if referrers := _referrers(tables, entity_id):
        yield Referred(entity_id, len(referrers))
        for language in tables.get(Listed, entity_id).pages:
            yield _backlinks(tables, entity_id, language, referrers)


def _referrers(tables: Tables, entity_id: str) -> set[str]:
    linking = (row.subject_id for row in tables.where(Relation, object_id=entity_id) if row.predicate == SEE_ALSO)
    return {row.referrer for row in tables.where(_Referrer, entity_id=entity_id)}.union(linking) - {entity_id}


def _backlinks(tables: Tables, entity_id: str, language: str, referrers: set[str]) -> _Backlinks:
    catalogue = Catalogue(tables)
    pages = filter(None, (catalogue.link_to(other, language) for other in referrers))
    found = sorted(pages, key=lambda page: (page.title.casefold(), page.path))
    return _Backlinks(entity_id, language, found[:MOST_LISTED], len(found[MOST_LISTED:]))


class Neighbours:
    def __init__(self, tables: Tables) -> None:
        self._tables, self._catalogue = tables, Catalogue(tables)

    def edges(self, entity_id: str, language: str, limit: int) -> tuple[list[Edge], dict[tuple[str, bool], int]]:
        """At most `limit` of each predicate and direction, the most often stated first, and the counts of the rest."""
        ranked = []
        for (predicate, outgoing, other_id), relations in self._relations(entity_id).items():
            page, name = self._catalogue.link_to(other_id, language), self._catalogue.name(other_id, language)
            inferred = all(relation.inferred for relation in relations)
            is_retired = len(stating := self._stating(relations)) == len(relations) and all(
                one.is_retired for one in stating
            )
            order = (predicate == SEE_ALSO, not outgoing, predicate, is_retired, inferred)
            place = (-len({one.claim.doc_id for one in stating}), name.casefold(), page.path if page else "", name)
            ranked.append((order, place, name, page, relations))
        edges, cyclic = [], disputes(self._tables, "cycle")
        counts: Counter[tuple[str, bool]] = Counter()
        for (_, incoming, predicate, retired, inferred), _, name, page, relations in sorted(
            ranked, key=lambda e: e[:2]
        ):
            counts[predicate, not incoming] += 1
            if counts[predicate, not incoming] <= limit:
                claims = self._claims(relations, language)
                through = self._through(relations[0], language) if inferred else None
                by_hand = inferred and any(relation.origin == "decision" for relation in relations)
                disputed = any(relation.claim_id in cyclic for relation in relations if relation.claim_id)
                edges.append(Edge(predicate, not incoming, name, page, claims, through, disputed, by_hand, retired))
        return edges, {group: count - limit for group, count in counts.items() if count > limit}

    def backlinks(self, entity_id: str, language: str) -> tuple[list[PageRef], int]:
        """The first pages that refer to it, and how many more do."""
        found = next(
            (row for row in self._tables.where(_Backlinks, entity_id=entity_id) if row.language == language), None
        )
        found = found or _backlinks(self._tables, entity_id, language, _referrers(self._tables, entity_id))
        return found.pages, found.more

    def related(self, entity_id: str) -> set[str]:
        """The entities at the other end of its typed relations."""
        return {other for predicate, _, other in self._relations(entity_id) if predicate != SEE_ALSO}

    def named(self, document: Document) -> dict[str, Named]:
        """The other things that a document names, by title and alias. A name that two of them share is left out."""
        own = self._catalogue.subject_of.get(document.doc_id)
        bearers: dict[str, set[PageRef]] = defaultdict(set)
        for other in set(self._tables.get(Naming, document.doc_id).entity_ids) - {own}:
            if page := self._catalogue.link_to(other, document.language):
                for name in (page.title, *self._catalogue.entities[other].aliases):
                    bearers[name].add(page)
        alone = sorted(name for name, pages in bearers.items() if len(pages) == 1)
        return {name: Named(bearers[name].pop(), is_ordinary(self._tables, name)) for name in alone}

    def _relations(self, entity_id: str) -> dict[tuple[str, bool, str], list[Relation]]:
        """By predicate, whether they lead away from it, and their other end."""
        found = defaultdict(list)
        for relation in self._tables.where(Relation, subject_id=entity_id):
            found[relation.predicate, True, relation.object_id].append(relation)
        for relation in self._tables.where(Relation, object_id=entity_id):
            if relation.predicate != SEE_ALSO:
                found[relation.predicate, False, relation.subject_id].append(relation)
        return found

    def _stating(self, relations: list[Relation]) -> list[Stating]:
        return [row for one in relations if one.claim_id for row in self._tables.where(Stating, claim_id=one.claim_id)]

    def _claims(self, relations: list[Relation], language: str) -> list[Claim]:
        rows = sorted(self._stating(relations), key=lambda row: row.is_retired)
        return [row.claim for row in rows if row.language == language] or [row.claim for row in rows]

    def _through(self, inferred: Relation, language: str) -> list[str]:
        steps = [self._tables.get(Relation, key) for key in inferred.follows_from]
        passed = dict.fromkeys(end for step in steps for end in (step.subject_id, step.object_id))
        ends = (inferred.subject_id, inferred.object_id)
        return [self._catalogue.name(entity_id, language) for entity_id in passed if entity_id not in ends]

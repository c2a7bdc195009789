"""What surrounds an entity: its edges, the pages that refer to it, and those that it refers to."""

import re
from collections import Counter, defaultdict

from msgspec import Struct

from wiki_pipeline.render.inputs.catalogue import Catalogue, PageRef
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict, Mention, Name, Relation, Subject
from wiki_pipeline.store.tableset import Tables

SEE_ALSO = "see_also"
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


class Neighbours:
    """Get it with `tables.memo(Neighbours)`."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._catalogue = tables.memo(Catalogue)
        self._cyclic = {key for row in tables.rows(Conflict) if row.kind == "cycle" for key in row.claim_ids}
        #: The entities that each document names, and the entities whose pages name or link to each entity.
        self.named_in: dict[str, set[str]] = defaultdict(set)
        self.referrers: dict[str, set[str]] = defaultdict(set)
        #: For each chunk that names any, its document and those entities.
        self.passages: dict[str, tuple[str, set[str]]] = {}
        self._ordinary = {row.name for row in tables.rows(Name) if row.ordinary}
        self._relations: dict[str, dict[tuple[str, bool, str], list[Relation]]] = defaultdict(dict)
        self._read_mentions()
        self._read_relations()

    def edges(self, entity_id: str, language: str, limit: int) -> tuple[list[Edge], dict[tuple[str, bool], int]]:
        """At most `limit` of each predicate and direction, the most often stated first, and the counts of the rest."""
        ranked = []
        for (predicate, outgoing, other_id), relations in self._relations.get(entity_id, {}).items():
            page, name = self._catalogue.link_to(other_id, language), self._catalogue.name(other_id, language)
            inferred = all(relation.inferred for relation in relations)
            is_retired = all(relation.claim_id in self._catalogue.retired_relations for relation in relations)
            order = (predicate == SEE_ALSO, not outgoing, predicate, is_retired, inferred)
            place = (-self._witnesses(relations), name.casefold(), page.path if page else "", name)
            ranked.append((order, place, name, page, relations))
        edges = []
        counts: Counter[tuple[str, bool]] = Counter()
        for (_, incoming, predicate, retired, inferred), _, name, page, relations in sorted(
            ranked, key=lambda e: e[:2]
        ):
            counts[predicate, not incoming] += 1
            if counts[predicate, not incoming] <= limit:
                claims = self._claims(relations, language)
                through = self._through(relations[0], language) if inferred else None
                by_hand = inferred and any(relation.origin == "decision" for relation in relations)
                disputed = any(relation.claim_id in self._cyclic for relation in relations)
                edges.append(Edge(predicate, not incoming, name, page, claims, through, disputed, by_hand, retired))
        return edges, {group: count - limit for group, count in counts.items() if count > limit}

    def backlinks(self, entity_id: str, language: str) -> list[PageRef]:
        pages = (self._catalogue.link_to(other, language) for other in self.referrers.get(entity_id, ()))
        return sorted(filter(None, pages), key=lambda page: (page.title.casefold(), page.path))

    def related(self, entity_id: str) -> set[str]:
        """The entities at the other end of its typed relations."""
        return {other for predicate, _, other in self._relations.get(entity_id, ()) if predicate != SEE_ALSO}

    def named(self, document: Document) -> dict[str, Named]:
        """The other things that a document names, by title and alias. A name that two of them share is left out."""
        own = self._catalogue.subject_of.get(document.doc_id)
        bearers: dict[str, set[PageRef]] = defaultdict(set)
        for other in self.named_in.get(document.doc_id, set()) - {own}:
            if page := self._catalogue.link_to(other, document.language):
                for name in (page.title, *self._catalogue.entities[other].aliases):
                    bearers[name].add(page)
        alone = sorted(name for name, pages in bearers.items() if len(pages) == 1)
        return {name: Named(bearers[name].pop(), name in self._ordinary) for name in alone}

    def _read_mentions(self) -> None:
        chunks = {chunk.chunk_id: chunk for chunk in self._tables.rows(Chunk)}
        for mention in self._tables.rows(Mention):
            chunk = chunks[mention.chunk_id]
            # In code, a plain word such as `echo` or `route` seldom means the page of that name.
            if chunk.modality != "code" or not _PLAIN_WORD.fullmatch(self._catalogue.entities[mention.entity_id].name):
                self.named_in[chunk.doc_id].add(mention.entity_id)
                self.passages.setdefault(chunk.chunk_id, (chunk.doc_id, set()))[1].add(mention.entity_id)
        for subject in self._tables.rows(Subject):
            self.named_in[subject.doc_id].add(subject.entity_id)
        for doc_id, own in self._catalogue.subject_of.items():
            for entity_id in self.named_in[doc_id] - {own}:
                self.referrers[entity_id].add(own)

    def _read_relations(self) -> None:
        for relation in self._tables.rows(Relation):
            subject, predicate, target = relation.subject_id, relation.predicate, relation.object_id
            if subject == target:
                continue
            self._relations[subject].setdefault((predicate, True, target), []).append(relation)
            if predicate == SEE_ALSO:
                self.referrers[target].add(subject)
            else:
                self._relations[target].setdefault((predicate, False, subject), []).append(relation)

    def _witnesses(self, relations: list[Relation]) -> int:
        """How many documents state it."""
        claims = (self._catalogue.relation_claims.get(relation.claim_id or "") for relation in relations)
        return len({claim.doc_id for claim in claims if claim})

    def _claims(self, relations: list[Relation], language: str) -> list[Claim]:
        stating, documents = self._catalogue.relation_claims, self._catalogue.documents
        claims = [claim for relation in relations if (claim := stating.get(relation.claim_id or ""))]
        claims.sort(key=lambda claim: documents[claim.doc_id].is_retired)
        return [claim for claim in claims if documents[claim.doc_id].language == language] or claims

    def _through(self, inferred: Relation, language: str) -> list[str]:
        steps = [self._tables.get(Relation, key) for key in inferred.follows_from]
        passed = dict.fromkeys(end for step in steps for end in (step.subject_id, step.object_id))
        ends = (inferred.subject_id, inferred.object_id)
        return [self._catalogue.name(entity_id, language) for entity_id in passed if entity_id not in ends]

"""What is known of each entity that bears on merging it with another."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from wiki_pipeline.link.lookup import find
from wiki_pipeline.link.names import key
from wiki_pipeline.link.scopes import Scopes
from wiki_pipeline.link.uses import GENERATED
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity, Subject
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_AT_LENGTH = 600  # characters of claims
_BEST_EVIDENCE: dict[str, int] = {Kind.DEFINITION: 0, Kind.PASSAGE: 1, Kind.ALIAS: 2}
_LONGEST_CITATION = 300


class Profile(Struct, eq=False, gc=False):
    entity: Entity
    place: int  # in order of name
    claims: int = 0
    characters: int = 0
    #: The claim that best shows what it is or, if nothing describes it, how it is used.
    evidence: Claim | None = None
    described_in: set[str] = set()

    @property
    def at_length(self) -> bool:
        return self.characters >= _AT_LENGTH


class Profiles:
    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._documents = {row.doc_id: row for row in tables.rows(Document)}
        self._scopes = Scopes(tables.rows(Decision), vocabulary)
        self._meant = {(row.doc_id, row.name): row.entity_id for row in tables.rows(Subject)}
        self._apart: set[frozenset[str | None]] = set()
        self.by_id = {row.entity_id: Profile(row, place) for place, row in enumerate(tables.rows(Entity))}
        self._read(tables.rows(Claim))
        for verdict in tables.rows(Verdict):
            if verdict.verdict == "SEPARATE":
                self._apart.add(frozenset(side.entity.entity_id for side in self.judged(verdict)))
        for decision in tables.where(Decision, kind="split"):
            left, right = (find(tables, name) for name in decision.subjects)
            self._apart |= {frozenset((one.entity_id, other.entity_id)) for one in left for other in right}
        #: Tables of a warehouse and documents with generic titles are never proposed for a merge.
        self.candidates = [
            profile
            for profile in self.by_id.values()
            if key(profile.entity.name) not in self._scopes.generic
            and any(self._documents[doc_id].kind not in GENERATED for doc_id in profile.entity.doc_ids)
        ]
        self._scopes_of: dict[int, set[tuple[str, str]]] = defaultdict(set)
        scope_of = {doc_id: self._scopes.of(row) for doc_id, row in self._documents.items()}
        for profile in self.candidates:
            self._scopes_of[profile.place] = {scope_of[doc_id] for doc_id in profile.entity.doc_ids}

    def _read(self, claims: Iterable[Claim]) -> None:
        by_id, rank, relation = self.by_id, _BEST_EVIDENCE.get, Kind.RELATION.value
        for claim in claims:
            profile = by_id[claim.entity_id]
            profile.claims += 1
            profile.characters += len(claim.quote)
            profile.described_in.add(claim.doc_id)
            if (held := profile.evidence) is None or rank(claim.kind, 3) < rank(held.kind, 3):
                profile.evidence = claim
            if claim.kind == relation:
                target = by_id[self._meant[claim.doc_id, claim.value]]
                self._apart.add(frozenset((claim.entity_id, target.entity.entity_id)))
                target.evidence = target.evidence or claim

    def judged(self, verdict: Verdict) -> list[Profile]:
        """The two entities of a verdict, or fewer if a name is no longer used."""
        sides = ((verdict.left_doc_id, verdict.left_name), (verdict.right_doc_id, verdict.right_name))
        return [self.by_id[self._meant[side]] for side in sides if side in self._meant]

    def known_apart(self, one: Profile, other: Profile) -> bool:
        """Whether a person, a model, a setting or a relation between them says that they are two."""
        return (
            frozenset((one.entity.entity_id, other.entity.entity_id)) in self._apart
            or (key(one.entity.name) == key(other.entity.name) and one.entity.defined == other.entity.defined)
            or not self.share_a_scope(one, other)
        )

    def share_a_scope(self, one: Profile, other: Profile) -> bool:
        return not self._scopes_of[one.place].isdisjoint(self._scopes_of[other.place])

    def told_apart(self, one: Profile, other: Profile) -> bool:
        """Whether the documents treat them as two: each at length, or both side by side."""
        return (one.at_length and other.at_length) or not one.described_in.isdisjoint(other.described_in)

    def documents(self, profile: Profile) -> Iterable[Document]:
        return (self._documents[doc_id] for doc_id in profile.entity.doc_ids)

    def use(self, profile: Profile) -> tuple[Document, str]:
        """A document that names the entity, and its name there: that of its evidence, if it has any."""
        if claim := profile.evidence:
            named = claim.subject if claim.entity_id == profile.entity.entity_id else claim.value
            return self._documents[claim.doc_id], named
        return self._documents[profile.entity.doc_ids[0]], profile.entity.name


def cite_document(document: Document, name: str) -> dict[str, Any]:
    """How a decision names a document: by its path and, in case that changes, by its longest line."""
    longest = max(document.text.split("\n"), key=len).strip()
    role = "title" if document.subject == name else "mention"
    return {
        "source": document.source,
        "path": document.path,
        "as": role,
        "quote": longest[:_LONGEST_CITATION],
    }

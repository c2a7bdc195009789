"""What is known of each entity that bears on merging it with another."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import Any

from msgspec import Struct

from wiki_pipeline.link.entities.lookup import find
from wiki_pipeline.link.entities.scopes import Scopes
from wiki_pipeline.link.entities.uses import GENERATED
from wiki_pipeline.link.names import is_acronym, key, words
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import GUIDE, Entity, Subject
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_STUB, _AT_LENGTH = 100, 600  # characters of claims
_TELLING = 5  # words
_WIDELY_NAMED = 3  # documents
_BEST_EVIDENCE: dict[str, int] = {Kind.DEFINITION: 0, Kind.PASSAGE: 1, Kind.ALIAS: 2}
_LONGEST_CITATION = 300
_MOST_DOCUMENTS_READ = 10


class Profile(Struct, eq=False, gc=False):
    entity: Entity
    place: int  # in order of name
    claims: int = 0
    characters: int = 0
    #: The claim that best shows what it is or, if nothing describes it, how it is used.
    evidence: Claim | None = None
    described_in: set[str] = set()
    #: The ids of the entities that a relation joins it to.
    neighbours: set[str] = set()

    @property
    def at_length(self) -> bool:
        return self.characters >= _AT_LENGTH

    @property
    def is_guide(self) -> bool:
        """A stub is too short to guide anyone: its title may be a thing that nothing describes yet."""
        return self.entity.kind == GUIDE and self.characters >= _STUB

    @property
    def well_known(self) -> bool:
        return self.at_length or len(self.entity.doc_ids) >= _WIDELY_NAMED

    @property
    def acronyms(self) -> set[str]:
        return {key(alias.removesuffix("s")) for alias in self.entity.aliases if is_acronym(alias)}

    @property
    def is_spelt_out(self) -> bool:
        """Whether the documents already give it a long form."""
        return any(" " in alias for alias in self.entity.aliases)

    @property
    def meaning(self) -> str:
        """The words of its definition after the name and "is a". Empty if they are too few to tell things apart."""
        claim = self.evidence
        if claim is None or claim.kind != Kind.DEFINITION:
            return ""
        said = words(claim.value.partition(claim.subject)[2])[2:]
        return " ".join(said) if len(said) >= _TELLING else ""

    def is_called(self, name: str) -> bool:
        """Whether its description opens with this name and not its own."""
        if self.evidence is None or self.evidence.entity_id != self.entity.entity_id:
            return False
        opening, own, other = (" ".join(words(text)) + " " for text in (self.evidence.quote, self.entity.name, name))
        return opening.startswith(other) and not opening.startswith(own)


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
                profile.neighbours.add(target.entity.entity_id)
                target.neighbours.add(claim.entity_id)
                target.evidence = target.evidence or claim

    def judged(self, verdict: Verdict) -> list[Profile]:
        """The two entities of a verdict, or fewer if a name is no longer used."""
        sides = ((verdict.left_doc_id, verdict.left_name), (verdict.right_doc_id, verdict.right_name))
        return [self.by_id[self._meant[side]] for side in sides if side in self._meant]

    def known_apart(self, one: Profile, other: Profile) -> bool:
        """Whether a person, a model, a setting or a relation between them says that they are two."""
        return (
            frozenset((one.entity.entity_id, other.entity.entity_id)) in self._apart
            or other.entity.entity_id in one.neighbours
            or (key(one.entity.name) == key(other.entity.name) and one.entity.defined == other.entity.defined)
            or self._scopes_of[one.place].isdisjoint(self._scopes_of[other.place])
        )

    def share_a_context(self, acronym: Profile, long: Profile) -> bool:
        """Whether a relation joins both to one entity, or the acronym is on the long form's page or in a line with it.

        A shared document is too little: a glossary or a long guide uses many acronyms and many names.
        """
        if acronym.neighbours & long.neighbours:
            return True
        used, name = re.compile(rf"\b{re.escape(acronym.entity.name)}\b"), long.entity.name.casefold()
        return any(
            used.search(line) and (row.subject.casefold() == name or name in line.casefold())
            for row in islice(self.documents(long), _MOST_DOCUMENTS_READ)
            for line in row.text.split("\n")
        )

    def told_apart(self, one: Profile, other: Profile) -> bool:
        """Whether the documents treat them as two: each well known, described side by side, or with its own acronym."""
        return (
            (one.well_known and other.well_known)
            or not one.described_in.isdisjoint(other.described_in)
            or bool(one.acronyms and other.acronyms and one.acronyms.isdisjoint(other.acronyms))
        )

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

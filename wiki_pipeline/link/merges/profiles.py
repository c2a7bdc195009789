"""What is known of each entity that bears on merging it with another."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from wiki_pipeline.link.entities.lookup import find, meant_in
from wiki_pipeline.link.entities.scopes import scopes_in
from wiki_pipeline.link.entities.uses import GENERATED
from wiki_pipeline.link.inputs import Placed, header, per_document
from wiki_pipeline.link.names import is_acronym, key, words
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import GUIDE, Entity
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_STUB, _AT_LENGTH = 100, 600  # characters of claims
_TELLING = 5  # words
_WIDELY_NAMED = 3  # documents
_BEST_EVIDENCE: dict[str, int] = {Kind.DEFINITION: 0, Kind.PASSAGE: 1, Kind.ALIAS: 2}
_LONGEST_CITATION, _LONGEST_EXCERPT = 300, 400
_MOST_DOCUMENTS_READ = 10


class Evidence(NamedTuple):
    """Of the claim that best shows what an entity is or, if nothing describes it, how it is used."""

    doc_id: str
    #: The entity's name there.
    name: str
    is_about_it: bool
    opening: str
    #: The words of a definition after the name and "is a". Empty if they are too few to tell things apart.
    meaning: str


class Profile(Interim, eq=False):
    entity: Entity
    claims: int
    #: Of its claims, rounded down to what makes a difference.
    characters: int
    evidence: Evidence | None
    described_in: frozenset[str]
    #: The ids of the entities that a relation joins it to.
    neighbours: frozenset[str]
    #: Empty for the tables of a warehouse and for generic titles, which are never proposed for a merge.
    scopes: frozenset[tuple[str, str]]
    is_confidential: bool
    place: int = 0  # in order of name

    has_sets = True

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
        return self.evidence.meaning if self.evidence else ""

    @property
    def use(self) -> tuple[str, str]:
        """A document that names it, and its name there: that of its evidence, if it has any."""
        return self.evidence[:2] if self.evidence else (self.entity.doc_ids[0], self.entity.name)

    def is_called(self, name: str) -> bool:
        """Whether its description opens with this name and not its own."""
        if self.evidence is None or not self.evidence.is_about_it:
            return False
        opening, own, other = (" ".join(words(text)) + " " for text in (self.evidence.opening, self.entity.name, name))
        return opening.startswith(other) and not opening.startswith(own)


class _Related(Interim):
    """One end of a relation that a claim states."""

    entity_id: str
    other_id: str
    claim: Claim


class _Using(Interim):
    """A document that uses one of an entity's names. Thousands of these are read faster than as many documents."""

    entity_id: str
    scope: tuple[str, str]
    is_generated: bool
    is_confidential: bool


@per_document(_Related, _Using)
def related(tables: Tables, doc_id: str) -> Iterator[Interim]:
    meant, document = meant_in(tables, doc_id), header(tables, doc_id)
    about = scopes_in(tables).of(document), document.kind in GENERATED, document.visibility == "confidential"
    yield from (_Using(entity_id, *about) for entity_id in dict.fromkeys(meant.values()))
    for claim in (claim for claim in tables.where(Claim, doc_id=doc_id) if claim.kind == Kind.RELATION):
        yield _Related(claim.entity_id, meant[claim.value], claim)
        yield _Related(meant[claim.value], claim.entity_id, claim)


class Description(NamedTuple):
    """What an entity's claims give to its profile. One more document that names it changes none of this."""

    claims: int
    characters: int
    evidence: Evidence | None
    doc_ids: list[str]
    #: Of its evidence. Any edit of that sentence changes it, so a profile leaves it out.
    claim_id: str | None


@value((Entity, "entity_id"))
def description(tables: Tables, entity_id: str) -> Description:
    claims = tables.where(Claim, entity_id=entity_id)
    own = min(claims, key=lambda one: _BEST_EVIDENCE.get(one.kind, 3), default=None)
    related = None if own and own.kind in _BEST_EVIDENCE else tables.one(_Related, entity_id=entity_id)
    found = filter(None, (own, related.claim if related else None))
    best = min(found, key=lambda one: (tables.get(Placed, one.doc_id).place, one.char_start), default=None)
    characters = max(size for size in (0, _STUB, _AT_LENGTH) if size <= sum(len(one.quote) for one in claims))
    evidence, claim_id = (_evidence(best, entity_id), best.claim_id) if best else (None, None)
    return Description(len(claims), characters, evidence, sorted({one.doc_id for one in claims}), claim_id)


def _evidence(claim: Claim, entity_id: str) -> Evidence:
    is_about_it, opening = claim.entity_id == entity_id, " ".join(claim.quote.split())[:_LONGEST_EXCERPT]
    said = words(claim.value.partition(claim.subject)[2])[2:] if claim.kind == Kind.DEFINITION else []
    meaning = " ".join(said) if len(said) >= _TELLING else ""
    return Evidence(claim.doc_id, claim.subject if is_about_it else claim.value, is_about_it, opening, meaning)


@step((Entity, "order"), Profile)
def profiles(tables: Tables, order: str) -> Iterator[Profile]:
    generic = scopes_in(tables).generic
    for entity in tables.where(Entity, order=order):
        said, documents = description(tables, entity.entity_id), tables.where(_Using, entity_id=entity.entity_id)
        is_candidate = key(entity.name) not in generic and not all(one.is_generated for one in documents)
        yield Profile(
            entity,
            said.claims,
            said.characters,
            said.evidence,
            frozenset(said.doc_ids),
            frozenset(row.other_id for row in tables.where(_Related, entity_id=entity.entity_id)),
            frozenset(one.scope for one in documents if is_candidate),
            any(one.is_confidential for one in documents),
        )


class Profiles:
    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        self.tables, self.vocabulary = tables, vocabulary
        self.by_id = {row.entity.entity_id: replace(row, place=at) for at, row in enumerate(tables.rows(Profile))}
        self.candidates = [profile for profile in self.by_id.values() if profile.scopes]
        self._apart: set[frozenset[str | None]] = set()
        for verdict in tables.where(Verdict, verdict="SEPARATE"):  # only a model gives it
            self._apart.add(frozenset(side.entity.entity_id for side in self.judged(verdict)))
        for decision in tables.where(Decision, kind="split"):
            left, right = (find(tables, name) for name in decision.subjects)
            self._apart |= {frozenset((one.entity_id, other.entity_id)) for one in left for other in right}

    def judged(self, verdict: Verdict) -> list[Profile]:
        """The two entities of a verdict, or fewer if a name is no longer used."""
        sides = ((verdict.left_doc_id, verdict.left_name), (verdict.right_doc_id, verdict.right_name))
        meant = (meant_in(self.tables, doc_id).get(name) for doc_id, name in sides)
        return [self.by_id[entity_id] for entity_id in meant if entity_id]

    def known_apart(self, one: Profile, other: Profile) -> bool:
        """Whether a person, a model, a setting or a relation between them says that they are two."""
        return (
            frozenset((one.entity.entity_id, other.entity.entity_id)) in self._apart
            or other.entity.entity_id in one.neighbours
            or (key(one.entity.name) == key(other.entity.name) and one.entity.defined == other.entity.defined)
            or one.scopes.isdisjoint(other.scopes)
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
            for row in (self.tables.get(Document, doc_id) for doc_id in long.entity.doc_ids[:_MOST_DOCUMENTS_READ])
            for line in row.text.split("\n")
        )

    def told_apart(self, one: Profile, other: Profile) -> bool:
        """Whether the documents treat them as two: each well known, described side by side, or with its own acronym."""
        return (
            (one.well_known and other.well_known)
            or not one.described_in.isdisjoint(other.described_in)
            or bool(one.acronyms and other.acronyms and one.acronyms.isdisjoint(other.acronyms))
        )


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

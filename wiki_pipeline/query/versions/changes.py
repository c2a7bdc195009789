"""What differs between two versions, in entities, claims and relations, and what caused it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.access import open_view
from wiki_pipeline.home.view import View
from wiki_pipeline.link.entities.lasting_ids import inherited_ids
from wiki_pipeline.link.names import key
from wiki_pipeline.link.review.lines import mark_of
from wiki_pipeline.query.versions.changed_words import Span, around, changed_words
from wiki_pipeline.query.versions.history import is_rollback
from wiki_pipeline.store import versions
from wiki_pipeline.store.differences import Side
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity, Redirect, Relation
from wiki_pipeline.store.tables.review import Decision, Verdict, WithdrawnClaim
from wiki_pipeline.store.tableset import Tables

SOURCE_EDIT, MODEL, DECISION, RULES, ROLLBACK = "source edit", "model", "decision", "rules", "rollback"
_SUMMARY_LENGTH = 120

_Edge = tuple[str, str, str, bool]


class Difference(Struct, frozen=True):
    change: str  # added, removed, changed or merged
    id: str
    summary: str
    cause: str
    paths: tuple[str, ...]
    #: For a claim with a counterpart in the other version: the spans of `summary` in which the two differ.
    words: tuple[Span, ...] = ()


class Diff(Struct, frozen=True):
    old_version: int
    new_version: int
    entities: list[Difference]
    claims: list[Difference]
    relations: list[Difference]


def diff(old: View, new: View) -> Diff:
    found, restored = _compared(old, new), set[str]()
    first, last = sorted((old.version, new.version))
    for version in range(first + 1, last + 1) if first else ():
        if is_rollback(versions.manifest_at(new.home.store, version).cause):
            ends = (open_view(new.home, at, new.principals) for at in (version - 1, version))
            step = found if last - first == 1 else _compared(*ends)
            restored |= {row.id for row in (*step.entities, *step.claims, *step.relations)}

    def explained(rows: list[Difference]) -> list[Difference]:
        return [replace(row, cause=ROLLBACK) if row.id in restored else row for row in rows]

    return Diff(old.version, new.version, *map(explained, (found.entities, found.claims, found.relations)))


def _compared(old: View, new: View) -> Diff:
    ids_follow = not (old.hidden or new.hidden or 0 < new.version < old.version)
    tables, own_ids = (new.tables, {}) if ids_follow else _with_ids_from(old, new)
    comparison = Comparison(Side(old.tables), Side(tables))
    entities = [replace(row, id=own_ids.get(row.id, row.id)) for row in comparison.entities()]
    return Diff(old.version, new.version, entities, comparison.claims(), comparison.relations())


def _with_ids_from(old: View, new: View) -> tuple[Tables, dict[str, str]]:
    """The new entities and relations with the ids that they would inherit from the old, and the id in `new` of each.

    A reader's entities borrow the operator's ids, so a hidden merge or split can change an id and nothing else.
    Nor does an earlier version know where a later one's ids lead.
    """
    ids, redirects = inherited_ids(new.tables, old.tables)
    entities = [replace(row, entity_id=ids[row.entity_id]) for row in new.tables.rows(Entity)]
    relations = [
        replace(row, subject_id=ids[row.subject_id], object_id=ids[row.object_id]) for row in new.tables.rows(Relation)
    ]
    tables = new.tables.with_rows({Entity: entities, Relation: relations, Redirect: redirects})
    return tables, {heir: own for own, heir in ids.items()}


class Comparison:
    """Give it two views of one reader, and it tells that reader nothing hidden."""

    def __init__(self, old: Side, new: Side) -> None:
        self._old, self._new = old, new

    def entities(self) -> list[Difference]:
        return list(self._entities())

    def claims(self) -> list[Difference]:
        """A claim that was reworded or corrected is removed as it was, and added as it is."""
        old, new = map(_claims, (self._old.tables, self._new.tables))
        gone, come = ([row for at, row in one.items() if at not in other] for one, other in ((old, new), (new, old)))
        shown = {}
        for was, now in _counterparts(gone, come):
            fields = {name for name, _ in was.qualifiers.items() ^ now.qualifiers.items()} - {"default", "predicate"}
            texts = [_in_full(claim, fields) for claim in (was, now)]
            texts[1] += ", with no default" * ("default" in was.qualifiers.keys() - now.qualifiers.keys())
            texts = texts if texts[0] != texts[1] else [_in_full(claim) + in_quotes(claim) for claim in (was, now)]
            for claim, text, spans in zip((was, now), texts, changed_words(*texts), strict=True):
                shown[id(claim)] = around(text, spans, lead=_SUMMARY_LENGTH // 2)
        return [
            Difference(change, claim.claim_id, summary, self._cause_of(claim), self._paths([claim.doc_id]), words)
            for change, claims in (("removed", gone), ("added", come))
            for claim in claims
            for summary, words in [shown.get(id(claim)) or (_describe(claim), ())]
        ]

    def relations(self) -> list[Difference]:
        old, new = (_edges(side.differing(Relation)) for side in (self._old, self._new))
        return [
            *self._relations("removed", self._old, self._new, {at: row for at, row in old.items() if at not in new}),
            *self._relations("added", self._new, self._old, {at: row for at, row in new.items() if at not in old}),
        ]

    def _relations(self, change: str, side: Side, other: Side, edges: dict[_Edge, Relation]) -> Iterator[Difference]:
        """Those of its edges that only `side` has. Another claim, which both have, may state the same one."""
        others = _edges(other.among(Relation, "subject_id", {edge[0] for edge in edges}))
        found = [relation for edge, relation in edges.items() if edge not in others]
        premises = side.with_keys(Relation, {premise for row in found for premise in row.follows_from})
        ends = side.with_keys(Entity, {end for row in found for end in (row.subject_id, row.object_id)})
        claims = side.with_keys(Claim, {row.claim_id for row in (*found, *premises) if row.claim_id})
        tables = Tables({Relation: premises, Entity: ends, Claim: claims})
        return (self._relation(change, tables, relation) for relation in found)

    def _entities(self) -> Iterator[Difference]:
        old, new = ({row.entity_id: row for row in side.differing(Entity)} for side in (self._old, self._new))
        merged = {row.old_id: row.entity_id for row in self._new.among(Redirect, "old_id", old.keys() - new.keys())}
        heirs = {row.entity_id: row for row in self._new.with_keys(Entity, set(merged.values()))}
        for entity_id, was in old.items():
            if now := new.get(entity_id):
                if summary := _alterations(was, now):
                    yield self._entity("changed", summary, was, now)
            elif now := heirs.get(merged.get(entity_id, "")):
                yield self._entity("merged", f"{was.name} into {now.name}", was)
            else:
                yield self._entity("removed", was.name, was)
        for entity_id, now in new.items():
            if entity_id not in old:
                yield self._entity("added", now.name, now)

    def _entity(self, change: str, summary: str, *states: Entity) -> Difference:
        doc_ids = [doc_id for entity in states for doc_id in entity.doc_ids]
        edited = [doc_id for doc_id in doc_ids if doc_id in self._edited]
        cause = self._cause_for(states) or (SOURCE_EDIT if edited else self._remaining_cause(change, states))
        return Difference(change, states[0].entity_id, summary, cause, self._paths(edited or doc_ids))

    def _relation(self, change: str, tables: Tables, relation: Relation) -> Difference:
        ends = [tables.get(Entity, relation.subject_id), tables.get(Entity, relation.object_id)]
        ground = " (added in review)" if relation.origin == DECISION else " (inferred)" * relation.inferred
        summary = f"{ends[0].name} {relation.predicate} {ends[1].name}{ground}"
        premises = [relation, *(tables.get(Relation, premise) for premise in relation.follows_from)]
        claims = [tables.get(Claim, premise.claim_id) for premise in premises if premise.claim_id]
        causes = {self._cause_of(claim) for claim in claims} - {RULES}
        if relation.origin == DECISION:
            causes = {DECISION}
        elif relation.origin.startswith(MODEL):
            causes.add(MODEL)
        cause = next((cause for cause in (DECISION, SOURCE_EDIT, MODEL) if cause in causes), None)
        cause = cause or self._cause_for(ends) or (SOURCE_EDIT if self._edited else self._indirect_cause)
        doc_ids = {claim.doc_id for claim in claims}
        if cause == SOURCE_EDIT and not doc_ids & self._edited.keys():  # as when a link's target is added
            doc_ids.update(doc_id for end in ends for doc_id in end.doc_ids if doc_id in self._edited)
        return Difference(change, relation.relation_id, summary, cause, self._paths(doc_ids))

    def _cause_of(self, claim: Claim) -> str:
        if claim.extractor == DECISION or claim.claim_id in self._withdrawn:
            return DECISION
        if claim.doc_id in self._edited or (claim.gathered and self._edited):  # another document made the concept
            return SOURCE_EDIT
        return MODEL if claim.extractor.startswith(MODEL) else self._indirect_cause

    def _cause_for(self, entities: Iterable[Entity]) -> str | None:
        """A decision or a verdict that came or went, and that names one of these."""
        names = {key(name) for entity in entities for name in (entity.name, *entity.aliases)}
        return next((cause for cause, named in self._judged.items() if names & named), None)

    def _remaining_cause(self, change: str, states: Iterable[Entity]) -> str:
        """For an entity whose own documents are as they were."""
        doc_ids = {doc_id for entity in states for doc_id in entity.doc_ids}
        if not doc_ids.isdisjoint(self._read_anew_by_a_model):
            return MODEL
        return SOURCE_EDIT if self._edited and change != "removed" else self._indirect_cause

    def _paths(self, doc_ids: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted({self._edited.get(doc_id) or self._all_paths[doc_id] for doc_id in doc_ids}))

    @cached_property
    def _indirect_cause(self) -> str:
        """Where only the decisions differ, whatever else changed follows from them."""
        old, new = ({row.decision_id for row in side.differing(Decision)} for side in (self._old, self._new))
        return DECISION if old != new and not self._edited else RULES

    @cached_property
    def _all_paths(self) -> dict[str, str]:
        """Of the documents that were not edited."""
        return dict(self._new.columns(Document, "doc_id", "path"))

    @cached_property
    def _edited(self) -> dict[str, str]:
        """The ids of those documents, each with its latest path."""
        sides = self._old, self._new
        old, new = (side.columns(Document, "doc_id", "path", "revision", differing=True) for side in sides)
        return {doc_id: path for doc_id, path, _ in (*old - new, *new - old)}

    @cached_property
    def _withdrawn(self) -> set[str]:
        old, new = ({claim.claim_id for claim in side.differing(WithdrawnClaim)} for side in (self._old, self._new))
        return old ^ new

    @cached_property
    def _read_anew_by_a_model(self) -> set[str]:
        old, new = (
            {(doc_id, claim_id) for doc_id, claim_id, extractor in claims if extractor.startswith(MODEL)}
            for side in (self._old, self._new)
            for claims in [side.columns(Claim, "doc_id", "claim_id", "extractor", differing=True)]
        )
        return {doc_id for doc_id, _ in old ^ new}

    @cached_property
    def _judged(self) -> dict[str, set[str]]:
        sides = self._old.tables, self._new.tables
        decided = [{(row.decision_id, row.subjects) for row in side.rows(Decision)} for side in sides]
        merged = [
            {(row.left_name, row.right_name) for row in side.rows(Verdict) if row.verdict == "MERGE"} for side in sides
        ]
        return {
            DECISION: {key(name) for _, names in decided[0] ^ decided[1] for name in names},
            MODEL: {key(name) for names in merged[0] ^ merged[1] for name in names},
        }


def _edges(relations: Sequence[Relation]) -> dict[_Edge, Relation]:
    return {(r.subject_id, r.predicate, r.object_id, r.inferred): r for r in relations}


def _alterations(was: Entity, now: Entity) -> str:
    parts = [f"renamed from {was.name}"] * (was.name != now.name)
    parts += [f"category {was.category or 'none'} → {now.category or 'none'}"] * (was.category != now.category)
    parts += [f"gained the alias {alias}" for alias in now.aliases if alias not in was.aliases]
    parts += [f"lost the alias {alias}" for alias in was.aliases if alias not in now.aliases]
    return f"{now.name}: {', '.join(parts)}" if parts else ""


def _claims(tables: Tables) -> dict[object, Claim]:
    """With the marks on lines. A correction keeps its claim's id, so what it says is part of its key."""
    claims = [*tables.rows(Claim), *filter(mark_of, tables.rows(WithdrawnClaim))]
    return {
        (row.claim_id, row.subject, row.value, *row.qualifiers.items())
        if row.extractor == DECISION
        else row.claim_id: row
        for row in claims
    }


def _counterparts(gone: list[Claim], come: list[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Those of one section and kind: with the same value, or else in their order."""
    for place in (lambda row: (row.section_id, row.kind, row.value), lambda row: (row.section_id, row.kind)):
        waiting, paired = defaultdict(list), set()
        for claim in reversed(gone):
            waiting[place(claim)].append(claim)
        for now in come:
            if waiting[place(now)]:
                was = waiting[place(now)].pop()
                paired |= {id(was), id(now)}
                yield was, now
        gone, come = ([row for row in side if id(row) not in paired] for side in (gone, come))


def _in_full(claim: Claim, fields: Container[str] = ()) -> str:
    value = claim.quote if claim.kind == "passage" else claim.value
    detail = (
        f"{mark.replace('_', ' ')} line"
        if (mark := mark_of(claim))
        else claim.qualifiers.get("predicate") or claim.kind
    )
    default = f" = {claim.qualifiers['default']}" if "default" in claim.qualifiers else ""
    others = (f"; {name}: {text}" for name, text in claim.qualifiers.items() if name in fields)
    return " ".join(f"{claim.subject}: {detail} {value}{default}{''.join(others)}".split())


def in_quotes(claim: Claim) -> str:
    return f" “{' '.join(claim.quote.split())}”"


def _describe(claim: Claim) -> str:
    text = _in_full(claim)
    text = text if len(text) <= _SUMMARY_LENGTH else text[: _SUMMARY_LENGTH - 1] + "…"
    return f"{text} → {claim.qualifiers['instead']}" if mark_of(claim) and "instead" in claim.qualifiers else text

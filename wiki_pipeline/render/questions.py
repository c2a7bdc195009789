"""Cited question-answer pairs: the sources' own, and those that typed claims answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial

from wiki_pipeline.hashing import make_id
from wiki_pipeline.records import Kind
from wiki_pipeline.render.catalogue import Catalogue
from wiki_pipeline.render.facts import Fact, disputes, fold, fold_parameters, group_steps, unescaped
from wiki_pipeline.render.labels import Labels
from wiki_pipeline.render.neighbours import SEE_ALSO
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tables.pages import QaPair
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: A question, its answer, and the claims that the answer rests on.
Pair = tuple[str, str, Sequence[Claim]]

_LISTED_KINDS = {Kind.ALIAS: "alias", Kind.CATEGORY: "category", Kind.ENDPOINT: "endpoints"}
_WORDED_KINDS = (Kind.DEFINITION, Kind.WARNING, Kind.DEPRECATION)


def qa_pairs(tables: Tables, vocabulary: Vocabulary) -> list[QaPair]:
    """In the language of each page. Answers are the sources' own words: prose as Markdown, a value as typed."""
    catalogue, labels_of = tables.memo(Catalogue), cache(partial(Labels, vocabulary))
    edges = _stated_edges(tables)
    rows: dict[str, QaPair] = {}
    for entity_id, pages in catalogue.pages.items():
        by_kind = defaultdict(list)
        for claim in tables.where(Claim, entity_id=entity_id):
            by_kind[claim.kind].append(claim)
        for page in pages.values():
            asker = _Asker(tables, labels_of(page.language), page.title, by_kind)
            for question, answer, claims in asker.pairs(edges.get(entity_id, {})):
                qa_id = make_id("qa", entity_id, page.language, question, answer)
                claim_ids = tuple(claim.claim_id for claim in claims)
                rows.setdefault(qa_id, QaPair(qa_id, entity_id, page.language, question, answer, claim_ids))
    return list(rows.values())


class _Asker:
    def __init__(self, tables: Tables, labels: Labels, entity: str, by_kind: dict[str, list[Claim]]) -> None:
        self._catalogue = tables.memo(Catalogue)
        self._disputed = tables.memo(disputes)
        self._labels = labels
        self._entity = entity
        self._by_kind = by_kind

    def pairs(self, edges: dict[tuple[str, bool], list[tuple[str, Claim]]]) -> Iterator[Pair]:
        for claim in self._native(Kind.QUESTION):
            yield claim.value, claim.quote, [claim]
        for kind in _WORDED_KINDS:
            if facts := fold(self._native(kind)):
                yield self._joined(self._ask(kind), facts, "\n\n")
        for kind, key in _LISTED_KINDS.items():
            if facts := fold(self._native(kind)):
                yield self._joined(self._ask(key), facts, self._labels("separator"))
        for fact in fold(claim for claim in self._native(Kind.ENDPOINT) if claim.qualifiers.get("effect")):
            yield self._ask("endpoint", fact.text), fact.claims[0].qualifiers["effect"], fact.claims[:1]
        yield from self._parameters()
        for procedure in group_steps(self._native(Kind.STEP)):
            key = "steps" if procedure.name in ("", self._entity) else "procedure"
            yield (
                self._ask(key, procedure.name),
                "\n\n".join(s.quote for s in procedure.steps),
                procedure.steps,
            )
        for (predicate, outgoing), others in sorted(edges.items(), key=lambda item: item[0]):
            key = f"predicates.{predicate}.{'out' if outgoing else 'in'}"
            if not self._labels.get(f"questions.{key}"):
                key = f"relation.{'out' if outgoing else 'in'}"
            names = dict.fromkeys(self._name(other) for other, _ in others)
            yield self._ask(key, predicate), self._labels("separator").join(names), [c for _, c in others]

    def _parameters(self) -> Iterator[Pair]:
        claims = sorted(self._by_kind.get(Kind.PARAMETER, ()), key=lambda claim: not self._is_native(claim))
        parameters = fold_parameters(claims, self._disputed)
        if len(parameters) > 1:
            names = dict.fromkeys(parameter.name for parameter in parameters)
            yield (
                self._ask("parameters"),
                self._labels("separator").join(names),
                [p.claims[0] for p in parameters],
            )
        for parameter in parameters:
            name, first = parameter.name, parameter.claims[0]
            if parameter.scope:
                name = self._labels("questions.scoped", name=name, scope=parameter.scope)
            if parameter.defaults:
                defaults = [Fact(unescaped(fact.claims[0], fact.text), fact.claims) for fact in parameter.defaults]
                yield self._joined(self._ask("default", name), defaults, self._labels("alternative"))
            if required := first.qualifiers.get("required"):
                yield self._ask("required", name), self._labels(required), [first]
            for field in ("type", "range", "effect"):
                if (words := first.qualifiers.get(field)) and (field != "effect" or self._is_native(first)):
                    yield self._ask(field, name), words if field == "effect" else unescaped(first, words), [first]

    def _ask(self, key: str, name: str = "") -> str:
        return self._labels(f"questions.{key}", entity=self._entity, name=name)

    def _joined(self, question: str, facts: Sequence[Fact], separator: str) -> Pair:
        return (
            question,
            separator.join(fact.text for fact in facts),
            [c for fact in facts for c in fact.claims],
        )

    def _name(self, entity_id: str) -> str:
        page = self._catalogue.page(entity_id, self._labels.code)
        return page.title if page else self._catalogue.entities[entity_id].name

    def _native(self, kind: str) -> list[Claim]:
        return [claim for claim in self._by_kind.get(kind, ()) if self._is_native(claim)]

    def _is_native(self, claim: Claim) -> bool:
        return self._language(claim) == self._labels.code

    def _language(self, claim: Claim) -> str:
        return self._catalogue.documents[claim.doc_id].language


def _stated_edges(tables: Tables) -> dict[str, dict[tuple[str, bool], list[tuple[str, Claim]]]]:
    """For each entity, by predicate and direction: the other end, and the claim that states it."""
    stating = {claim.claim_id: claim for claim in tables.rows(Claim) if claim.kind == Kind.RELATION}
    edges: dict[str, dict[tuple[str, bool], list[tuple[str, Claim]]]] = defaultdict(lambda: defaultdict(list))
    for relation in tables.rows(Relation):
        claim = stating.get(relation.claim_id or "")
        if claim and relation.predicate != SEE_ALSO:
            edges[relation.subject_id][relation.predicate, True].append((relation.object_id, claim))
            edges[relation.object_id][relation.predicate, False].append((relation.subject_id, claim))
    return edges

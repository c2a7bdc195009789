"""Cited question-answer pairs: the sources' own, and those that typed claims answer."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from msgspec import Struct

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import Catalogue
from wiki_pipeline.render.inputs.facts import Fact, disputes, fold, fold_parameters, group_steps, stated, unescaped
from wiki_pipeline.render.inputs.neighbours import SEE_ALSO
from wiki_pipeline.render.inputs.paths import Stating
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity, Relation
from wiki_pipeline.store.tables.pages import QaPair
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import Declaration, declared

#: A question, its answer, and the ids of the claims that the answer rests on.
Pair = tuple[str, str, Sequence[str]]


class _Edges(Struct):
    """An entity's stated relations of one predicate and direction."""

    predicate: str
    direction: str
    names: list[str]
    claim_ids: list[str]


class _Topic(Struct):
    """Everything that one page's pairs are made from."""

    entity_id: str
    language: str
    title: str
    #: Those in the page's language.
    claims: list[Claim]
    foreign_parameters: list[Claim]
    disputed: Container[str]
    edges: list[_Edges]


@step((Entity, "order"), QaPair)
def questions(tables: Tables, order: str) -> Iterator[QaPair]:
    """In the language of each page. Answers are the sources' own words: prose as Markdown, a value as typed."""
    vocabulary = tables.setting(Vocabulary)
    for entity in tables.where(Entity, order=order):
        for topic in _topics(tables, entity.entity_id):
            yield from _Asker(topic, Labels(vocabulary, topic.language), list(declared(vocabulary).values())).rows()


def _topics(tables: Tables, entity_id: str) -> Iterator[_Topic]:
    catalogue, claims = Catalogue(tables), tables.where(Claim, entity_id=entity_id)
    documents = {claim.doc_id: about(tables, claim.doc_id) for claim in claims}
    claims = _newest(claims, {doc_id: age(document) for doc_id, document in documents.items()})

    def name(other: str, language: str) -> str:
        page = catalogue.page(other, language)
        return page.title if page else catalogue.entities[other].name

    for language, page in catalogue.pages.get(entity_id, {}).items():
        native = [claim for claim in claims if documents[claim.doc_id].language == language]
        foreign = [one for one in claims if one.kind == Kind.PARAMETER and documents[one.doc_id].language != language]
        edges = [
            _Edges(predicate, direction, [name(other, language) for other in ends.values()], list(ends))
            for (predicate, direction), ends in sorted(_stated_edges(tables, entity_id).items())
        ]
        yield _Topic(entity_id, language, page.title, native, foreign, disputes(tables), edges)


def _newest(claims: Sequence[Claim], ages: Mapping[str, tuple[float, ...]]) -> list[Claim]:
    """A pair cannot show that its answer is old, so of each kind only the newest sources' claims make pairs."""
    least: dict[str, tuple[float, ...]] = {}
    for claim in claims:
        least[claim.kind] = min(ages[claim.doc_id], least.get(claim.kind, ages[claim.doc_id]))
    return [claim for claim in claims if ages[claim.doc_id] == least[claim.kind]]


def _stated_edges(tables: Tables, entity_id: str) -> dict[tuple[str, str], dict[str, str]]:
    """By predicate and direction: the other end that each current claim states."""
    edges: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for direction, own, other in (("out", "subject_id", "object_id"), ("in", "object_id", "subject_id")):
        for relation in tables.where(Relation, **{own: entity_id}):
            is_typed = relation.claim_id and relation.predicate != SEE_ALSO
            for row in tables.where(Stating, claim_id=relation.claim_id) if is_typed else ():
                if not row.is_retired:
                    edges[relation.predicate, direction][row.claim_id] = getattr(relation, other)
    return edges


class _Asker:
    def __init__(self, topic: _Topic, labels: Labels, kinds: Sequence[Declaration]) -> None:
        self._topic, self._labels, self._kinds = topic, labels, kinds
        self._by_kind: dict[str, list[Claim]] = defaultdict(list)
        for claim in topic.claims:
            self._by_kind[claim.kind].append(claim)

    def rows(self) -> list[QaPair]:
        page = self._topic.entity_id, self._topic.language
        rows: dict[str, QaPair] = {}
        for question, answer, claim_ids in self._pairs():
            qa_id = make_id("qa", *page, question, answer)
            rows.setdefault(qa_id, QaPair(qa_id, *page, question, answer, tuple(claim_ids)))
        return list(rows.values())

    def _pairs(self) -> Iterator[Pair]:
        for claim in self._by_kind[Kind.QUESTION]:
            yield claim.value, claim.quote, [claim.claim_id]
        for kind in self._kinds:
            if (kind.question or kind.is_generic) and (facts := fold(self._by_kind[kind.name], self._stated)):
                question = self._ask(kind.question or "declared", kind.title_in(self._topic.language).lower())
                yield _joined(question, facts, "\n\n" if kind.value == "prose" else self._labels("separator"))
        for fact in fold(claim for claim in self._by_kind[Kind.ENDPOINT] if claim.qualifiers.get("effect")):
            first = fact.claims[0]
            yield self._ask("endpoint", fact.text), first.qualifiers["effect"], [first.claim_id]
        yield from self._parameters()
        for procedure in group_steps(self._by_kind[Kind.STEP]):
            key = "steps" if procedure.name in ("", self._topic.title) else "procedure"
            steps = [Fact(step.quote, (step,)) for step in procedure.steps]
            yield _joined(self._ask(key, procedure.name), steps, "\n\n")
        for edges in self._topic.edges:
            key = f"predicates.{edges.predicate}.{edges.direction}"
            if not self._labels.get(f"questions.{key}"):
                key = f"relation.{edges.direction}"
            yield self._ask(key, edges.predicate), self._listed(edges.names), edges.claim_ids

    def _stated(self, claim: Claim) -> str:
        """The alias that became the page's title leaves the other name to be told."""
        return claim.subject if claim.kind == Kind.ALIAS and claim.value == self._topic.title else stated(claim)

    def _parameters(self) -> Iterator[Pair]:
        native = self._by_kind[Kind.PARAMETER]
        native_ids = {claim.claim_id for claim in native}
        parameters = fold_parameters(native + self._topic.foreign_parameters, self._topic.disputed)
        if len(parameters) > 1:
            names = self._listed([parameter.name for parameter in parameters])
            yield self._ask("parameters"), names, [parameter.claims[0].claim_id for parameter in parameters]
        for parameter in parameters:
            name, first = parameter.name, parameter.claims[0]
            if parameter.scope:
                name = self._labels("questions.scoped", name=name, scope=parameter.scope)
            if parameter.defaults:
                defaults = [Fact(unescaped(fact.claims[0], fact.text), fact.claims) for fact in parameter.defaults]
                yield _joined(self._ask("default", name), defaults, self._labels("alternative"))
            if required := first.qualifiers.get("required"):
                yield self._ask("required", name), self._labels(required), [first.claim_id]
            for field in ("type", "range"):
                if words := first.qualifiers.get(field):
                    yield self._ask(field, name), unescaped(first, words), [first.claim_id]
            if (words := first.qualifiers.get("effect")) and first.claim_id in native_ids:
                yield self._ask("effect", name), words, [first.claim_id]

    def _ask(self, key: str, name: str = "") -> str:
        return self._labels(f"questions.{key}", entity=self._topic.title, name=name)

    def _listed(self, names: Sequence[str]) -> str:
        return self._labels("separator").join(dict.fromkeys(names))


def _joined(question: str, facts: Sequence[Fact], separator: str) -> Pair:
    claim_ids = [claim.claim_id for fact in facts for claim in fact.claims]
    return question, separator.join(fact.text for fact in facts), claim_ids

"""Cited question-answer pairs: the sources' own, and those that typed claims answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.edges import SEE_ALSO
from wiki_pipeline.render.inputs.facts import Fact, disputes, fold, fold_parameters, group_steps, stated, unescaped
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Stating
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import step
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Relation
from wiki_pipeline.store.tables.pages import QaPair
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared

#: A question, its answer, and the ids of the claims that the answer rests on.
Pair = tuple[str, str, Sequence[str]]


@step((Listed, "order"), QaPair)
def questions(tables: Tables, order: str) -> Iterator[QaPair]:
    """In the language of each page. Answers are the sources' own words: prose as Markdown, a value as typed."""
    for entity in tables.where(Listed, order=order):
        pairs: dict[str, QaPair] = {}
        for language, page in entity.pages.items():
            for question, answer, claim_ids in _Asker(tables, entity.entity_id, page).pairs():
                qa_id = make_id("qa", entity.entity_id, language, question, answer)
                pairs.setdefault(qa_id, QaPair(qa_id, entity.entity_id, language, question, answer, tuple(claim_ids)))
        yield from pairs.values()


def _newest(tables: Tables, claims: Sequence[Claim]) -> list[Claim]:
    """A pair cannot show that its answer is old, so of each kind only the newest sources' claims make pairs."""
    ages = {claim.doc_id: age(about(tables, claim.doc_id)) for claim in claims}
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
    def __init__(self, tables: Tables, entity_id: str, page: PageRef) -> None:
        self._tables, self._entity_id, self._page = tables, entity_id, page
        self._labels = Labels(tables.setting(Vocabulary), page.language)
        #: The claims in the page's language, and the parameters in others.
        self._by_kind: dict[str, list[Claim]] = defaultdict(list)
        self._foreign_parameters: list[Claim] = []
        for claim in _newest(tables, tables.where(Claim, entity_id=entity_id)):
            if about(tables, claim.doc_id).language == page.language:
                self._by_kind[claim.kind].append(claim)
            elif claim.kind == Kind.PARAMETER:
                self._foreign_parameters.append(claim)

    def pairs(self) -> Iterator[Pair]:
        for claim in self._by_kind[Kind.QUESTION]:
            yield claim.value, claim.quote, [claim.claim_id]
        for kind in declared(self._tables.setting(Vocabulary)).values():
            if (kind.question or kind.is_generic) and (facts := fold(self._by_kind[kind.name], self._stated)):
                question = self._ask(kind.question or "declared", kind.title_in(self._page.language).lower())
                yield _joined(question, facts, "\n\n" if kind.value == "prose" else self._labels("separator"))
        for fact in fold(claim for claim in self._by_kind[Kind.ENDPOINT] if claim.qualifiers.get("effect")):
            first = fact.claims[0]
            yield self._ask("endpoint", fact.text), first.qualifiers["effect"], [first.claim_id]
        yield from self._parameters()
        for procedure in group_steps(self._by_kind[Kind.STEP]):
            key = "steps" if procedure.name in ("", self._page.title) else "procedure"
            steps = [Fact(step.quote, (step,)) for step in procedure.steps]
            yield _joined(self._ask(key, procedure.name), steps, "\n\n")
        for (predicate, direction), ends in sorted(_stated_edges(self._tables, self._entity_id).items()):
            key = f"predicates.{predicate}.{direction}"
            if not self._labels.get(f"questions.{key}"):
                key = f"relation.{direction}"
            yield self._ask(key, predicate), self._listed(list(map(self._name, ends.values()))), list(ends)

    def _name(self, entity_id: str) -> str:
        other = self._tables.get(Listed, entity_id)
        return page.title if (page := other.page(self._page.language)) else other.entity.name

    def _stated(self, claim: Claim) -> str:
        """The alias that became the page's title leaves the other name to be told."""
        return claim.subject if claim.kind == Kind.ALIAS and claim.value == self._page.title else stated(claim)

    def _parameters(self) -> Iterator[Pair]:
        native = self._by_kind[Kind.PARAMETER]
        native_ids = {claim.claim_id for claim in native}
        parameters = fold_parameters(native + self._foreign_parameters, disputes(self._tables))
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
        return self._labels(f"questions.{key}", entity=self._page.title, name=name)

    def _listed(self, names: Sequence[str]) -> str:
        return self._labels("separator").join(dict.fromkeys(names))


def _joined(question: str, facts: Sequence[Fact], separator: str) -> Pair:
    claim_ids = [claim.claim_id for fact in facts for claim in fact.claims]
    return question, separator.join(fact.text for fact in facts), claim_ids

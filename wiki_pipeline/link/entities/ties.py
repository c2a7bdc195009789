"""The keys whose uses some rule, person or model might join. Keys that nothing ties are grouped apart."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.translations import page_and_marker
from wiki_pipeline.link.entities.uses import Use, use_key
from wiki_pipeline.link.inputs import Placed, header, per_document
from wiki_pipeline.store.steps import Interim, connected, step
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: The judge of a verdict that only proposes a pair for review, and so changes no group.
BY_VECTORS = "vectors"


class _Tie(Interim):
    key: str
    other: str


class _Edition(Interim):
    page: str
    marker: str
    doc_id: str


class Translated(Interim):
    """One page in several languages, under the key of its first document's subject."""

    key: str
    #: Each document's id and subject.
    pages: list[tuple[str, str]]


class Decided(Interim):
    """A merge, split or rename, under each key that it bears on."""

    key: str
    number: int
    decision: Decision


class Judged(Interim):
    key: str
    number: int
    verdict: Verdict


def tied_keys(tables: Tables, name_key: str) -> list[str]:
    """It and all that it is tied to, if it is the first of them."""

    def others(one: str) -> list[str]:
        tied = sorted({row.other for row in tables.where(_Tie, key=one)})
        return [other for other in tied if tables.has(Use, key=other)]

    return connected(name_key, others)


def _ties(one: str, other: str) -> list[_Tie]:
    return [_Tie(one, other), _Tie(other, one)] if one != other else []


@step((Use, "key"), _Tie)
def ties_by_rules(tables: Tables, name_key: str) -> Iterator[_Tie]:
    uses, others = tables.where(Use, key=name_key), set()
    for name in {use.name for use in uses}:
        bare, stems = without_its_noun(name, name_key, tables.setting(Vocabulary))
        others |= {bare, *stems, *([name_key[:-1]] if may_be_plural(name) else [])}
    for name, alias in {(use.name, alias) for use in uses for _, alias in use.aliases}:
        others |= {use_key(tables, alias), *(beginnings(alias) if names.is_identifier(name) else ())}
    return (tie for other in sorted(others) if tables.has(Use, key=other) for tie in _ties(name_key, other))


def may_be_plural(name: str) -> bool:
    return name.endswith("s") and (" " in name or names.is_acronym(name))


def without_its_noun(name: str, name_key: str, vocabulary: Vocabulary) -> tuple[str, list[str]]:
    """The key of "the `x-y` plugin" without its article, and what is left of that without a noun for its kind."""
    words, (first, _, rest) = vocabulary.load("linking"), name.partition(" ")
    bare = names.key(rest) if rest and first.lower() in words["articles"] else name_key
    return bare, [bare.removesuffix(kind) for kind in map(names.key, words["kinds"]) if bare.endswith(kind)]


def beginnings(name: str) -> list[str]:
    words = names.words(name)
    return ["".join(words[:length]) for length in range(1, len(words) + 1)]


@per_document(_Edition)
def editions(tables: Tables, doc_id: str) -> list[_Edition]:
    return [_Edition(*page_and_marker(header(tables, doc_id), tables.setting(Vocabulary)), doc_id)]


@step((_Edition, "page"), Translated, _Tie)
def ties_by_translation(tables: Tables, page: str) -> Iterator[Interim]:
    rows = tables.where(_Edition, page=page)
    if len({row.marker for row in rows}) > 1:
        pages = [(row.doc_id, header(tables, row.doc_id).subject) for row in rows]
        keys = [use_key(tables, subject) for _, subject in pages]
        yield Translated(keys[0], pages)
        yield from (tie for pair in pairwise(keys) for tie in _ties(*pair))


@step(None, Decided, _Tie)
def ties_by_people(tables: Tables, _: str) -> Iterator[Interim]:
    decisions = (row for row in tables.rows(Decision) if row.kind in ("merge", "split", "rename"))
    for number, decision in enumerate(decisions):
        cited = (one for side in decision.data.get("sides", ()) for one in side.get("evidence", ()))
        pages = (row for one in cited if one.get("as") == "title" for row in tables.where(Placed, path=one.get("path")))
        named = (*decision.subjects, *(header(tables, row.doc_id).subject for row in pages))
        keys = sorted({use_key(tables, name) for name in named})
        yield from (Decided(name_key, number, decision) for name_key in keys)
        yield from (tie for pair in combinations(keys, 2) for tie in _ties(*pair))


@step(None, Judged, _Tie)
def ties_by_a_model(tables: Tables, _: str) -> Iterator[Interim]:
    for number, verdict in enumerate(row for row in tables.rows(Verdict) if row.judge != BY_VECTORS):
        left, right = use_key(tables, verdict.left_name), use_key(tables, verdict.right_name)
        yield from (Judged(left, number, verdict), *_ties(left, right))

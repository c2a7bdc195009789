"""Which of an entity's claims are about one parameter, and whether their defaults agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from wiki_pipeline.link.conflicts.literals import BUILT_IN, by_value
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.vocabulary import Vocabulary


def same_parameter(claims: Sequence[Claim]) -> list[list[Claim]]:
    """One entity's parameter claims, in a group for each parameter. The order of the claims is kept.

    A name is one parameter within one scope. A document that lists it in several rows or items describes
    several, and those are matched with another document's in order.
    """
    groups: dict[tuple[str, str, int], list[Claim]] = defaultdict(list)
    rows: Counter[tuple[str, str, str]] = Counter()
    translated = _translated_scopes(claims)
    for claim in claims:
        name, scope = name_of(claim), _scope(claim)
        scope = translated.get((name, scope), scope)
        listed = (claim.doc_id, name, scope)
        rows[listed] += "|" in claim.quote or claim.quote.startswith(("- ", "* "))
        groups[name, scope, max(rows[listed], 1)].append(claim)
    return list(groups.values())


def name_of(claim: Claim) -> str:
    """As programs spell it. The claim has it as its Markdown does."""
    return claim.value.replace("\\_", "_")


def _scope(claim: Claim) -> str:
    return claim.qualifiers.get("scope", "").casefold()


def _translated_scopes(claims: Sequence[Claim]) -> dict[tuple[str, str], str]:
    """A scope may be a heading. A name's only two, in two scripts and no common document, are one."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for claim in claims:
        found[name_of(claim)][_scope(claim)].add(claim.doc_id)
    translated = {}
    for name, scopes in found.items():
        if len(scopes) == 2:
            first, second = sorted(scopes, key=is_cjk)
            if is_cjk(second) and not is_cjk(first) and scopes[first].isdisjoint(scopes[second]):
                translated[name, second] = first
    return translated


def by_default(claims: Iterable[Claim], vocabulary: Vocabulary = BUILT_IN) -> list[list[Claim]]:
    """Of one parameter's claims, those that state a default, grouped by its value. Two groups disagree."""
    stated = ((claim.qualifiers["default"], claim) for claim in claims if "default" in claim.qualifiers)
    return list(by_value(stated, vocabulary).values())

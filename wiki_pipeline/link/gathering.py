"""The claims that no document gives alone: they are found once the corpus has shown which names are concepts."""

from collections.abc import Callable, Iterable

from wiki_pipeline.link.concepts import aliases, guides, owners, statements
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.relations import finder as relations
from wiki_pipeline.link.contradictions import finder as contradictions
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.names import key
from wiki_pipeline.link.owners import codeowners
from wiki_pipeline.link.review.lines import mark_of
from wiki_pipeline.link.review.outcomes import Ruled, applied, before_gathering, extracted_claims, ruled
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.store.steps import step, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.review import WithdrawnClaim
from wiki_pipeline.store.tableset import Tables, grouped
from wiki_pipeline.vocabulary.kinds import shown_as

FINDERS: tuple[Callable[[Corpus], Iterable[Claim]], ...] = (
    aliases.find,
    statements.find,
    guides.find,
    owners.find,
    codeowners.find,
    contradictions.find,
    relations.find,
)
_NAMING = shown_as("naming")


class _Ruled(Ruled):
    """On the gathered claims too."""


def standing_claims(tables: Tables, doc_id: str) -> tuple[list[Claim], list[WithdrawnClaim]]:
    """A document's extracted and gathered claims that stand, in reading order, and those that were withdrawn."""
    return applied(tables, _found(tables, doc_id), tables.one(_Ruled, doc_id=doc_id))


def _found(tables: Tables, doc_id: str) -> list[Claim]:
    return [*extracted_claims(tables, doc_id), *gathered_claims(tables, doc_id)]


@step(None, _Ruled)
def on_gathered(tables: Tables, _: str) -> Iterable[_Ruled]:
    return (_Ruled(*found) for found in ruled(tables, _found))


@value(EACH_DOCUMENT)
def gathered_claims(tables: Tables, doc_id: str) -> list[Claim]:
    """Of a sentence that one section repeats, the first. What is already claimed there, or withdrawn, is left out."""
    corpus, found = Corpus(tables, doc_id), dict[str, Claim]()
    overruled = grouped(before_gathering(tables, doc_id)[1], "section_id")
    for claim in (claim for find in FINDERS for claim in find(corpus)):
        standing, withdrawn = corpus.by_section.get(claim.section_id, []), overruled.get(claim.section_id, [])
        # What rests on a marked line is left to its decision, which may give it other words.
        marks = list(filter(mark_of, withdrawn))
        rejected = (row for row in withdrawn if row.kind not in _NAMING and not any(overlap(row, at) for at in marks))
        is_overruled = any(overlap(claim, other) for other in rejected)
        if not is_overruled and not any(_repeats(claim, other) for other in standing):
            found.setdefault(claim.claim_id, claim)
    return list(found.values())


def _repeats(claim: Claim, other: Claim) -> bool:
    if not overlap(claim, other):
        return False
    if other.kind == Kind.DEFINITION and claim.kind in (Kind.DEFINITION, Kind.STATEMENT):
        return key(claim.subject) == key(other.subject)
    return claim.kind == other.kind and {claim.subject, claim.value} == {other.subject, other.value}

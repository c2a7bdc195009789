"""The claims that no document gives alone: they are found once the corpus has shown which names are concepts."""

from collections.abc import Callable, Iterable

from wiki_pipeline.link import codeowners
from wiki_pipeline.link.concepts import aliases, owners, relations, statements
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.contradictions import finder as contradictions
from wiki_pipeline.store.tables.corpus import Claim

FINDERS: tuple[Callable[[Corpus], Iterable[Claim]], ...] = (
    aliases.find,
    statements.find,
    owners.find,
    codeowners.find,
    contradictions.find,
    relations.find,
)


def gathered_claims(corpus: Corpus) -> list[Claim]:
    """Of a sentence that one section repeats, the first. What its document already states there is left out."""
    found: dict[str, Claim] = {}
    for claim in (claim for find in FINDERS for claim in find(corpus)):
        if not any(_repeats(claim, other) for other in corpus.tables.where(Claim, section_id=claim.section_id)):
            found.setdefault(claim.claim_id, claim)
    return list(found.values())


def _repeats(claim: Claim, other: Claim) -> bool:
    overlaps = claim.kind == other.kind and claim.char_start < other.char_end and other.char_start < claim.char_end
    return overlaps and {claim.subject, claim.value} == {other.subject, other.value}

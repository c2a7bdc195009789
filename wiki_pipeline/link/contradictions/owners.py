"""Two current documents that give one concept to different teams."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from wiki_pipeline.extract.rules import parties
from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.concepts import owners
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.names import is_cjk, key, words
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Sentence


def find(corpus: Corpus) -> Iterator[Claim]:
    """The owners that sentences and tables give, then the sides of each dispute among those and front matter's."""
    gathered = list(owners.find(corpus))
    yield from gathered
    by_concept: dict[tuple[str, str], dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    for claim in (*corpus.tables.where(Claim, kind=Kind.OWNER), *gathered):
        document, name_key = corpus.documents[claim.doc_id], key(claim.subject)
        # A person, a channel or a handle may well belong to the team that another document names.
        is_team = claim.kind == Kind.OWNER and corpus.lexicon.closes("owners.parties.bodies", claim.value)
        if (
            is_team
            and not parties.is_address(claim.value)
            and not document.is_retired
            and name_key in corpus.terms.by_key
        ):
            by_concept[corpus.terms.concept(name_key), document.language][claim.doc_id].append(claim)
    for by_document in by_concept.values():
        signs = [{sign for claim in claims for sign in _signs(claim.value, corpus)} for claims in by_document.values()]
        if any(one.isdisjoint(other) for one, other in combinations(signs, 2)):
            yield from _sides([claim for claims in by_document.values() for claim in claims], corpus)


def _signs(team: str, corpus: Corpus) -> set[str]:
    """Two names with any of these in common may be one team's: a word, initials, or a form that the text joins."""
    name = corpus.lexicon.regex(r" ?@{owners.parties.bodies}\Z").sub("", team)
    parts = list(name) if is_cjk(name) else words(name)
    return {*parts, "".join(part[0] for part in parts), corpus.terms.concept(key(name))}


def _sides(claims: list[Claim], corpus: Corpus) -> Iterator[Claim]:
    dispute = make_id("d", Kind.OWNER, sorted({key(claim.subject) for claim in claims}))
    spellings = {key(claim.value): " ".join(claim.value.split()) for claim in reversed(claims)}
    matter = corpus.lexicon.entry("contradictions.owners.matter")["zh" if is_cjk(claims[0].value) else "en"]
    for claim in claims:
        place = Sentence(claim.doc_id, claim.section_id, "", claim.char_start, claim.char_end, "")
        labels = {"dispute": dispute, "matter": matter.replace("{entity}", claims[0].subject)}
        yield from corpus.claim(
            Kind.DISPUTED, claim.subject, claim.value, place, labels | {"side": spellings[key(claim.value)]}
        )

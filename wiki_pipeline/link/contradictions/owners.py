"""Two current documents that give one concept to different teams."""

from collections.abc import Iterator
from itertools import combinations

from wiki_pipeline.extract.rules import parties
from wiki_pipeline.hashing import make_id
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.owners import stated_owners
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.link.names import is_cjk, key, words
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim
from wiki_pipeline.store.tables.corpus import Claim, Sentence
from wiki_pipeline.store.tableset import Tables, grouped


class Owning(Interim):
    #: The concept, and the language.
    page: str
    claim: Claim


@per_document(Owning)
def owning_teams(tables: Tables, doc_id: str) -> Iterator[Owning]:
    corpus = Corpus(tables, doc_id)
    for claim in () if corpus.document.is_retired else (*corpus.claims, *stated_owners(tables, doc_id)):
        # A person, a channel or a handle may well belong to the team that another document names.
        is_team = claim.kind == Kind.OWNER and corpus.lexicon.closes("owners.parties.bodies", claim.value)
        if is_team and not parties.is_address(claim.value) and key(claim.subject) in corpus.terms:
            yield Owning(f"{corpus.terms.concept(key(claim.subject))}\0{corpus.document.language}", claim)


def rival_owners(tables: Tables, page: str) -> Iterator[Claim]:
    claims = sorted((row.claim for row in tables.where(Owning, page=page)), key=lambda claim: claim.gathered)
    by_document = grouped(claims, "doc_id").values()
    signs = {frozenset(sign for claim in own for sign in _signs(claim.value, tables)) for own in by_document}
    if any(one.isdisjoint(other) for one, other in combinations(signs, 2)):
        yield from _sides([one for own in by_document for one in own], tables)


def _signs(team: str, tables: Tables) -> set[str]:
    """Two names with any of these in common may be one team's: a word, initials, or a form that the text joins."""
    name = lexicon_in(tables).regex(r" ?@{owners.parties.bodies}\Z").sub("", team)
    parts = list(name) if is_cjk(name) else words(name)
    return {*parts, "".join(part[0] for part in parts), Terms(tables).concept(key(name))}


def _sides(claims: list[Claim], tables: Tables) -> Iterator[Claim]:
    dispute = make_id("d", Kind.OWNER, sorted({key(claim.subject) for claim in claims}))
    spellings = {key(claim.value): " ".join(claim.value.split()) for claim in reversed(claims)}
    matter = lexicon_in(tables).entry("contradictions.owners.matter")["zh" if is_cjk(claims[0].value) else "en"]
    for claim in claims:
        place = Sentence(claim.doc_id, claim.section_id, "", claim.char_start, claim.char_end, "")
        labels = {"dispute": dispute, "matter": matter.replace("{entity}", claims[0].subject)}
        yield from Corpus(tables, claim.doc_id).claim(
            Kind.DISPUTED, claim.subject, claim.value, place, labels | {"side": spellings[key(claim.value)]}
        )

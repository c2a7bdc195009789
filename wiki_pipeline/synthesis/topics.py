"""What a summary is written from: a few claims about one page or one community."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.kinds import declared
from wiki_pipeline.link import names
from wiki_pipeline.link.concepts.statements import part_in
from wiki_pipeline.llm import Model
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import CONCEPT, Community, Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.synthesis.audiences import of_widest_audience
from wiki_pipeline.synthesis.sentences import split
from wiki_pipeline.vocabulary import Vocabulary

_MOST_FACTS = 6
_LONGEST_FACT = 280
_SENTENCE_MARKS = tuple(".!。！")


class Topic(NamedTuple):
    target_id: str
    language: str
    name: str
    #: Each fact as the model sees it, and its claim.
    facts: dict[str, Claim]


def topics(tables: Tables, model: Model, vocabulary: Vocabulary) -> Iterator[Topic]:
    shares = sorted(
        (kind.summary.rank, name, kind.summary.claims) for name, kind in declared(vocabulary).items() if kind.summary
    )
    quota = {name: most for _, name, most in shares}
    prose = {doc.doc_id: doc for doc in tables.rows(Document) if doc.kind == "prose"}
    telling: dict[str, list[Claim]] = defaultdict(list)
    for claim in tables.rows(Claim):
        is_text = claim.qualifiers.get("modality", "text") == "text"
        if claim.kind in quota and claim.doc_id in prose and is_text:
            telling[claim.entity_id].append(claim)

    def by_language(claims: Sequence[Claim]) -> Iterator[tuple[str, list[Claim]]]:
        # A summary has no room to say that a sentence is from an archived page.
        current = [claim for claim in claims if not prose[claim.doc_id].is_retired] or claims
        for language in sorted({prose[claim.doc_id].language for claim in current}):
            if own := of_widest_audience(tables, [c for c in current if prose[c.doc_id].language == language], model):
                yield language, own

    for entity in tables.rows(Entity):
        claims = telling.get(entity.entity_id, [])
        for language, own in by_language(claims):
            # Only claims under one name: that two names mean one thing may itself be a secret.
            ((name, _),) = Counter(claim.subject for claim in own).most_common(1)
            own = [claim for claim in own if names.key(claim.subject) == names.key(name)]
            loose = (Kind.QUESTION, Kind.PASSAGE, Kind.STEP) if entity.kind == CONCEPT else (Kind.QUESTION,)
            own = [claim for claim in own if claim.kind not in loose or _speaks_of(name, claim)]
            if facts := _facts(_choose(own, quota)):
                yield Topic(entity.entity_id, language, name, facts)

    for community in tables.rows(Community):
        claims = [claim for member in community.entity_ids for claim in telling.get(member, [])]
        claims = [claim for claim in claims if claim.kind in (Kind.DEFINITION, Kind.RELATION)]
        for language, own in by_language(claims):
            members: dict[str, list[Claim]] = defaultdict(list)
            for claim in own:
                members[claim.entity_id].append(claim)
            facts = _facts([claim for of_member in members.values() for claim in _choose(of_member, quota)[:2]])
            if len(facts) > 1:
                subjects = dict.fromkeys(claim.subject for claim in facts.values())
                yield Topic(community.community_id, language, ", ".join(subjects), facts)


def _choose(claims: Sequence[Claim], quota: dict[str, int]) -> list[Claim]:
    whole = sorted(filter(_sentence, claims), key=part_in)
    return [c for kind, most in quota.items() for c in [c for c in whole if c.kind == kind][:most]]


def _speaks_of(name: str, claim: Claim) -> bool:
    """Without its heading or question, a sentence that does not name the topic may be about anything."""
    text = _sentence(claim).casefold()
    return name.casefold() in text or text.startswith("it ")


def _sentence(claim: Claim) -> str:
    """The first of its quote, if that is short and whole: it may have to stand in a summary as it is."""
    first = _first_sentence(claim.quote[: _LONGEST_FACT * 4])
    is_whole = first.endswith(_SENTENCE_MARKS) or claim.kind == Kind.DEFINITION
    return first if is_whole and len(first) <= _LONGEST_FACT else ""


@lru_cache(maxsize=256)
def _first_sentence(markdown: str) -> str:
    return "".join(split(" ".join(markup.plain(markdown).split()))[:1])


def _facts(claims: Sequence[Claim]) -> dict[str, Claim]:
    facts: dict[str, Claim] = {}
    for claim in claims:
        if len(facts) < _MOST_FACTS:
            facts.setdefault(_sentence(claim), claim)
    return facts

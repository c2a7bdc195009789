"""What a summary is written from: a few claims about one page or one community."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from wiki_pipeline.extract import sentences
from wiki_pipeline.extract.rules.lexicon import Lexicon, lexicon_of
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.link import names
from wiki_pipeline.link.concepts import grammar
from wiki_pipeline.link.concepts.copies import is_like
from wiki_pipeline.link.concepts.statements import precedence
from wiki_pipeline.link.concepts.titles import is_dated
from wiki_pipeline.llm import Model
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Community, Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.synthesis.audiences import of_widest_audience
from wiki_pipeline.synthesis.sentences import split
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared

_MOST_FACTS = 6
_LONGEST_FACT = 280
#: In characters of a quote. What a text says of its subject at large, it says early.
_FURTHEST = 1200
_SENTENCE_MARKS = tuple(".!。！")
#: The quotes of other kinds were chosen for what they say of their subject.
_RUNNING_TEXT = (Kind.DEFINITION, Kind.PASSAGE, Kind.QUESTION, Kind.WARNING, Kind.STEP, Kind.GUIDE)
_AN_INSTRUCTION = r"(?:[^,]{1,90}, )?@{procedures.verbs} "
_AN_ENTRY = re.compile(rf"\S+(?: \S+){{0,3}}{grammar.ENTRY_MARK}")
_PARTICULAR = "relations.prose.conditions"
_BEFORE_A_SUBJECT = r"(?:(?:\S+ ){1,4}?@{concepts.statements.uses} )?(?:@{concepts.statements.determiners} ?)?"

Fact = tuple[str, Claim]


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
    lexicon = lexicon_of(vocabulary)
    # A report of one day tells nothing lasting.
    prose = {d.doc_id: d for d in tables.rows(Document) if d.kind == "prose" and not is_dated(d.title, lexicon)}
    telling: dict[str, list[Claim]] = defaultdict(list)
    for claim in tables.rows(Claim):
        is_text = claim.qualifiers.get("modality", "text") == "text"
        if claim.kind in quota and claim.doc_id in prose and is_text:
            telling[claim.entity_id].append(claim)

    # A summary has no room for both sides.
    disputed = {(one.doc_id, text) for one in tables.where(Claim, kind=Kind.DISPUTED) for text in _split(one.quote)}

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
            ((name, _),) = Counter(one.subject for one in [c for c in own if c.kind != Kind.GUIDE] or own).most_common(
                1
            )
            own = [claim for claim in own if names.key(claim.subject) == names.key(name)]
            undisputed = (
                fact for fact in _facts(name, own, quota, lexicon) if (fact[1].doc_id, fact[0]) not in disputed
            )
            if len(facts := _first(undisputed)) > 1:
                yield Topic(entity.entity_id, language, name, facts)

    for community in tables.rows(Community):
        claims = [claim for member in community.entity_ids for claim in telling.get(member, [])]
        claims = [claim for claim in claims if claim.kind in (Kind.DEFINITION, Kind.RELATION)]
        for language, own in by_language(claims):
            members: dict[str, list[Claim]] = defaultdict(list)
            for claim in own:
                members[claim.entity_id].append(claim)
            chosen = (
                claim
                for of_member in members.values()
                for claim in _choose(of_member, quota | {Kind.DEFINITION: 1})[:2]
            )
            facts = _first((_sentences(claim)[0], claim) for claim in chosen)
            if len(facts) > 1:
                subjects = dict.fromkeys(claim.subject for claim in facts.values())
                yield Topic(community.community_id, language, ", ".join(subjects), facts)


def _choose(claims: Sequence[Claim], quota: dict[str, int]) -> list[Claim]:
    whole = sorted(filter(_sentences, claims), key=precedence)
    return [c for kind, most in quota.items() for c in [c for c in whole if c.kind == kind][:most]]


def _facts(name: str, claims: Sequence[Claim], quota: dict[str, int], lexicon: Lexicon) -> Iterator[Fact]:
    opening = next((claim for claim in claims if claim.kind == Kind.PASSAGE), None)
    ranked, naming = sorted(claims, key=precedence), re.compile(any_of([name]), re.I)
    for kind, most in quota.items():
        said = (
            (text, claim)
            for claim in ranked
            if claim.kind == kind
            for text in _telling(naming, claim, claim is opening or kind == Kind.DEFINITION, lexicon)
        )
        yield from islice(said, most)


def _telling(naming: re.Pattern[str], claim: Claim, introduces: bool, lexicon: Lexicon) -> Iterator[str]:
    """Its sentences that say how the topic always is. Any other may be about anything, once away from its place."""
    texts = _sentences(claim)
    if claim.kind not in _RUNNING_TEXT:
        # "Ledger - all that is needed" may describe a folder or a column of that name.
        yield from (text for text in texts if _is_general(text, lexicon) and not _AN_ENTRY.match(text))
        return
    is_on_topic = claim.kind == Kind.DEFINITION
    if is_on_topic and texts:
        yield texts.pop(0)
    for text in texts:
        named = naming.search(text)
        is_subject = bool(named and lexicon.regex(_BEFORE_A_SUBJECT).fullmatch(text, 0, named.start()))
        goes_on = is_on_topic and lexicon.opens("synthesis.check.pronouns", text)
        is_on_topic = is_subject or goes_on or (bool(named) and (introduces or claim.kind == Kind.GUIDE))
        if is_on_topic and _is_general(text, lexicon) and (introduces or not lexicon.occurs(_PARTICULAR, text)):
            yield text


def _is_general(text: str, lexicon: Lexicon) -> bool:
    is_of_one_case = lexicon.occurs("concepts.statements.past", text) or grammar.sets_a_scene(text, lexicon)
    is_a_piece = grammar.dangles(text, lexicon) or bool(re.match("[a-z]+ ", text))
    return not (is_of_one_case or is_a_piece or lexicon.regex(_AN_INSTRUCTION).match(text))


def _sentences(claim: Claim) -> list[str]:
    """Those of its quote that are short and whole: each may have to stand in a summary as it is."""
    found = _split(claim.quote[:_FURTHEST])[: None if claim.kind in _RUNNING_TEXT else 1]
    is_term = claim.kind == Kind.DEFINITION and len(found) == 1
    return [text for text in found if (is_term or text.endswith(_SENTENCE_MARKS)) and len(text) <= _LONGEST_FACT]


@lru_cache(maxsize=256)
def _split(markdown: str) -> list[str]:
    running = (words for place, _, _, words in sentences.of_section(markdown) if place in ("paragraph", "item"))
    return [text for words in running for text in split(words.replace("`", ""))]


def _first(facts: Iterable[Fact]) -> dict[str, Claim]:
    kept: dict[str, Claim] = {}
    for text, claim in facts:
        # A line that only names the topic may be a second fact, and never the first.
        has_room = len(kept) == 1 if claim.kind == Kind.GUIDE else len(kept) < _MOST_FACTS
        if has_room and not any(is_like(text, other) for other in kept):
            kept[text] = claim
    return kept

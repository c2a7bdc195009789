"""What a summary is written from: a few claims about one page or one community."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from wiki_pipeline.extract import sentences
from wiki_pipeline.extract.rules.lexicon import Lexicon, lexicon_of
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.link import names
from wiki_pipeline.link.concepts import grammar
from wiki_pipeline.link.concepts.copies import is_like
from wiki_pipeline.link.concepts.statements import precedence
from wiki_pipeline.link.concepts.titles import is_dated
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.standing import about
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Community, Entity
from wiki_pipeline.store.tableset import Tables, grouped
from wiki_pipeline.synthesis.audiences import Audience, audience, of_widest_audience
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


class Topic(Interim):
    target_id: str
    language: str
    name: str
    #: Each fact as the model sees it, and its claim. All have the same readers.
    facts: dict[str, Claim]
    readers: Audience


class _Defining(Interim):
    """What a community's summary may take from one of its members."""

    entity_id: str
    claims: list[Claim]


@step((Entity, "order"), Topic, _Defining)
def of_entities(tables: Tables, order: str) -> Iterator[Interim]:
    quota, lexicon = _quota(tables), lexicon_of(tables.setting(Vocabulary))
    for entity in tables.where(Entity, order=order):
        claims = [
            claim
            for claim in tables.where(Claim, entity_id=entity.entity_id)
            if claim.kind in quota and claim.qualifiers.get("modality", "text") == "text"
            if _is_lasting(tables, claim.doc_id)
        ]
        yield _Defining(entity.entity_id, [one for one in claims if one.kind in (Kind.DEFINITION, Kind.RELATION)])
        for language, own in _by_language(tables, claims):
            # Only claims under one name: that two names mean one thing may itself be a secret.
            subjects = Counter(one.subject for one in [c for c in own if c.kind != Kind.GUIDE] or own)
            ((name, _),) = subjects.most_common(1)
            own = [claim for claim in own if names.key(claim.subject) == names.key(name)]
            facts = _first(fact for fact in _facts(name, own, quota, lexicon) if not _is_disputed(tables, *fact))
            if len(facts) > 1:
                yield Topic(entity.entity_id, language, name, facts, audience(tables, own[0]))


@step((Community, "name"), Topic)
def of_communities(tables: Tables, name: str) -> Iterator[Topic]:
    quota = _quota(tables) | {Kind.DEFINITION: 1}
    for community in tables.where(Community, name=name):
        claims = [claim for member in community.entity_ids for claim in tables.get(_Defining, member).claims]
        for language, own in _by_language(tables, claims):
            chosen = (claim for of_one in grouped(own, "entity_id").values() for claim in _choose(of_one, quota)[:2])
            if len(facts := _first((_sentences(claim)[0], claim) for claim in chosen)) > 1:
                subjects = dict.fromkeys(claim.subject for claim in facts.values())
                yield Topic(community.community_id, language, ", ".join(subjects), facts, audience(tables, own[0]))


def _quota(tables: Tables) -> dict[str, int]:
    """How many facts of each kind of claim a summary takes, the first kind first."""
    kinds = declared(tables.setting(Vocabulary)).items()
    shares = sorted((kind.summary.rank, name, kind.summary.claims) for name, kind in kinds if kind.summary)
    return {name: most for _, name, most in shares}


@value(EACH_DOCUMENT)
def _is_lasting(tables: Tables, doc_id: str) -> bool:
    """A report of one day is not."""
    document = about(tables, doc_id)
    return document.kind == "prose" and not is_dated(document.title, lexicon_of(tables.setting(Vocabulary)))


def _is_disputed(tables: Tables, text: str, claim: Claim) -> bool:
    """A summary has no room for both sides."""
    beside = tables.where(Claim, doc_id=claim.doc_id)
    return any(one.kind == Kind.DISPUTED and text in _split(one.quote) for one in beside)


def _by_language(tables: Tables, claims: Sequence[Claim]) -> Iterator[tuple[str, list[Claim]]]:
    # A summary has no room to say that a sentence is from an archived page.
    current = [claim for claim in claims if not about(tables, claim.doc_id).is_retired] or claims
    for language in sorted({about(tables, claim.doc_id).language for claim in current}):
        yield language, of_widest_audience(tables, [c for c in current if about(tables, c.doc_id).language == language])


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

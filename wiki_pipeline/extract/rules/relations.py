"""Relations that a sentence states between named things."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.phrases import Verb
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.mentions import Mention, after_aside, mention_at, mentions_from
from wiki_pipeline.extract.rules.names import KIND
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span
from wiki_pipeline.extract.words import after_decoration
from wiki_pipeline.records import Kind, Statement
from wiki_pipeline.text.scripts import HAN

#: Stands for the section's subject where a sentence says "It" or "This service".
SELF = Mention("", 0, True)
_PLURAL, _PLURAL_VERB = re.compile("[A-Z][a-z]+s"), re.compile(r"[a-z]+(?<!s)(?<!ed)\b")
_CLAUSE_START = (
    r"[,;:，；：]\s*(?:@{relations.sentence.conjunctions}\s*)?|\s(?:and|but)\s"
    r"|@{relations.sentence.clause_openers}"
)
# Chinese says how and when before the verb: "通过 gRPC", "在下单时".
_ADVERBS = rf"(?:\s*(?:@{{relations.sentence.adverbs}}|通过\s*[A-Za-z ]{{2,20}}+|在[{HAN}]{{1,8}}?时))*\s*"
# What may follow an object. Another noun would show that the name only qualifies it: "the Redis password".
AFTER_OBJECT = (
    rf"\s*(?:$|[.,;:!(（，。；：、–—-]|(?![的中内里上下])[{HAN}]|[a-z]+ly\b|\d"
    r"|['’]s\s+(?:\S+\s+)?(?:endpoint|API)\b"
    r"|@{relations.sentence.after_objects}|@{relations.sentence.prepositions}"
    r"|@{relations.sentence.conjunctions}|@{relations.sentence.clause_openers}"
    r"|@{relations.sentence.relatives})"
)


def find(reading: Reading) -> Iterator[Statement]:
    met: set[str] = set()  # the objects so far, which later sentences may call by plain words
    for paragraph, spans in () if is_supposed(reading) else reading.paragraphs:
        topic = [SELF] if paragraph is reading.body[0] or names.is_generic(reading.title, reading.lexicon) else []
        for start, end in spans:
            span = after_decoration(reading.text, start, end), end
            yield from _sentence(reading, span, topic, met)
            topic = _topic(reading, span, topic)


def is_supposed(reading: Reading) -> bool:
    """Whether the section tells of an example, the past or a plan, and not of how things are."""
    return any(
        reading.lexicon.occurs(key, heading)
        for heading in reading.aspects
        for key in ("parameters.examples", "relations.sentence.other_times")
    )


def _topic(reading: Reading, span: Span, topic: list[Mention]) -> list[Mention]:
    """What "it" means after this sentence: the name that the sentence starts with."""
    if reading.lexicon.regex("@{subjects.pronouns}").match(reading.text, *span):
        return topic
    if _self_reference(reading, reading.text, *span):
        return [SELF]
    found = mention_at(reading.text, *span, reading.lexicon)
    return [found] if found and (found.is_component or reading.is_subject(found.name)) else []


def _self_reference(reading: Reading, text: str, start: int, end: int) -> re.Match[str] | None:
    """ "This service", or "the plugin" on a page that calls its subject a plugin."""
    found = reading.lexicon.regex(rf"\s*(@{{subjects.demonstratives}})\s*({KIND})").match(text, start, end)
    if found and found[1].lower() == "the":
        kinds = [names.kind_of(name, reading.lexicon).lower() for name in reading.names]
        is_one_thing = reading.lexicon.lists("subjects.single_things", found[2])
        if found[2].lower() not in kinds and not (is_one_thing and any(map(names.is_identifier, reading.names))):
            return None
    return found


def _sentence(reading: Reading, span: Span, topic: list[Mention], met: set[str]) -> Iterator[Statement]:
    phrases, sentence = reading.lexicon.relations, reading.text[slice(*span)]
    verbs = phrases.verbs(sentence)
    for verb in verbs:
        limit = min([verb.limit, *(other.start for other in verbs if other.start > verb.start)])
        actors = actors_of(reading, sentence, verb, topic)
        if len(actors) == 1 and _is_a_common_plural(actors[0], sentence, verb):
            continue
        for target in _targets(reading, sentence, verb, limit) if actors else ():
            if not phrases.denied(sentence, verb, target.end):
                for actor in actors:
                    if _is_plausible(reading, sentence[verb.start : verb.end], actor, target, met):
                        met.add(target.name)
                        yield from claim(reading, actor, verb.predicate, verb.backward, target, span, WORDED)


def _is_a_common_plural(actor: Mention, sentence: str, verb: Verb) -> bool:
    """ "Consumers read" has its capital only by opening the sentence. A name takes the singular: "Payments reads"."""
    opens = bool(_PLURAL.fullmatch(actor.name)) and sentence.startswith(actor.name)
    return opens and not actor.is_component and bool(_PLURAL_VERB.match(sentence, verb.start))


def actors_of(reading: Reading, sentence: str, verb: Verb, topic: list[Mention]) -> list[Mention]:
    """The names that are the verb's grammatical subject."""
    lexicon = reading.lexicon
    gap = lexicon.regex(rf"(?:,\s*(?:@{{statements.aliases.cues}}|an?|the|our)[^,]{{1,80}},)?{_ADVERBS}")
    starts = [0, *(found.end() for found in lexicon.regex(_CLAUSE_START).finditer(sentence, 0, verb.start))]
    earlier = [other for other in lexicon.relations.verbs(sentence) if other.start < verb.start]
    for start in starts:
        actors, end = _opening_names(reading, sentence, start, verb.start, topic)
        is_object = any(
            other.start < start and not re.search(r"[,;，；]|\sand\s", sentence[other.end : start]) for other in earlier
        )
        if actors and not is_object and gap.fullmatch(sentence, after_aside(sentence, end, verb.start), verb.start):
            return actors
    actors, end = _opening_names(reading, sentence, 0, verb.start, topic)
    between = sentence[end : verb.start]
    # "A calls B and reads C", and "A is a service that reads C".
    describes = lexicon.regex(rf"\s+is\s+(?:an?|the|our)\s+(?:[\w-]+\s+){{1,4}}(?:that|which){_ADVERBS}")
    if actors and (lexicon.relations.continues(between) or describes.fullmatch(between)):
        return actors if actors[0].is_component or earlier or reading.is_subject(actors[0].name) else []
    relative = lexicon.regex(rf",\s*which{_ADVERBS}$").search(sentence, 0, verb.start)
    if relative and earlier:
        named = list(mentions_from(sentence, earlier[-1].end, relative.start(), lexicon))
        return [name for name in named[-1:] if name.end == relative.start()]
    return []


def _opening_names(
    reading: Reading, sentence: str, start: int, end: int, topic: list[Mention]
) -> tuple[list[Mention], int]:
    if pronoun := reading.lexicon.regex(r"\s*@{subjects.pronouns}").match(sentence, start, end):
        named = mention_at(sentence, 0, start, reading.lexicon)
        return [named] if named and (named.is_component or reading.is_subject(named.name)) else topic, pronoun.end()
    if itself := _self_reference(reading, sentence, start, end):
        return [SELF], itself.end()
    for name in reading.names:  # the subject needs no mark of being a name
        own = re.compile(rf"\s*(?:the\s+)?{re.escape(name)}(?![A-Za-z0-9_-])", re.I).match(sentence, start, end)
        if own and not any(longer.end >= own.end() for longer in mentions_from(sentence, start, end, reading.lexicon)):
            return [SELF], own.end()
    found = list(mentions_from(sentence, start, end, reading.lexicon))
    if len(found) > 1 and not reading.lexicon.occurs("relations.sentence.joiners", sentence[start : found[-1].end]):
        found = found[:1]  # "Today, Checkout calls ..."
    return found, found[-1].end if found else start


def _targets(reading: Reading, sentence: str, verb: Verb, limit: int) -> Iterator[Mention]:
    follows = reading.lexicon.regex(AFTER_OBJECT)
    for position, mention in enumerate(mentions_from(sentence, verb.end, limit, reading.lexicon)):
        # In "A calls B and C reads D", C starts a clause of its own.
        starts_clause = position and limit < verb.limit and not sentence[mention.end : limit].strip()
        if starts_clause or not (
            mention.end == verb.limit
            or follows.match(sentence, mention.end)
            or not sentence[mention.end : verb.limit].strip(" 中里。")
        ):
            return
        # A noun after the name would be the real object of "is a" and "belongs to".
        if verb.predicate not in ("is_a", "part_of") or re.match(
            r"[.,;。，；、和与及]| [a-z]|$", sentence[mention.end : limit].rstrip()
        ):
            yield mention


def _is_plausible(reading: Reading, verb: str, actor: Mention, target: Mention, met: set[str]) -> bool:
    """The vaguer the verb, the more plainly its ends must be parts of a system."""
    lexicon = reading.lexicon
    is_familiar = not actor.name or reading.is_subject(actor.name) or actor.name in met
    if lexicon.lists("relations.sentence.copulas", verb):
        return False
    if lexicon.lists("relations.sentence.loose_verbs", verb):
        is_common = " " in target.name and target.name.islower()  # "a storage system"
        is_thing = target.is_component and (not is_common or lexicon.closes("subjects.components", target.name))
        return is_thing and (is_familiar or actor.is_component or not actor.name.islower())
    if actor.is_plain and not is_familiar:
        return reading.is_subject(target.name)
    if target.is_plain:
        return is_familiar or actor.is_component or reading.is_subject(target.name)
    # `max_size` and `close()` are parameters and functions.
    return all(end.is_component or not re.search(r"[_(]", end.name) for end in (actor, target))


def claim(
    reading: Reading,
    actor: Mention,
    predicate: str,
    backward: bool,
    target: Mention,
    span: Span,
    confidence: float = 1.0,
) -> Iterator[Statement]:
    subject, object_ = (target, actor) if backward else (actor, target)
    value = object_.name or next(iter(reading.names), "")
    about = reading.subject_for(subject.name) if subject.name else reading.subject
    if about != reading.subject_for(value):
        yield reading.claim(Kind.RELATION, value, span, {"predicate": predicate}, subject=about, confidence=confidence)

"""Relations that a sentence, a labelled list or a table states between named things."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.phrases import Verb
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.mentions import Mention, after_aside, mention_at, mentions_from
from wiki_pipeline.extract.rules.names import KIND
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span, bare
from wiki_pipeline.extract.words import HAN
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

#: Stands for the section's subject where a sentence says "It" or "This service".
_SELF = Mention("", 0, True)
_CLAUSE_START = (
    r"[,;:，；：]\s*(?:@{relations.sentence.conjunctions}\s*)?|\s(?:and|but)\s"
    r"|@{relations.sentence.clause_openers}"
)
_ADVERBS = r"(?:\s*@{relations.sentence.adverbs})*\s*"
# What may follow an object. Another noun would show that the name only qualifies it: "the Redis password".
_AFTER_OBJECT = (
    rf"\s*(?:$|[.,;:!(（，。；：、–—-]|(?![的中内里上下])[{HAN}]|[a-z]+ly\b|\d"
    r"|@{relations.sentence.after_objects}|@{relations.sentence.prepositions}"
    r"|@{relations.sentence.conjunctions}|@{relations.sentence.clause_openers}"
    r"|@{relations.sentence.relatives})"
)
_LABEL = re.compile(r"[*_]{0,2}([\w ]{2,24})[*_]{0,2}[:：][*_]{0,2}[ \t]*")


def find(reading: Reading) -> Iterator[Statement]:
    met: set[str] = set()  # the objects so far, which later sentences may call by plain words
    is_example = any(reading.lexicon.occurs("parameters.examples", heading) for heading in reading.aspects)
    for paragraph, spans in () if is_example else reading.paragraphs:
        topic = (
            [_SELF]
            if paragraph is reading.body[0] or names.is_generic(reading.title, reading.lexicon)
            else []
        )
        for span in spans:
            yield from _sentence(reading, span, topic, met)
            topic = _topic(reading, span, topic)
        yield from _labelled(reading, paragraph)
    for block, lead_in in reading.introduced("list"):
        yield from _list(reading, block, lead_in)
    for table, _ in reading.introduced("table"):
        yield from _table(reading, table)


def _topic(reading: Reading, span: Span, topic: list[Mention]) -> list[Mention]:
    """What "it" means after this sentence: the name that the sentence starts with."""
    if reading.lexicon.regex("@{subjects.pronouns}").match(reading.text, *span):
        return topic
    if _self_reference(reading, reading.text, *span):
        return [_SELF]
    found = mention_at(reading.text, *span, reading.lexicon)
    return [found] if found and (found.is_component or reading.is_subject(found.name)) else []


def _self_reference(reading: Reading, text: str, start: int, end: int) -> re.Match[str] | None:
    """ "This service", or "the plugin" on a page that calls its subject a plugin."""
    found = reading.lexicon.regex(rf"\s*(@{{subjects.demonstratives}})\s*({KIND})").match(text, start, end)
    if found and found[1].lower() == "the":
        kinds = [names.kind_of(name, reading.lexicon).lower() for name in reading.names]
        return (
            found
            if found[2].lower() in kinds
            or (
                any(map(names.is_identifier, reading.names))
                and reading.lexicon.lists("subjects.single_things", found[2])
            )
            else None
        )
    return found


def _sentence(reading: Reading, span: Span, topic: list[Mention], met: set[str]) -> Iterator[Statement]:
    phrases, sentence = reading.lexicon.relations, reading.text[slice(*span)]
    verbs = phrases.verbs(sentence)
    for verb in verbs:
        limit = min([verb.limit, *(other.start for other in verbs if other.start > verb.start)])
        actors = _actors(reading, sentence, verb, topic)
        for target in _targets(reading, sentence, verb, limit) if actors else ():
            if not phrases.denied(sentence, verb, target.end):
                for actor in actors:
                    if _is_plausible(reading, sentence[verb.start : verb.end], actor, target, met):
                        met.add(target.name)
                        yield from _claim(reading, actor, verb.predicate, verb.backward, target, span, WORDED)


def _actors(reading: Reading, sentence: str, verb: Verb, topic: list[Mention]) -> list[Mention]:
    """The names that are the verb's grammatical subject."""
    lexicon = reading.lexicon
    gap = lexicon.regex(rf"(?:,\s*(?:@{{statements.aliases.cues}}|an?|the|our)[^,]{{1,80}},)?{_ADVERBS}")
    starts = [0, *(found.end() for found in lexicon.regex(_CLAUSE_START).finditer(sentence, 0, verb.start))]
    earlier = [other for other in lexicon.relations.verbs(sentence) if other.start < verb.start]
    for start in starts:
        actors, end = _opening_names(reading, sentence, start, verb.start, topic)
        is_object = any(
            other.start < start and not re.search(r"[,;，；]|\sand\s", sentence[other.end : start])
            for other in earlier
        )
        if (
            actors
            and not is_object
            and gap.fullmatch(sentence, after_aside(sentence, end, verb.start), verb.start)
        ):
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
        return [named] if named and (
            named.is_component or reading.is_subject(named.name)
        ) else topic, pronoun.end()
    if itself := _self_reference(reading, sentence, start, end):
        return [_SELF], itself.end()
    for name in reading.names:  # the subject needs no mark of being a name
        own = re.compile(rf"\s*(?:the\s+)?{re.escape(name)}(?![A-Za-z0-9_-])", re.I).match(
            sentence, start, end
        )
        if own and not any(
            longer.end >= own.end() for longer in mentions_from(sentence, start, end, reading.lexicon)
        ):
            return [_SELF], own.end()
    found = list(mentions_from(sentence, start, end, reading.lexicon))
    if len(found) > 1 and not reading.lexicon.occurs(
        "relations.sentence.joiners", sentence[start : found[-1].end]
    ):
        found = found[:1]  # "Today, Checkout calls ..."
    return found, found[-1].end if found else start


def _targets(reading: Reading, sentence: str, verb: Verb, limit: int) -> Iterator[Mention]:
    follows = reading.lexicon.regex(_AFTER_OBJECT)
    for position, mention in enumerate(mentions_from(sentence, verb.end, limit, reading.lexicon)):
        # In "A calls B and C reads D", C starts a clause of its own.
        starts_clause = position and limit < verb.limit and not sentence[mention.end : limit].strip()
        if starts_clause or not (
            mention.end == verb.limit
            or follows.match(sentence, mention.end)
            or not sentence[mention.end : verb.limit].strip(" 中里")
        ):
            return
        # A noun after the name would be the real object of "is a" and "belongs to".
        if verb.predicate not in ("is_a", "part_of") or re.match(
            r"[.,;。，；]| [a-z]|$", sentence[mention.end : limit].rstrip()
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
        is_thing = target.is_component and (
            not is_common or lexicon.closes("subjects.components", target.name)
        )
        return is_thing and (is_familiar or actor.is_component or not actor.name.islower())
    if actor.is_plain and not is_familiar:
        return reading.is_subject(target.name)
    if target.is_plain:
        return is_familiar or actor.is_component or reading.is_subject(target.name)
    # `max_size` and `close()` are parameters and functions.
    return all(end.is_component or not re.search(r"[_(]", end.name) for end in (actor, target))


def _claim(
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
        yield reading.claim(
            Kind.RELATION, value, span, {"predicate": predicate}, subject=about, confidence=confidence
        )


def _announced(reading: Reading, label: str) -> tuple[str, bool] | None:
    """The relation that a heading or label such as "Dependencies" announces, and whether it points back."""
    for predicate in reading.lexicon.relations.predicates:
        for key, backward in (("headings", False), ("inverse_headings", True)):
            if reading.lexicon.lists(f"relations.predicates.{predicate}.{key}", label):
                return predicate, backward
    return None


def _listed(reading: Reading, start: int, end: int) -> Iterator[Mention]:
    """The names that open an item or fill a cell, where little else can be meant."""
    follows = reading.lexicon.regex(_AFTER_OBJECT)
    if reading.lexicon.lists("relations.sentence.denials", reading.text[start:end]):
        return
    for mention in mentions_from(reading.text, start, end, reading.lexicon):
        if follows.match(reading.text, mention.end, end) and not reading.lexicon.lists(
            "relations.sentence.denials", mention.name
        ):
            yield mention


def _labelled(reading: Reading, paragraph: Block) -> Iterator[Statement]:
    """ "Depends on: A, B"."""
    start = paragraph.start
    for line in reading.source(paragraph).split("\n"):
        end = start + len(line)
        label = _LABEL.match(reading.text, start, end)
        if label and (relation := _announced(reading, label[1])):
            for target in _listed(reading, label.end(), end):
                yield from _claim(reading, _SELF, *relation, target, (start, end))
        start = end + 1


def _list(reading: Reading, block: Block, lead_in: str) -> Iterator[Statement]:
    """The items under "Dependencies", or after "Checkout depends on:"."""
    phrases, actors = reading.lexicon.relations, [_SELF]
    relation = _announced(reading, lead_in)
    is_top = any(block is other for other in reading.body[:3])
    verbs = phrases.verbs(lead_in) if lead_in.endswith((":", "：")) else []
    if verbs and reading.lexicon.regex(
        r"\s*(?:@{relations.sentence.list_openers}[\w ]{0,20})?[:：]"
    ).fullmatch(lead_in, verbs[-1].end):
        verb = verbs[-1]
        if phrases.denied(lead_in, verb, len(lead_in)) or reading.lexicon.lists(
            "relations.sentence.loose_verbs", lead_in[verb.start : verb.end]
        ):
            return
        relation, actors = (verb.predicate, verb.backward), _actors(reading, lead_in, verb, [_SELF])
    elif not relation and is_top and not reading.lexicon.occurs("relations.sentence.denials", lead_in):
        relation = _announced(reading, reading.title)
    for item in block.children if relation else ():
        for opening in item.children[:1]:
            for target in _listed(reading, opening.start, opening.end):
                for actor in actors:
                    if relation:
                        yield from _claim(reading, actor, *relation, target, (item.start, opening.end))


def _table(reading: Reading, table: Block) -> Iterator[Statement]:
    """A column such as "Depends on" beside the names of services, or a table under "Dependencies"."""
    columns = [
        (at, relation) for at, cell in enumerate(table.header) if (relation := _announced(reading, cell.text))
    ]
    if not columns and (relation := _announced(reading, reading.title)):
        columns = [(0, relation)]
    for row in table.rows if columns else ():
        name = bare(reading.source(row[0]))
        for at, relation in columns:
            if not at or (
                names.is_name(name, reading.lexicon)
                and not reading.lexicon.lists("parameters.columns.parameter", table.header[0].text)
            ):
                actor = Mention(name, 0, True) if at else _SELF
                for target in _listed(reading, row[at].start, row[at].end):
                    yield from _claim(reading, actor, *relation, target, reading.row_span(row))

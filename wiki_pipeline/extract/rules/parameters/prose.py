"""Parameters whose default a sentence states: "`retries` defaults to 3"."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from wiki_pipeline.extract.rules.parameters import fields, scopes
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span, bare
from wiki_pipeline.records import Kind, Statement

_NAME = rf"(?P<name>``?(?a:{fields.NAME})``?|\*\*(?a:{fields.NAME})\*\*|(?<![A-Za-z0-9_`./-])(?a:{fields.NAME}))"
_NOUN = r"(?P<noun>\s*@{parameters.nouns})?"
# Wordings in which the name comes between the word "default" and the value.
_AROUND = (
    rf"(?i:default(?:\s+value|\s+setting)?)\s+(?:(?:of|for)\s+)?(?:the\s+)?{_NAME}{_NOUN}\s+is\s+(?P<value>{fields.VALUE})",
    rf"(?:(?i:by\s+default)|默认情况下)[,，]?\s*(?:the\s+)?{_NAME}{_NOUN}\s*(?:is\s+set\s+to|is|的?值?(?:设置)?[为是])\s*(?P<value>{fields.LITERAL})",
    rf"{_NAME}\)?{_NOUN}\s+is\s+(?:set\s+to\s+)?(?P<value>{fields.LITERAL}|@{{parameters.defaults.literals}})\s+by\s+default",
)
_JUST_BEFORE = rf"{_NAME}{_NOUN}(?:\s*[(（,，]|\s+(?:which|that|has\s+a|with\s+a|will)|\s*的)*\s*\Z"
_OPENING = rf"(?:(?:The|Use|Set|Use the|Set the)\s+|可?以?通过|使用|@{{parameters.nouns}})?\s*{_NAME}{_NOUN}"
# What may stand before the default in a sentence that goes on about the same parameter.
_CONTINUATION = r"(?:^|[,;，；(（]|\band)\s*(?:(?i:it|this|its|the|which|and)\s*|其|该值)*(?:@{parameters.nouns}\s*)?\Z"


def find(reading: Reading, listed: list[Statement]) -> Iterator[Statement]:
    """`listed` are the section's other parameters, whose descriptions have been read already."""
    taken = sorted((claim.char_start, claim.char_end) for claim in listed)
    for paragraph, spans in reading.paragraphs:
        at = bisect_right(taken, (paragraph.start, len(reading.text)))
        if (at and taken[at - 1][1] >= paragraph.end) or not reading.lexicon.regex(fields.CLUE).search(paragraph.text):
            continue
        for position, span in enumerate(spans):
            for name, default, start in _stated(reading, span, spans[position - 1] if position else None):
                qualifiers = {
                    "default": default,
                    "effect": reading.text[start : span[1]],
                    "scope": scopes.labelled_scope(reading),
                }
                yield reading.claim(Kind.PARAMETER, name, (start, span[1]), qualifiers, confidence=WORDED)


def _stated(reading: Reading, span: Span, previous: Span | None) -> Iterator[tuple[str, str, int]]:
    """Each name with its default, and where the words that state it start."""
    lexicon, sentence = reading.lexicon, reading.text[slice(*span)]
    around = [
        found for wording in _AROUND for found in lexicon.regex(wording).finditer(sentence) if _name(reading, found)
    ]
    for found in around:
        yield _name(reading, found), bare(found["value"]), span[0]
    for default, words in () if around else fields.defaults_in(sentence, lexicon):
        before = sentence[: words.start()]
        if (
            words["first"]
            or words["qualified"]
            or re.search(r"(?:\bnot|n't|\bnever|no longer|used to|不再?)\s*$", before)
        ):
            continue
        if name := _name(reading, lexicon.regex(_JUST_BEFORE).search(before[-160:])) or _plain_name(
            reading, before, words
        ):
            yield name, default, span[0]
        elif lexicon.regex(_CONTINUATION).search(before[-60:]):
            start = previous[0] if previous and len(before) < 20 and "`" not in before else span[0]
            if name := _topic(reading, reading.text[start : span[0] + words.start()]):
                yield name, default, start


def _name(reading: Reading, found: re.Match[str] | None) -> str:
    """The name in a match, if markup, its form or a noun such as "option" shows it to be one."""
    if not found:
        return ""
    name = bare(found["name"])
    is_marked = name != found["name"] or fields.is_plainly_a_name(name)
    is_word = (
        found["noun"]
        and not reading.lexicon.lists("subjects.vague", name)
        and not reading.lexicon.lists("parameters.defaults.labels", name)
    )
    is_value = reading.lexicon.lists("parameters.defaults.literals", name) or fields.is_file(name, reading.lexicon)
    is_name = is_marked or (is_word and found["noun"].strip() != "value")
    return name if is_name and not is_value and not reading.is_subject(name) else ""


def _plain_name(reading: Reading, before: str, words: re.Match[str]) -> str:
    """ "The request timeout defaults to 30 seconds": ordinary words count only before a number."""
    found = re.fullmatch(r"The ((?:[a-z]+ ){0,2}[a-z]+) ", before)
    is_number = re.match(r"`?\d", words["worded"] or "") and words[0].startswith("defaults")
    if not found or not is_number or reading.is_subject(found[1]):
        return ""
    nouns = ("subjects.kinds", "subjects.components", "parameters.nouns")
    return "" if any(reading.lexicon.closes(key, found[1]) for key in nouns) else found[1]


def _topic(reading: Reading, text: str) -> str:
    """The one parameter that these words are about."""
    lexicon = reading.lexicon
    named = {
        _name(reading, found): found
        for found in lexicon.regex(_NAME + _NOUN).finditer(text)
        if "`" in found[0] or "_" in found[0]
    }
    named.pop("", None)
    opening = _name(reading, lexicon.regex(_OPENING).match(text))
    if opening and named.keys() <= {opening}:
        return opening
    return next(
        (name for name, found in named.items() if len(named) == 1 and (found["noun"] or name.startswith("--"))),
        "",
    )

"""Parameters whose default a sentence states: "`retries` defaults to 3"."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from wiki_pipeline.extract.rules.parameters import defaults, scopes, terms
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span, bare
from wiki_pipeline.records import Kind, Statement

_NAME = rf"(?P<name>``?{terms.NAME}``?|\*\*{terms.NAME}\*\*|(?<![A-Za-z0-9_`./-]){terms.NAME})"
_NOUN = r"(?P<noun>\s*@{parameters.nouns})?"
# Between a name and its default stand only the words that state one.
_STATING = (
    rf"(?:[\s()（）,，:：=的]|which|that|has|with|by|{defaults.CUE}"
    r"|@{parameters.defaults.links}|@{parameters.defaults.fillers})*+\Z"
)
_OPENING = rf"(?:(?:The|Use|Set|Use the|Set the)\s+|可?以?通过|使用|@{{parameters.nouns}})?\s*{_NAME}{_NOUN}"
# What may stand before the default in a sentence that goes on about the same parameter.
_CONTINUATION = r"(?:^|[,;，；(（]|\band)\s*(?:(?i:it|this|its|the|which|and)\s*|其|该值)*(?:@{parameters.nouns}\s*)?\Z"


def find(reading: Reading, listed: list[Statement]) -> Iterator[Statement]:
    """`listed` are the section's other parameters, whose descriptions have been read already."""
    taken = sorted((claim.char_start, claim.char_end) for claim in listed)
    for paragraph, spans in reading.paragraphs:
        at = bisect_right(taken, (paragraph.start, len(reading.text)))
        if (at and taken[at - 1][1] >= paragraph.end) or not reading.lexicon.regex(defaults.CUE).search(paragraph.text):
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
    for doubt, default, cue, at in defaults.stated(sentence, lexicon):
        before = sentence[:cue]
        named = lexicon.regex(_NAME + _NOUN + _STATING).search(sentence, max(0, at - 200), at)
        is_its_own = named and lexicon.regex(_STATING).match(sentence[cue : named.start()])  # not "default size of"
        if name := _name(reading, named if is_its_own else None) or _plain_name(reading, sentence[:at], default):
            yield name, default, span[0]
        elif doubt <= 1 and lexicon.regex(_CONTINUATION).search(before[-60:]):
            start = previous[0] if previous and len(before) < 20 and "`" not in before else span[0]
            if name := _topic(reading, reading.text[start : span[0] + cue]):
                yield name, default, start


def _name(reading: Reading, found: re.Match[str] | None) -> str:
    """The name in a match, if markup, its form or a noun such as "option" shows it to be one."""
    if not found:
        return ""
    name = bare(found["name"])
    is_marked = name != found["name"] or terms.is_plainly_a_name(name)
    is_word = (
        found["noun"]
        and not reading.lexicon.lists("subjects.vague", name)
        and not reading.lexicon.lists("parameters.defaults.labels", name)
    )
    is_value = reading.lexicon.lists("parameters.defaults.literals", name) or terms.is_file(name, reading.lexicon)
    is_name = is_marked or (is_word and found["noun"].strip() != "value")
    return name if is_name and not is_value and not reading.is_subject(name) else ""


def _plain_name(reading: Reading, before: str, default: str) -> str:
    """ "The request timeout defaults to 30 seconds": ordinary words count only before a number."""
    found = re.fullmatch(r"The ((?:[a-z]+ ){0,2}[a-z]+) defaults to ", before)
    if not found or not default[:1].isdigit() or reading.is_subject(found[1]):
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

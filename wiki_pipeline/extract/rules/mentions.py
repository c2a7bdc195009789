"""Names in running text: the ends of relations and aliases. A clause or a common noun is no name."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.names import KIND
from wiki_pipeline.text.scripts import HAN

_WORD = r"[A-Za-z][A-Za-z0-9]*(?:[-_.+/][A-Za-z0-9]+)*(?![A-Za-z0-9])"
_CAPITAL = rf"(?=[a-z]?[A-Z]){_WORD}"
_PLAIN = rf"(?!@{{subjects.function_words}}|@{{relations.sentence.prepositions}}){_WORD}"
_NAME = (
    r"\s*(?:(?i:the|our|both|an?)\s+)?(?:(?=[a-z])@{subjects.adjectives}\s+(?=[`*\[A-Z]|\w+-))?(?:"
    r"(?:\[(?P<link>[^\[\]]{1,60})\]\([^()]*\)|\[\[(?P<wiki>[^\[\]|]{1,60})\]\]|\*\*(?P<bold>[^*]{1,60})\*\*"
    rf"|(?P<ticks>``?)(?P<code>[^`]{{1,60}})(?P=ticks))(?:\s*(?P<noun>{KIND}))?"
    rf"|(?P<han>(?:{_WORD} ?)?(?:(?!@{{subjects.function_words}})[{HAN}]){{1,8}}?{KIND}+)"
    rf"|(?P<proper>{_CAPITAL}(?:\s+(?:of\s+)?{_CAPITAL}){{0,4}})"
    rf"(?:\s*(?P<proper_noun>{KIND}))?(?!\s+(?:{_PLAIN}\s+)?{KIND})"
    rf"|(?P<phrase>{_PLAIN}(?:\s+{_PLAIN})??\s*{KIND})"
    rf"|(?P<word>{_WORD})"
    r")"
)
_ASIDE = r"(?:\s*[(（][^()（）]{1,80}[)）])?"


class Mention(NamedTuple):
    name: str  # the source's own characters
    end: int
    #: Whether its form alone shows it to be a part of a system, and not a value, a format or a header.
    is_component: bool
    #: Ordinary words after "the", which are a name only if the other end of the relation shows it.
    is_plain: bool = False


def mention_at(text: str, start: int, end: int, lexicon: Lexicon) -> Mention | None:
    """The name that starts at `start`, after its article."""
    found = lexicon.regex(_NAME).match(text, start, end)
    if not found:
        return None
    marked = (found["link"] or found["wiki"] or found["bold"] or found["code"] or "").strip("`* ")
    name = marked or found["han"] or found["phrase"] or found["word"] or found["proper"] or ""
    noun = found["noun"] or found["proper_noun"]
    if found["proper_noun"] and lexicon.lists("subjects.components", noun):
        name = text[found.start("proper") : found.end()]  # "Auth service", but "Redis" for "Redis cluster"
    words = " ".join(name.split())
    stem = names.without_kind(words, lexicon)
    is_hyphenated = names.is_identifier(words) and "-" in words
    # "Core Banking" and "core-service" are names, and "the core service" is not.
    vague = "subjects.determiners" if found["proper"] or marked else "subjects.vague"
    is_vague = lexicon.opens(vague, words) or lexicon.lists("subjects.vague", stem)
    if not stem or not names.is_name(words, lexicon) or (is_vague and not (is_hyphenated and stem != words)):
        return None
    if "/" in words or lexicon.lists("subjects.formats", stem) or (found["link"] and names.is_task(words, lexicon)):
        return None
    if lexicon.lists("subjects.times", words.removesuffix("s")):
        return None
    is_known = lexicon.lists("subjects.products", stem)
    if found["word"] and not (is_known or is_hyphenated or stem != words):
        return _plain(text, start, end, lexicon)
    if found["phrase"] and is_known:
        name = name[: len(stem)]
    is_component = bool(
        noun or is_known or stem != words or (is_hyphenated and marked) or ("_" in words and found["link"])
    )
    return Mention(name, found.end(), is_component)


def _plain(text: str, start: int, end: int, lexicon: Lexicon) -> Mention | None:
    """ "the ledger", but not "the load" or "the size of the file"."""
    found = lexicon.regex(r"\s*[Tt]he\s+([a-z]{3,}(?: [a-z]{3,}(?=\s*(?:[.,;]|\Z)))?)\b(?!\s+of\b)").match(
        text, start, end
    )
    if not found or names.is_aspect(found[1], lexicon) or lexicon.closes("subjects.abstractions", found[1]):
        return None
    return Mention(found[1], found.end(), False, is_plain=True)


def mentions_from(text: str, start: int, end: int, lexicon: Lexicon) -> Iterator[Mention]:
    """The names of a list such as "Redis, `kafka` and the auth service" that starts at `start`."""
    joint = lexicon.regex(
        rf"{_ASIDE}(?:\s+for(?:\s+[a-z]+){{1,3}}?)?(?:\s*[,、]?\s*@{{relations.sentence.joiners}}|\s*[,、])(?:\s+(?:on|to|from)\b)?"
    )
    while mention := mention_at(text, start, end, lexicon):
        yield mention
        if not (joined := joint.match(text, mention.end, end)):
            return
        start = joined.end()


def after_aside(text: str, start: int, end: int) -> int:
    found = re.compile(_ASIDE).match(text, start, end)
    return found.end() if found else start

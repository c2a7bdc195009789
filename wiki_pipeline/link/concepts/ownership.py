"""The ways in which a sentence says who owns something, or whom to ask about it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from wiki_pipeline.extract.rules import names, parties
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.records import Kind
from wiki_pipeline.store.phrases import Phrases
from wiki_pipeline.text.scripts import HAN

_LONGEST = 400
_LISTS = "owners.sentences."
_CAPITALISED = r"\d*[A-Z][\w&-]*(?:\.\w+)*"
#: A name in capitals, a team in any case, or an address.
_PARTY = (
    rf"(?:<articles> )?`?(?:{parties.ADDRESS}|(?:[\w&-]+ ){{1,4}}?@{{owners.parties.bodies}}(?! [A-Z])(?! of )"
    rf"|{_CAPITALISED}(?: (?:of (?:the )?|& )?{_CAPITALISED}){{0,5}})`?(?: \([^()]{{1,60}}\))?"
    r"(?: @{owners.parties.bodies}| (?:[Ss]lack )?channel)?"
)
_PARTS = {
    "THING": r"(?:<articles> )?(?P<thing>[^,;:，；：]{1,80}?)",
    "WHO": rf"(?P<who>{_PARTY}(?:,? (?:and|or|at) {_PARTY}(?= ?[.,;!]|\Z))?)",
    "WHOLE": r"(?=[.,;:!]|\Z| @{owners.parties.ends})",
    "PASSIVE": r"(?:<adverbs> )?(?:[a-z]+ and )?(?:(?P<sure><owned>)|<managed>)(?: and [a-z]+)? by",
    "NEED": r"<needs> (?:<any> ){0,2}<questions>(?: (?:or|and) <questions>)?",
    "ASK": r"(?:<please>,? ){0,2}<contact>",
    "ZH_WHO": rf" ?(?P<who>`?{parties.ADDRESS}`?|[{HAN}A-Za-z0-9 、-]{{2,30}}?) ?",
    "ZH_END": r"(?=[，。；！（(]|\Z)",
}
#: Each starts a sentence, and stands under the lists of which it needs a word.
#: With no group `sure`, or an empty one, an owner must be a team.
_PATTERNS = {
    ("owned", "managed"): (
        r"THING(?:, which)? <is> PASSIVE WHOWHOLE",
        r"THING <is> (?:an?|the|our) (?:(?!@{subjects.function_words}|of )[\w-]+ ){0,4}?[\w-]+"
        r"(?:,| (?:that|which) is|, (?:which|and) is| and is)? PASSIVE WHOWHOLE",
    ),
    ("owns", "manages"): (
        r"WHO (?:<adverbs> )?(?:(?P<sure><owns>)(?: and [a-z]+)?|<manages>) THING(?:[.;!]|, (?:which|an?|the|our) |\Z)",
    ),
    ("zh_by",): (r"THING ?<adverbs>?<zh_by>ZH_WHO<adverbs>?(?:(?P<sure><zh_owned>)|<zh_managed>)的?ZH_END",),
    ("owner",): (r"The (?P<sure><owner>) of THING <is> WHOWHOLE", r"THING ?的(?P<sure><owner>)[是为]ZH_WHOZH_END"),
    ("manages",): (r"ZH_WHO<adverbs>?<manages> ?THING ?(?:的(?:日常)?<manages>)?(?:[。；]|\Z)",),
    ("questions",): (
        r"NEED(?: <about> THING)?,? ASK WHOWHOLE",
        r"ASK WHO NEED(?: <about> THING)?[.!]?\Z",
        r"<questions> <about> THING <go_to> WHOWHOLE",
        r"(?:如果?|若)?(?:有|对|关于|有关){0,2} ?(?:THING)?? ?(?:相关|方面)?[的有]?(?:任何)?<questions>[，,]?"
        r"<please>?<contact>ZH_WHOZH_END",
    ),
}
_BETWEEN = re.compile(r",? (?:or|at) |, and | and (?=the |[#@`])|、|和|或")
_TRIMMED = re.compile(r"^(?:[Tt]he|[Oo]ur) |`| \([^()]*\)| (?:[Ss]lack )?channel$")


class Said(NamedTuple):
    kind: Kind
    #: The words for what is owned. Empty if the sentence leaves that unsaid.
    thing: str
    parties: list[str]


def read(words: str, lexicon: Lexicon) -> Iterator[Said]:
    """Each way to read the sentence. Whether `thing` is a name is for the corpus to say."""
    if len(words) > _LONGEST or words.endswith(("?", "？")):
        return
    lowered = words.lower().replace("’", "'")
    for lists, patterns in _PATTERNS.items():
        kind = Kind.CONTACT if "questions" in lists else Kind.OWNER
        # The patterns are slow to compile and to run, and most sentences need none.
        is_cued = _cues(lists, lexicon).within(lowered) and any(lexicon.occurs(_LISTS + one, words) for one in lists)
        for pattern in patterns if is_cued else ():
            found = _regex(pattern, lexicon).match(words)
            if not found or lexicon.occurs("owners.sentences.doubts", words):
                continue
            if kind == Kind.OWNER and lexicon.occurs("owners.sentences.conditions", words):
                continue
            named = [_TRIMMED.sub("", one.strip()) for one in _BETWEEN.split(found["who"])]
            is_sure = kind == Kind.CONTACT or bool(found.groupdict().get("sure"))
            if all(_fits(one, is_sure, lexicon) for one in named):
                yield Said(kind, (found["thing"] or "").strip(), named)


def _fits(party: str, is_sure: bool, lexicon: Lexicon) -> bool:
    if not parties.is_party(party, lexicon):
        return False
    # "maintained by the billing job" names a program, and "owned by Data Platform" a team.
    noun = names.kind_of(party, lexicon)
    return parties.is_team(party, lexicon) or (is_sure and (not noun or noun.istitle()))


@lru_cache(maxsize=64)
def _cues(lists: tuple[str, ...], lexicon: Lexicon) -> Phrases:
    return Phrases(one.strip().lower() for name in lists for one in lexicon.entry(_LISTS + name))


@lru_cache(maxsize=128)
def _regex(pattern: str, lexicon: Lexicon) -> re.Pattern[str]:
    """With its parts filled in. `<name>` is a list under `[sentences]` in vocabulary/owners.toml."""
    whole = re.sub("|".join(sorted(_PARTS, key=len, reverse=True)), lambda part: _PARTS[part[0]], pattern)
    return lexicon.regex(re.sub(r"(?<!\?P)<(\w+)>", rf"@{{{_LISTS}\1}}", whole))

"""Where sentences hold given names, and whether the words there are written as a name."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto

from ahocorasick_rs import AhoCorasick, MatchKind
from msgspec import Struct

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.names import is_acronym, is_cjk, singular
from wiki_pipeline.scripts import ASCII_LOWER, HAN
from wiki_pipeline.store.tables.corpus import Sentence

_JOINED = frozenset(string.ascii_letters + string.digits + "_/@#.=$<-\\")
_ENDING = re.compile(r"s?(?![A-Za-z0-9À-ÿ_/@=+#]|[-.][A-Za-z0-9])")
_WORD_BEFORE = re.compile(rf"(?:(?<![A-Za-z])[a-z][a-z'’]* ?[ (]|^(?:The|An?|Our) |[A-Za-z], |[{HAN}，、] ?)[\"“]?\Z")
_CAPITAL_BEFORE = re.compile(r"[A-Z][\w.]*(?<![.]) \Z")
# An acronym after a name is what the name describes: "a Ledger PR".
_CAPITAL_AFTER = re.compile(r" [A-Z](?![ '’]|[A-Z]+s?\b)")
_REST_OF_CODE = re.compile(r"(?: [a-z-][^`]*)?`")
_NEAR = 24


class Form(Enum):
    """How the words are written where they stand."""

    NAME = auto()  # with capitals in mid-sentence, or in a script that has none
    OPENING = auto()  # with capitals where any words may have them
    LOWER = auto()
    BARE = auto()  # in lower case, but with no article, as in "look in ledger"
    CODE = auto()  # as a whole span of code, or as the command in one
    PART = auto()  # within a longer run of capitals
    LABEL = auto()  # as something to click


class Spot(Struct, gc=False):
    sentence: Sentence
    start: int
    end: int
    key: str
    #: Without the ending of a plural.
    written: str
    form: Form


class Term(Struct):
    #: As it is most often written.
    name: str
    #: The forms in which its words mean it.
    forms: frozenset[Form]
    #: Whether its words are also used in their ordinary sense.
    is_ordinary: bool

    def may_be_spelt(self, written: str) -> bool:
        """An acronym needs its capitals: "To" is not TO."""
        return is_acronym(written) or not (self.name.isupper() and is_acronym(self.name))


def find_spots(sentences: Iterable[Sentence], spellings: Mapping[str, str], lexicon: Lexicon) -> Iterator[Spot]:
    """`spellings` has the key of each. Where two overlap, the longer one counts."""
    keys = {spelling.translate(ASCII_LOWER): name_key for spelling, name_key in sorted(spellings.items())}
    scanner, listed = AhoCorasick(list(keys), MatchKind.LeftmostLongest), list(keys.values())
    clicked = lexicon.regex(r"@{concepts.names.clicks}[ \"“'‘]*\Z")
    control = lexicon.regex(r"[ \"”'’]*@{concepts.names.controls}")
    bare = lexicon.regex(r"@{concepts.names.before_bare} \Z")
    maker = lexicon.regex(r"@{linking.makers} \Z")
    for sentence in sentences if keys else ():
        words = sentence.words
        for number, start, end in scanner.find_matches_as_indexes(words.translate(ASCII_LOWER)):
            written, close = singular(words[start:end]), end
            name_key = keys.get(written.translate(ASCII_LOWER), listed[number])
            if start and words[start - 1] in _JOINED and written[0].isascii():
                continue
            if written[-1].isascii():
                if not (ending := _ENDING.match(words, end)):
                    continue
                close = ending.end()
            if words.count("`", 0, start) % 2:
                if words[start - 1] == "`" and (rest := _REST_OF_CODE.match(words, close)):
                    yield Spot(sentence, start - 1, rest.end(), name_key, written, Form.CODE)
                continue
            form = _form(sentence, start, close, written)
            if form is Form.NAME and (
                clicked.search(words, max(0, start - _NEAR), start) or control.match(words, close)
            ):
                form = Form.LABEL
            elif form is Form.PART and maker.search(words, max(0, start - _NEAR), start):
                form = Form.PART if _CAPITAL_AFTER.match(words, close) else Form.NAME
            elif form is Form.LOWER and bare.search(words, max(0, start - _NEAR), start):
                form = Form.BARE
            yield Spot(sentence, start, close, name_key, written, form)


def _form(sentence: Sentence, start: int, end: int, written: str) -> Form:
    if not written.isascii() and is_cjk(written):
        return Form.NAME
    if written.islower() or written.rpartition(" ")[2].islower():
        return Form.LOWER
    if sentence.place == "heading":
        return Form.OPENING
    words = sentence.words
    previous = _CAPITAL_BEFORE.search(words, max(0, start - _NEAR), start)
    # The capital of a sentence's first word joins it to nothing.
    follows = previous and not (previous.start() == 0 and previous[0].istitle())
    if follows or _CAPITAL_AFTER.match(words, end):
        return Form.PART
    is_inside = _WORD_BEFORE.search(words, max(0, start - _NEAR), start)
    return Form.NAME if is_inside else Form.OPENING

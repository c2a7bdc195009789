"""Where sentences hold given names, and whether the words there are written as a name."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, auto

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind
from msgspec import Struct

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.names import is_acronym, is_cjk, singular
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.text.scripts import ASCII_LOWER, HAN

_JOINED = frozenset(string.ascii_letters + string.digits + "_/@#.=$<-\\")
_WORD = re.compile(r"[a-z0-9]+|[^\0-\x7f]")
_ENDING = re.compile(r"s?(?![A-Za-z0-9À-ÿ_/@=+#]|[-.][A-Za-z0-9])")
_WORD_BEFORE = re.compile(rf"(?:(?<![A-Za-z])[a-z][a-z'’]* ?[ (]|^(?:The|An?|Our) |[A-Za-z], |[{HAN}，、] ?)[\"“]?\Z")
_CAPITAL_BEFORE = re.compile(r"[A-Z][\w.]*(?<![.]) \Z")
# An acronym after a name is what the name describes: "a Ledger PR".
_CAPITAL_AFTER = re.compile(r" [A-Z](?![ '’]|[A-Z]+s?\b)")
_REST_OF_CODE = re.compile(r"(?: [a-z-][^`]*)?`")
_CLICKED, _CONTROL = r"@{concepts.names.clicks}[ \"“'‘]*\Z", r"[ \"”'’]*@{concepts.names.controls}"
_BARE, _MAKER = r"@{concepts.names.before_bare} \Z", r"@{linking.makers} \Z"
TEAM = r"(?: (?=[a-z])@{concepts.names.teams})"
_NEAR = 24


class Form(IntEnum):
    """How the words are written where they stand."""

    NAME = auto()  # with capitals in mid-sentence, or in a script that has none
    OPENING = auto()  # with capitals where any words may have them
    LOWER = auto()
    BARE = auto()  # in lower case, but with no article, as in "look in ledger"
    CODE = auto()  # as a whole span of code, or as the command in one
    PART = auto()  # within a longer run of capitals
    LABEL = auto()  # as something to click


#: A spot's start, end, words and form: all that its sentence alone decides.
_Usage = tuple[int, int, str, Form]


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
    forms: tuple[Form, ...]
    #: Whether its words are also used in their ordinary sense.
    is_ordinary: bool

    def may_be_spelt(self, written: str) -> bool:
        """An acronym needs its capitals: "To" is not TO."""
        return is_acronym(written) or not (self.name.isupper() and is_acronym(self.name))

    def is_meant(self, written: str, form: Form) -> bool:
        return form in self.forms and self.may_be_spelt(written)


def searchable(*texts: str) -> str:
    """With a space around each word and no plural's ending, so that a name is in a text only as whole words.

    Else a new name such as "IT" would make every document with those letters dirty.
    """
    words = _WORD.findall("\n".join(texts).translate(ASCII_LOWER))
    return " ".join(["", *(word.rstrip("s") for word in words), ""])


def find_spots(sentences: Iterable[Sentence], spellings: Mapping[str, str], lexicon: Lexicon) -> Iterator[Spot]:
    """`spellings` has the key of each. Where two overlap, the longer one counts."""
    keys = {spelling.translate(ASCII_LOWER): name_key for spelling, name_key in sorted(spellings.items())}
    finder = AhoCorasick(list(keys), MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA)
    listed = list(keys.values())
    for sentence in sentences if keys else ():
        for number, *span in finder.find_matches_as_indexes(sentence.words.translate(ASCII_LOWER)):
            if usage := _usage(lexicon, sentence, *span):
                start, end, written, form = usage
                yield Spot(
                    sentence, start, end, keys.get(written.translate(ASCII_LOWER), listed[number]), written, form
                )


def _usage(lexicon: Lexicon, sentence: Sentence, start: int, end: int) -> _Usage | None:
    """None if the letters are part of another word or of other code."""
    words = sentence.words
    written = singular(words[start:end])
    if start and words[start - 1] in _JOINED and written[0].isascii():
        return None
    if written[-1].isascii():
        if not (ending := _ENDING.match(words, end)):
            return None
        end = ending.end()
    if words.count("`", 0, start) % 2:
        rest = _REST_OF_CODE.match(words, end) if words[start - 1] == "`" else None
        return (start - 1, rest.end(), written, Form.CODE) if rest else None
    proper = lexicon.regex(rf"{TEAM}\Z").sub("", written) if " " in written else written
    form, before = _form(sentence, start, end, proper), (words, max(0, start - _NEAR), start)
    if form is Form.NAME and (lexicon.regex(_CLICKED).search(*before) or lexicon.regex(_CONTROL).match(words, end)):
        form = Form.LABEL
    elif form is Form.PART and lexicon.regex(_MAKER).search(*before) and not _CAPITAL_AFTER.match(words, end):
        form = Form.NAME
    elif form is Form.LOWER and lexicon.regex(_BARE).search(*before):
        form = Form.BARE
    return start, end, written, form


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

"""How alike two names are: the share of their words in common, weighted by rarity. A reason to ask, never to merge."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from rapidfuzz.distance import OSA

from wiki_pipeline.link import names
from wiki_pipeline.vocabulary import Vocabulary

# The most that names score: with the same words, with one spelt otherwise, and with words added.
_SAME, _RESPELT, _ADDED_TO = 0.95, 0.88, 0.82
# 7, 2.4.x, v3, 12c, SP2, R2, x64, 64bit: what tells releases of one thing apart.
_VERSION = re.compile(r"(?<![\w.])(?:v|r|sp|x|rc)?\d[\w.*]*|(?<=[a-z]{3})\d(?:[\d.]+\w*|\b)", re.IGNORECASE)
_PLURAL = re.compile(r"(?<=\w\w[^\Wsu])(?<!aa)s$")  # but not "class", "status" or "IaaS"
_SHORTEST_TYPO = 6
# A word that begins this many different names is a maker's or a family's.
_NAMES_OF_A_MAKER = 4
# How much of its weight a word keeps when it is a kind or a maker, stands before the shared words, or is a release's.
_SLIGHT, _IN_FRONT, _IN_A_RELEASE = 0.3, 0.4, 0.5


class Form(Struct, frozen=True):
    """A name without its version and incidental words."""

    words: tuple[str, ...]
    #: The numbers that were left out.
    version: tuple[str, ...]
    #: Whether nothing was left out.
    plain: bool
    #: With and without the incidental words: "Statement of Work" is SOW, and "Bureau of Labor Statistics" is BLS.
    initials: tuple[str, ...]


class Lexicon:
    """What a wiki's names say of their own words: which are rare, which are compounds, which are makers."""

    def __init__(self, written: Iterable[str], vocabulary: Vocabulary) -> None:
        listed = vocabulary.load("linking")
        self._incidental = frozenset(listed["incidental"])
        split = {name: _split(name) for name in written}
        self._compounds = {one + other: (one, other) for words, _ in split.values() for one, other in pairwise(words)}
        self.forms = {name: self._form(words, version) for name, (words, version) in split.items()}
        distinct = {form.words for form in self.forms.values()}
        followers = defaultdict(set)
        for words in distinct:
            if words[1:]:
                followers[words[0]].add(words[1])
        slight = {word for word, after in followers.items() if len(after) >= _NAMES_OF_A_MAKER} | set(listed["kinds"])
        self._weights = {
            word: math.log(1 + (len(distinct) + 20) / count) * (_SLIGHT if word in slight else 1)
            for word, count in Counter(word for words in distinct for word in words).items()
        }

    def _form(self, written: Sequence[str], version: tuple[str, ...]) -> Form:
        kept = [word for word in written if word not in self._incidental] or written
        words = dict.fromkeys(part for word in kept for part in self._parts(word))
        initials = dict.fromkeys("".join(word[0] for word in some) for some in (kept, written) if some[1:])
        return Form(tuple(words), version, not version and len(kept) == len(written), tuple(initials))

    def _parts(self, word: str) -> Sequence[str]:
        if names.is_cjk(word):  # compared by pairs of characters
            return [one + other for one, other in pairwise(word)] or [word]
        return [_PLURAL.sub("", part) for part in self._compounds.get(word, (word,))]

    def likeness(self, one: Form, other: Form) -> tuple[float, str]:
        """A score from 0 to 1, and its reason."""
        if set(one.words) == set(other.words):
            return _SAME, "the names differ only in a version, an edition, a plural or the order of words"
        matched = set(one.words) & set(other.words)
        shared = sum(self._weights[word] for word in one.words if word in matched)
        for word, variant in _variants(one, other):
            matched |= {word, variant}
            shared += min(self._weights[word], self._weights[variant])
        less, more = sorted(self._unmatched(form, matched) for form in (one, other))
        if not more:
            return _RESPELT, "the names differ only by an abbreviation or a slip of the pen"
        # Two names that each have a word of their own are usually siblings.
        score = _ADDED_TO * shared / (shared + more + 4 * less)
        return score, "the names share uncommon words" if less else "one name holds the other"

    def _unmatched(self, form: Form, matched: set[str]) -> float:
        """Words in front qualify a thing, and words behind make another: "Acme Ledger", but "Ledger tuning"."""
        total, share = 0.0, _IN_FRONT
        for word in form.words:
            if word in matched:
                share = 1
            else:
                total += share * self._weights[word]
        return total * (_IN_A_RELEASE if form.version else 1)


def _split(name: str) -> tuple[list[str], tuple[str, ...]]:
    # The number in `worker-12` is its name, not its version.
    version = () if names.is_identifier(name) else tuple(_VERSION.findall(name))
    return names.words(_VERSION.sub(" ", name) if version else name) or names.words(name), version


def _variants(one: Form, other: Form) -> Iterator[tuple[str, str]]:
    """Words that one name misspells or shortens. A short form alone could be short for anything."""
    rest = [word for word in other.words if word not in one.words and word.isalpha()]
    has_company = not set(one.words).isdisjoint(other.words)
    for word in one.words:
        for variant in rest if word not in other.words and word.isalpha() else ():
            short, long = sorted((word, variant), key=len)
            if short[0] == long[0] and (_misspells(short, long) or (has_company and _shortens(short, long))):
                rest.remove(variant)
                yield word, variant
                break


def _misspells(short: str, long: str) -> bool:
    return len(short) >= _SHORTEST_TYPO and OSA.distance(short, long, score_cutoff=1) <= 1


def _shortens(short: str, long: str) -> bool:
    """Whether it is the word's beginning or some of its consonants: `auth`, or `svc` for "service"."""
    if len(short) > 2 and long.startswith(short):
        return True
    rest = iter(long)
    return 1 < len(short) <= len(long) / 2 and all(letter not in "aeiou" and letter in rest for letter in short)

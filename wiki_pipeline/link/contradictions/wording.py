"""The words that say what a value is of: stemmed, with one word for synonyms, and without the light ones."""

import re
from collections.abc import Iterator
from functools import lru_cache

import Stemmer
from msgspec import Struct

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.text.scripts import HAN

_TOKEN = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:\.[^\W{HAN}]+)*")
_LONGEST_PHRASE = 4
_NO_SENTENCE_YET = re.compile(r"(?:^|[:.!?|] )[\W\d]*\Z")


class Word(Struct, gc=False):
    start: int
    end: int
    stem: str
    #: Written with a capital in mid-sentence, or as code.
    is_name: bool = False
    #: The light word or mark just before it. Empty if it follows another word directly.
    after: str = ""


def weight(stem: str) -> float:
    """A Chinese word is mostly two characters, and each is a stem here."""
    return 0.5 if len(stem) == 1 and not stem.isascii() else 1


@lru_cache(maxsize=1 << 16)
def stem_of(word: str) -> str:
    # A stemmer must not be shared between threads, and one without a cache is cheap to make.
    return str(Stemmer.Stemmer("english", 0).stemWord(word.lower()))


@lru_cache(maxsize=8)
class Wording:
    def __init__(self, lexicon: Lexicon) -> None:
        listed = lexicon.entry("contradictions.words")
        #: What each listed phrase stands for, which is nothing if it is light.
        self._phrases = {_stems(phrase): "" for phrase in listed["light"]}
        self._phrases |= {_stems(phrase): "".join(_stems(same[0])) for same in listed["same"] for phrase in same}
        # A stem may be that of a light word too, as "owned" and "own" are.
        self.light = frozenset(listed["light"])
        self.listed = frozenset(self._phrases.values())
        self._openers = {phrase[0] for phrase in self._phrases if len(phrase) > 1}
        self.cases = frozenset(lexicon.entry("contradictions.clauses.cases"))
        self.optional = [self.stems(" ".join(group)) for group in listed["optional"]]
        self.weak = self.stems(" ".join(listed["weak"]))
        self.bounds = self.stems(" ".join(listed["bounds"]))
        self.general = self.stems(" ".join(listed["general"]))
        self.decisive = [self.stems(phrase) for phrase in listed["decisive"]]
        self.of_headings = self.stems(" ".join(listed["headings"]))

    def stems(self, text: str) -> frozenset[str]:
        return frozenset(word.stem for word in self.words(text))

    def words(self, text: str) -> Iterator[Word]:
        tokens = list(_TOKEN.finditer(text))
        stems = [stem_of(token[0]) for token in tokens]
        at, after, last_end = 0, "^", 0
        while at < len(tokens):
            token, size = tokens[at], 1
            if stems[at] in self._openers:
                sizes = range(min(_LONGEST_PHRASE, len(tokens) - at), 1, -1)
                size = next((size for size in sizes if tuple(stems[at : at + size]) in self._phrases), 1)
            written, start = token[0], token.start()
            stem = self._phrases.get(tuple(stems[at : at + size]), stems[at])
            is_name = size == 1 and _is_name(written, text, start)
            if size == 1 and written.lower() in self.light:
                stem = ""
            if stem:
                mark = text[last_end:start].strip(" -`'’")
                last_end = tokens[at + size - 1].end()
                yield Word(start, last_end, stem, is_name, after or mark[:1])
                after = ""
            elif written != "s":  # "Ledger's keys" are "Ledger keys"
                after = after if after in self.cases and written not in ("each", "every") else written.lower()
            else:
                last_end = token.end()
            at += size


def _stems(phrase: str) -> tuple[str, ...]:
    return tuple(map(stem_of, _TOKEN.findall(phrase)))


def _is_name(written: str, text: str, start: int) -> bool:
    if written.isalpha() and (written.islower() or written[0] > "ÿ"):
        return text.count("`", 0, start) % 2 == 1
    return not (written.istitle() and written.isalpha() and _NO_SENTENCE_YET.search(text, 0, start))

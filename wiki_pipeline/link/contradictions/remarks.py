"""Each value that a sentence gives, with the clause that says what it is of, and the words around that."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.contradictions.reading import ValueReader
from wiki_pipeline.link.contradictions.values import Value
from wiki_pipeline.link.contradictions.wording import Word, Wording, weight
from wiki_pipeline.store.tables.corpus import Sentence

#: Stands for the value among a clause's words.
VALUE = "="
_OPEN = ("?", "？", ":", "：")
#: A longer clause has too many parts for its words alone to say what its value is of.
_MOST_WORDS = 13
_LONGEST = 400


class Remark(Struct, gc=False):
    sentence: Sentence
    value: Value
    #: Where its clause is in the sentence's words.
    clause: tuple[int, int]
    words: list[Word]
    stems: frozenset[str]
    #: Of its document's title and its headings.
    headings: frozenset[str]
    #: Those, the rest of its sentence, and what a pronoun or a list's item leans on.
    context: frozenset[str]
    #: False if it is a denial, an example, or one of several choices. It may still agree with another.
    is_firm: bool

    @property
    def written(self) -> str:
        return self.sentence.words[self.value.start : self.value.end].strip()

    @property
    def frame(self) -> tuple[str, str]:
        """Its clause, before and after the value."""
        words, (start, end) = self.sentence.words, self.clause
        return words[start : self.value.start], words[self.value.end : end]


@lru_cache(maxsize=8)
class RemarkReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.wording, self._values = lexicon, Wording(lexicon), ValueReader(lexicon)
        self._stems = lru_cache(maxsize=1024)(self.wording.stems)
        self._breaks, self._joints = (
            re.compile("|".join(map(re.escape, lexicon.entry(f"contradictions.clauses.{name}"))) or "(?!)")
            for name in ("breaks", "joints")
        )

    def read(
        self, sentence: Sentence, lead: str, headings: str, is_ordinary: Callable[[str], bool]
    ) -> Iterator[Remark]:
        """`is_ordinary` knows the words that the corpus shows to be no person's name."""
        text, lexicon = sentence.words, self._lexicon
        values = self._values.read(text, is_ordinary) if len(text) <= _LONGEST else []
        if all(value.sort == "name" for value in values):
            return
        masked = _masked(text, values)
        words = self._words(masked, values)
        above = self._stems(headings) - self.wording.of_headings
        is_leaning = sentence.place != "paragraph" or lexicon.occurs("contradictions.clauses.pronouns", masked)
        context = above | {word.stem for word in words} | (self._stems(lead) if is_leaning else set())
        is_stated = not (text.endswith(_OPEN) or lexicon.occurs("contradictions.clauses.illustrations", masked))
        for start, end in self._clauses(masked, values, words):
            inside = [value for value in values if start <= value.start < end and value.sort != "name"]
            said = [word for word in words if start <= word.start < end]
            is_firm = (
                bool(inside)
                and is_stated
                and sum(weight(word.stem) for word in said) <= _MOST_WORDS
                and self._holds_now(masked[start:end], said)
            )
            for value in inside:
                own = [replace(word, stem=VALUE) if word.start == value.start else word for word in said]
                stems = frozenset(word.stem for word in own) - {VALUE}
                is_alone = sum((other.sort, other.per) == (value.sort, value.per) for other in inside) == 1
                is_label = (not value.parts and text.startswith((":", "："), value.end)) or (
                    sentence.place == "cell" and ": " in text[value.end :]
                )
                yield Remark(
                    sentence, value, (start, end), own, stems, above, context, is_firm and is_alone and not is_label
                )

    def _holds_now(self, clause: str, words: Sequence[Word]) -> bool:
        is_limit = any(word.stem in self.wording.bounds for word in words)
        is_denied = not is_limit and self._lexicon.occurs("contradictions.clauses.denials", clause)
        return not (is_denied or self._lexicon.occurs("contradictions.clauses.past", clause))

    def _words(self, masked: str, values: Sequence[Value]) -> list[Word]:
        """A value is one word, so two clauses with different ones besides are about different cases."""
        starts = {value.start: value for value in values}
        words = list(self.wording.words(masked))
        for word in words:
            if value := starts.get(word.start):
                word.stem, word.is_name = value.identity, value.sort == "name"
        return words

    def _clauses(self, text: str, values: Sequence[Value], words: Sequence[Word]) -> Iterator[tuple[int, int]]:
        """What comes before a value may say what it is of. What a break parts from it afterwards does not."""
        if self._lexicon.occurs("contradictions.clauses.conditions", text):
            return iter([(0, len(text))])
        cuts = {0, *(found.start() for found in self._breaks.finditer(text))}
        for one, other in pairwise(values):
            joints = list(self._joints.finditer(text, one.end, other.start))
            if joints and any(joints[-1].end() <= word.start < other.start for word in words):
                cuts.add(joints[-1].start())
        places = {value.start for value in values}
        edges = [0]
        for start, end in pairwise([*sorted(cuts), len(text)]):
            follows_value = any(edges[-1] <= place < start for place in places)
            if follows_value and any(start <= word.start < end and word.start not in places for word in words):
                edges.append(start)
        return pairwise([*edges, len(text)])


def _masked(text: str, values: Sequence[Value]) -> str:
    """Each value as one digit, and blanks for its rate, so that the words in them say nothing else."""
    for value in values:
        for (start, end), mark in (((value.start, value.end), "0"), (value.rate, "")):
            text = text[:start] + mark.ljust(end - start) + text[end:]
    return text

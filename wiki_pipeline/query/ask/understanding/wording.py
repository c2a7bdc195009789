"""A question's words, and the phrases of the vocabulary among them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from wiki_pipeline.extract.words import any_of
from wiki_pipeline.index.terms import terms, words
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.text.scripts import CJK
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import declared

FILLER = "filler"
KIND = "kind"
_IDLE = (FILLER, "how", "why", "list", "meaning", "passive", "outcome", "section:response")

_LETTERS = rf"[^\W{CJK}]+"
_TOKEN = re.compile(
    rf"(?P<han>[{CJK}])|(?<![A-Za-z0-9])(?:/[\w/{{}}:.*-]*[\w}}*]|--?(?=[A-Za-z]))?"
    rf"(?:{_LETTERS}(?:(?:[-./:@]|\[\]\.){_LETTERS})*(?:\+\+|#)?)?",
    re.UNICODE,
)
_QUOTED = re.compile(r"`[^`]+`|\"[^\"]+\"|“[^”]+”|「[^」]+」|‘[^’]+’|(?<![A-Za-z])'[^']+'(?![A-Za-z])")
_PLURAL = r"\w{2,}[^\Wsu]s\b(?<!does)"
_SIGNS = re.compile(r"[<>=+%$€£¥]|-(?=\d)")
_CODE_LIKE = re.compile(r"[_/]|^-|[A-Za-z][-.][A-Za-z]|[a-z][A-Z]")


class Token(NamedTuple):
    """A word, an identifier or one Chinese character."""

    text: str
    folded: str
    start: int
    end: int
    han: bool
    quoted: bool
    #: The search terms that show it to be in a text: all of a word's, or either pair that a character is in.
    terms: tuple[str, ...]

    @property
    def code_like(self) -> bool:
        return self.quoted or bool(_CODE_LIKE.search(self.text))

    @property
    def weight(self) -> float:
        return 0.5 if self.han else 1.0

    def occurs_in(self, found: Collection[str]) -> bool:
        return (any if self.han else all)(term in found for term in self.terms)


class Cue(NamedTuple):
    """A phrase of the vocabulary at tokens `start` to `end`, with all that it may mean."""

    start: int
    end: int
    meanings: frozenset[str]


def tokenise(text: str) -> list[Token]:
    quoted = [found.span() for found in _QUOTED.finditer(text)]
    tokens = []
    for found in _TOKEN.finditer(text):
        word, (start, end) = found[0], found.span()
        if word:
            han = bool(found["han"])
            shown_by = (text[max(0, start - 1) : end], text[start : end + 1], word) if han else words(word)
            inside = any(first < start < last for first, last in quoted)
            tokens.append(Token(word, word.casefold(), start, end, han, inside, tuple(shown_by)))
    return tokens


@lru_cache(maxsize=4096)
def terms_of(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def share(tokens: Collection[Token], found: Collection[str]) -> float:
    """How much of these tokens a text with these terms holds, from 0 to 1."""
    total = sum(token.weight for token in tokens)
    return sum(token.weight for token in tokens if token.occurs_in(found)) / total if total else 0.0


def spells(text: str, name: str) -> bool:
    """Whether the text has the name, with any separators, and not as a part of a longer identifier."""
    parts = "[-_./ ]?".join(map(re.escape, re.split(r"[-_./ ]+", name.strip("-/"))))
    return bool(re.search(rf"(?<!\w)(?<!\w-){parts}(?!-?\w)", text, re.IGNORECASE | re.ASCII))


def spells_entity(text: str, entity: Entity) -> bool:
    return any(spells(text, name) for name in (entity.name, *entity.aliases))


class Wording:
    """The phrases of vocabulary/ask.toml, kinds.toml and relations.toml. A relation's meaning is `ROLE:PREDICATE`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.words = vocabulary.load("ask")
        self.determiners = frozenset(self.words["determiners"])
        self.prepositions = frozenset(self.words["prepositions"])
        #: Headings and sources' questions are read again for each question that is near them.
        self.content = lru_cache(maxsize=4096)(self._content)
        self.gist = lru_cache(maxsize=4096)(self._gist)
        self.people = frozenset(self.words["people"])
        self.kinds: list[str] = vocabulary.load("linking")["kinds"]
        self.needs = frozenset(self.words["graph"]["needs"])
        meanings: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for meaning, phrases in self._phrases(vocabulary):
            for phrase in phrases:
                meanings[tuple(filter(None, (m[0] for m in _TOKEN.finditer(phrase.casefold()))))].add(meaning)
        self._meanings = {phrase: frozenset(found) for phrase, found in meanings.items()}
        self._beginnings = {phrase[:length] for phrase in meanings for length in range(1, len(phrase) + 1)}

    def _phrases(self, vocabulary: Vocabulary) -> Iterator[tuple[str, Iterable[str]]]:
        yield FILLER, self.words["filler"]
        yield KIND, [*self.kinds, *(f"{kind}s" for kind in self.kinds if kind.isascii())]
        yield from self.words["cues"].items()
        for name, kind in declared(vocabulary).items():
            if kind.is_generic:
                yield name, [name.replace("_", " "), *kind.asked]
        for name, section in self.words["sections"].items():
            yield f"section:{name}", section.get("asked", ())
        for predicate, stated in vocabulary.load("relations")["predicates"].items():
            if predicate not in self.words["graph"]["ignored"]:
                asked = self.words["relations"].get(predicate, {})
                for role in ("forward", "backward", "headings", "inverse_headings"):
                    phrases = [*stated.get(role, ()), *asked.get(role, ())]
                    yield f"{role}:{predicate}", filter(self._can_be_asked, phrases)

    def _can_be_asked(self, phrase: str) -> bool:
        """Not a pattern, nor a heading such as 服务依赖, which would take the end off a name before it."""
        begins_with_kind = not phrase.isascii() and phrase.startswith(tuple(self.kinds))
        return "…" not in phrase and "*" not in phrase and not begins_with_kind

    def cues(self, tokens: Sequence[Token], taken: Collection[int] = ()) -> list[Cue]:
        """The longest phrase at each token that is not `taken`. One that lies inside another is left out."""
        folded = tuple(
            "" if position in taken or token.quoted else token.folded for position, token in enumerate(tokens)
        )
        found: list[Cue] = []
        for start in range(len(folded)):
            end, longest = start + 1, None
            while end <= len(folded) and (phrase := folded[start:end]) in self._beginnings:
                if phrase in self._meanings:
                    longest = Cue(start, end, self._meanings[phrase])
                end += 1
            if longest and (not found or longest.end > found[-1].end):
                found.append(longest)
        return found

    def _content(self, text: str) -> list[Token]:
        """The tokens of a heading or a source's question that say what it is about."""
        tokens = tokenise(text.replace("`", ""))
        idle = {at for cue in self.cues(tokens) if is_idle(cue) for at in range(cue.start, cue.end)}
        return [token for position, token in enumerate(tokens) if position not in idle]

    def name_terms(self, name: str) -> frozenset[str]:
        """The terms of a parameter's name, and of the other words for its parts."""
        own = terms_of(name)
        others = (
            word for part, also in self.words["parameter_words"].items() if terms_of(part) <= own for word in also
        )
        return own | terms_of(" ".join(others))

    def _gist(self, text: str) -> tuple[str, ...]:
        """What two near copies share: their words and signs, less case, endings and words that change nothing."""
        idle = self.words["changing_nothing"]
        return (*words(" ".join(one for one in text.casefold().split() if one not in idle)), *_SIGNS.findall(text))

    def dangles(self, sentence: str) -> bool:
        """Whether it opens with a word that points back at the sentence before."""
        return bool(_any_of(*self.words["pointing_back"]).match(sentence))

    def says_default(self, text: str) -> bool:
        return any(sign in text.casefold() for sign in self.words["evidence"]["default"])

    def asks_for_many(self, question: str) -> bool:
        """ "Which" and "what" ask for a list only before a plural, which "covers" in "which team covers" is not."""
        asked, before, after = (_any_of(*self.words["many"][name]).pattern for name in ("asked", "before", "after"))
        pattern = rf"{asked}|{before} (?:{_PLURAL}|(?:\w+ ){{1,3}}{_PLURAL} {after})"
        return bool(re.search(pattern, question, re.IGNORECASE))

    def asks_number(self, question: str) -> bool:
        return bool(_any_of(*self.words["numbers"]["asked"]).search(question))

    def has_number(self, text: str) -> bool:
        return bool(re.search(r"\d", text) or _any_of(*self.words["numbers"]["written"]).search(text))

    def denies(self, text: str) -> bool:
        cues = self.cues(tokenise(text))
        return any("denial" in cue.meanings for cue in cues)


@lru_cache(maxsize=32)
def _any_of(*phrases: str) -> re.Pattern[str]:
    """Compiled on need, since a structured answer uses none of them."""
    return re.compile(any_of(phrases))


def is_relation(meaning: str) -> bool:
    return ":" in meaning and not meaning.startswith("section:")


def is_idle(cue: Cue) -> bool:
    """Whether it is part of how the question is put, and not of what it is about."""
    return not cue.meanings.isdisjoint(_IDLE)


@lru_cache(maxsize=8)
def wording_of(vocabulary: Vocabulary) -> Wording:
    return Wording(vocabulary)

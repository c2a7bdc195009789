"""What can stand at the end of a relation, and a sentence with each such name as one character."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.spots import Form, Spot, find_spots
from wiki_pipeline.link.concepts.titles import NO_NAMES
from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.corpus import Sentence

#: Characters of Unicode's private use area stand for the names.
NAME = "[\ue000-\ue0ff]"
_FIRST, _MOST = 0xE000, 0x100
_PRIVATE = re.compile(NAME)
_PLAIN = str.maketrans("’", "'", "[]*")
_ASIDE = re.compile(r" ?(?:\([^()]*\)|（[^（）]*）)")
_CODE = re.compile(r"`[^`\n]*`")
_CAPITALS = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z0-9]+(?: [A-Z][A-Za-z0-9]+){0,3}(?![\w/@=-]|\.\w| [A-Z])")
_WORD = re.compile(r"(?<![\w/.-])[a-z][a-z0-9]+(?:-[a-z0-9]+)*")
_COMMAND = re.compile(r"(?<![^ (])`([a-z]+) ")
_JOINED_ON = re.compile(r" (?:and|of|for|&) [A-Z]")
_NO_NAMES = (*NO_NAMES, "linking.generic", "subjects.vague", "subjects.kinds")
_NO_FIRST_WORDS = (
    "subjects.vague",
    "subjects.function_words",
    "procedures.circumstances",
    "relations.sentence.clause_openers",
)
_DOCUMENTS = 3


class Masked(NamedTuple):
    """Without its asides. Any other span of code is the one word `code_`."""

    text: str
    spots: Sequence[Spot]

    def spot(self, character: str) -> Spot:
        return self.spots[ord(character) - _FIRST]


def masked(sentence: Sentence, spots: Iterable[Spot]) -> Masked:
    """Of two names that overlap the longer counts, or else the one given first."""
    words = _PRIVATE.sub("?", sentence.words)
    kept: list[Spot] = []
    for spot in sorted(spots, key=lambda spot: spot.start - spot.end)[:_MOST]:
        if all(spot.end <= other.start or other.end <= spot.start for other in kept):
            kept.append(spot)
    kept.sort(key=lambda spot: spot.start)
    for number, spot in reversed(list(enumerate(kept))):
        words = words[: spot.start] + chr(_FIRST + number) + words[spot.end :]
    return Masked(_ASIDE.sub("", _CODE.sub("code_", words)).translate(_PLAIN), kept)


def other_names(corpus: Corpus, sentences: Sequence[Sentence]) -> dict[Sentence, list[Spot]]:
    """Where these sentences have a proper name that is too rare to be a concept. A concept may be tied to one."""
    spellings = {name: key(name) for name in _plausible(_proper_names(corpus), corpus)}
    in_lower_case = {key(name) for name in spellings if name.islower()}
    ordinary = {term.name: name_key for name_key, term in corpus.terms.by_key.items() if term.is_ordinary}
    kind = corpus.lexicon.regex(" ?@{subjects.kinds}")
    found = defaultdict(list)
    for spot in find_spots(sentences, spellings | ordinary, corpus.readings):
        if spot.key in corpus.terms.by_key:
            # An ordinary word means its concept as the subject of a relation, or as in "the `relay` plugin".
            opens = not spot.start and spot.sentence.words[: spot.end] in ordinary
            if opens or (spot.form is Form.CODE and kind.match(spot.sentence.words, spot.end)):
                found[spot.sentence].append(spot)
            continue
        is_cut_short = " " in spot.written and _JOINED_ON.match(spot.sentence.words, spot.end)
        is_meant = spot.form in (Form.NAME, Form.OPENING) or (spot.form is not Form.PART and spot.key in in_lower_case)
        if is_meant and not is_cut_short:
            found[spot.sentence].append(spot)
    return found


def _proper_names(corpus: Corpus) -> Iterator[str]:
    """Words with capitals that never go without, commands that also have a capital, and identifiers used as words."""
    text = "\n".join(row.words for row in corpus.tables.rows(Sentence) if row.place != "heading")
    words, commands = set(_WORD.findall(_CODE.sub("", text))), set(_COMMAND.findall(text))
    for name, count in Counter(_CAPITALS.findall(text)).items():
        if name.lower() in commands and count >= _DOCUMENTS and f"{name.lower()}s" not in words:
            yield name.lower()
        elif name.lower() not in words and name.lower().removesuffix("s") not in words:
            yield name
    in_code = set(_WORD.findall(" ".join(_CODE.findall(text))))
    yield from sorted(word for word in words if "-" in word and (word in in_code or word.count("-") > 2))


def _plausible(names: Iterable[str], corpus: Corpus) -> Iterator[str]:
    no_names, no_first_words = (
        {word for one in lists for word in corpus.lexicon.entry(one)} for lists in (_NO_NAMES, _NO_FIRST_WORDS)
    )
    for name in names:
        lower = name.lower()
        is_ordinary = lower.partition(" ")[0] in no_first_words or {lower, lower.removesuffix("s")} & no_names
        # "Acme Data Platform" is the concept Data Platform.
        rest = name.partition(" ")[2]
        is_known = key(name) in corpus.terms.by_key or (" " in rest and key(rest) in corpus.terms.by_key)
        if not (is_ordinary or is_known or corpus.terms.is_hidden(key(name))):
            yield name


def speaker(corpus: Corpus) -> Spot | None:
    """Who "we" are: the concept that most documents name of those that they call a team, if it is named widely."""
    people = corpus.lexicon.regex(" ?@{relations.prose.people}")

    def reach(spots: Iterable[Spot]) -> int:
        return len({spot.sentence.doc_id for spot in spots})

    for spots in sorted(corpus.by_concept.values(), key=reach, reverse=True)[:2]:
        as_team = [spot for spot in spots if people.match(spot.sentence.words, spot.end)]
        if reach(as_team) >= max(_DOCUMENTS, len(corpus.documents) // 20):
            return as_team[0]
    return None

"""What can stand at the end of a relation, and a sentence with each such name as one character."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.spots import Form, Spot, find_spots
from wiki_pipeline.link.names import key
from wiki_pipeline.store.tables.corpus import Sentence

#: Characters of Unicode's private use area stand for the names.
NAME = "[\ue000-\ue0ff]"
_FIRST, _MOST = 0xE000, 0x100
_PRIVATE = re.compile(NAME)
_ASIDE = re.compile(r" ?(?:\([^()]*\)|（[^（）]*）)")
_CODE = re.compile(r"`[^`]*`")
_CAPITALS = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z0-9]+(?: [A-Z][A-Za-z0-9]+){0,3}(?![\w/@=-]|\.\w| [A-Z])")
_WORD = re.compile(r"(?<![\w/.-])[a-z]{3,}")
_NO_NAMES = ("concepts.names.ordinary", "subjects.formats", "linking.generic", "subjects.vague", "subjects.kinds")
_SENTENCES, _DOCUMENTS = 2, 3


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
    return Masked(_ASIDE.sub("", _CODE.sub("code_", words)).replace("’", "'"), kept)


def other_names(corpus: Corpus, sentences: Sequence[Sentence]) -> dict[Sentence, list[Spot]]:
    """Where these sentences have a proper name that is too rare to be a concept. A concept may be tied to one."""
    written: dict[str, set[Sentence]] = defaultdict(set)
    words: Counter[str] = Counter()
    for sentence in corpus.tables.rows(Sentence):
        if sentence.place != "heading":
            words.update(_WORD.findall(sentence.words))
            for name in _CAPITALS.findall(sentence.words):
                written[name].add(sentence)
    spellings, in_any_case = {}, set()
    for name, places in written.items():
        word = name.lower()
        if len({place.words for place in places}) < _SENTENCES or _is_no_name(name, corpus):
            continue
        if word in words:
            forms = (f"{word}s", word.removesuffix("s"), f"{word.removesuffix('e')}ed", f"{word.removesuffix('e')}ing")
            is_inflected = any(form != word and form in words for form in forms)
            if is_inflected or len({place.doc_id for place in places}) < _DOCUMENTS:
                continue
            in_any_case.add(key(name))
        spellings[name] = key(name)
    found = defaultdict(list)
    for spot in find_spots(sentences, spellings, corpus.lexicon):
        if spot.form in (Form.NAME, Form.OPENING) or (spot.form is Form.LOWER and spot.key in in_any_case):
            found[spot.sentence].append(spot)
    return found


def _is_no_name(name: str, corpus: Corpus) -> bool:
    is_weighed = key(name) in corpus.terms.by_key or corpus.terms.is_hidden(key(name))
    return is_weighed or any(corpus.lexicon.lists(one, name.removesuffix("s")) for one in _NO_NAMES)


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

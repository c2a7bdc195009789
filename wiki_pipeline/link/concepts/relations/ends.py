"""What can stand at the end of a relation, and a sentence with each such name as one character."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.spots import Form, Spot, find_spots, searchable
from wiki_pipeline.link.concepts.terms import Terms
from wiki_pipeline.link.concepts.titles import NO_NAMES
from wiki_pipeline.link.concepts.words import is_common, lexicon_in
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.store.tableset import Tables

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
    text = searchable(*(sentence.words for sentence in sentences))
    spellings = {row.name: key(row.name) for row in corpus.tables.occurring(_Proper, text)}
    in_lower_case = {key(name) for name in spellings if name.islower()}
    terms = {name_key: corpus.terms[name_key] for name_key in corpus.named.spellings.values()}
    ordinary = {term.name: name_key for name_key, term in terms.items() if term.is_ordinary}
    kind = corpus.lexicon.regex(" ?@{subjects.kinds}")
    found = defaultdict(list)
    for spot in find_spots(sentences, spellings | ordinary, corpus.lexicon):
        if spot.key in corpus.terms:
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


class _SetOff(Interim):
    """Capitals in mid-sentence, or words joined by hyphens."""

    name: str
    times: int


class _InCode(Interim):
    """A command, or words joined by hyphens."""

    word: str


class _Proper(Interim):
    phrase: str
    name: str


@step(EACH_DOCUMENT, _SetOff, _InCode)
def set_off(tables: Tables, doc_id: str) -> Iterator[Interim]:
    text = "\n".join(row.words for row in tables.where(Sentence, doc_id=doc_id) if row.place != "heading")
    hyphenated, in_code = (
        [word for word in _WORD.findall(part) if "-" in word]
        for part in (_CODE.sub("", text), " ".join(_CODE.findall(text)))
    )
    yield from (_SetOff(*counted) for counted in Counter([*_CAPITALS.findall(text), *hyphenated]).items())
    yield from map(_InCode, sorted({*_COMMAND.findall(text), *in_code}))


@step((_SetOff, "name"), _Proper)
def proper_names(tables: Tables, name: str) -> Iterator[_Proper]:
    """Words with capitals that never go without, commands that also have a capital, and identifiers used as words."""
    lower = name.lower()
    is_code = tables.has(_InCode, word=lower)
    if name.islower():
        is_proper = is_code or name.count("-") > 2
    elif (
        is_code
        and sum(row.times for row in tables.where(_SetOff, name=name)) >= _DOCUMENTS
        and not is_common(tables, f"{lower}s")
    ):
        is_proper, name = True, lower
    else:
        is_proper = not (is_common(tables, lower) or is_common(tables, lower.removesuffix("s")))
    if is_proper and _is_plausible(name, tables):
        yield _Proper(searchable(name), name)


def _is_plausible(name: str, tables: Tables) -> bool:
    lexicon, terms, lower = lexicon_in(tables), Terms(tables), name.lower()
    if any(lower.partition(" ")[0] in lexicon.entry(one) for one in _NO_FIRST_WORDS):
        return False
    if any(form in lexicon.entry(one) for one in _NO_NAMES for form in (lower, lower.removesuffix("s"))):
        return False
    # "Acme Data Platform" is the concept Data Platform.
    rest = name.partition(" ")[2]
    is_known = key(name) in terms or (" " in rest and key(rest) in terms)
    return not (is_known or terms.is_hidden(key(name)))


class _Named(Interim):
    concept: str
    #: The document's place, and the key and spelling with which it first calls it a team.
    as_team: tuple[str, tuple[str, str]] | None


class _Widely(Interim):
    documents: int
    as_team: int
    first: tuple[str, str] | None


@step(EACH_DOCUMENT, _Named)
def named(tables: Tables, doc_id: str) -> Iterator[_Named]:
    corpus = Corpus(tables, doc_id)
    people = corpus.lexicon.regex(" ?@{relations.prose.people}")
    for concept, spots in corpus.by_concept.items():
        as_team = (spot for spot in spots if people.match(spot.sentence.words, spot.end))
        yield _Named(concept, next(((corpus.document.place, (one.key, one.written)) for one in as_team), None))


@step((_Named, "concept"), _Widely)
def widely_named(tables: Tables, concept: str) -> list[_Widely]:
    rows = tables.where(_Named, concept=concept)
    as_team = [row.as_team for row in rows if row.as_team]
    return [_Widely(len(rows), len(as_team), min(as_team)[1] if as_team else None)] if len(rows) >= _DOCUMENTS else []


@value(None)
def speaker(tables: Tables, _: str) -> Spot | None:
    """Who "we" are: the concept that most documents name of those that they call a team, if it is named widely."""
    for row in sorted(tables.rows(_Widely), key=lambda row: -row.documents)[:2]:
        if row.first and row.as_team >= max(_DOCUMENTS, len(tables.keys(*EACH_DOCUMENT)) // 20):
            return Spot(Sentence("", "", "", 0, 0, ""), 0, 0, *row.first, Form.NAME)
    return None

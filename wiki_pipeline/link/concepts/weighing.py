"""How the corpus writes each candidate, and whether that makes it a name."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wiki_pipeline.link.concepts import grammar
from wiki_pipeline.link.concepts.candidates import DOCUMENTS, Candidate, Spelling
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.offers import How
from wiki_pipeline.link.concepts.spots import Form, Spot, Term, find_spots, searchable
from wiki_pipeline.link.concepts.words import is_inflected, lexicon_in
from wiki_pipeline.link.inputs import EACH_DOCUMENT, header, per_document
from wiki_pipeline.link.names import is_acronym, is_cjk, is_identifier
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.scripts import ASCII_LOWER

_PLAIN_WORD = re.compile("[A-Za-z][a-z]+")
_GOES_ON = re.compile(r"(?: (?:and|of|for|&)|(?<= [A-Z])\.) [A-Z]\w*")
#: So many documents make even an acronym a concept, whatever they say of it.
_BEYOND_DOUBT = 6


class Usage(NamedTuple):
    written: str
    form: Form
    #: A checksum of its sentence's words.
    sentence: int
    #: The words with which a longer name goes on from it.
    goes_on: str


class Sighting(Interim):
    key: str
    doc_id: str
    usages: list[Usage]


class Weighed(Interim):
    key: str
    term: Term
    is_name: bool
    #: A name that only ever describes another word, or stands in lists, would make an empty page.
    is_spoken_of: bool


class Reach(Interim):
    key: str
    #: How many documents mean it, and the first few.
    documents: int
    doc_ids: list[str]


@value(EACH_DOCUMENT)
def spellings_in(tables: Tables, doc_id: str) -> dict[str, str]:
    """The key of each candidate's spelling whose letters are in its title or its sentences."""
    text = f"{header(tables, doc_id).title.translate(ASCII_LOWER)}\n{searchable(tables.where(Sentence, doc_id=doc_id))}"
    return {row.written: row.key for row in tables.occurring(Spelling, text)}


@value(EACH_DOCUMENT)
def candidate_spots(tables: Tables, doc_id: str) -> list[Spot]:
    return list(find_spots(tables.where(Sentence, doc_id=doc_id), spellings_in(tables, doc_id), lexicon_in(tables)))


@per_document(Sighting)
def sightings(tables: Tables, doc_id: str) -> list[Sighting]:
    usages = defaultdict(list)
    for spot in candidate_spots(tables, doc_id):
        words = spot.sentence.words
        goes_on = found[0] if (found := _GOES_ON.match(words, spot.end)) else ""
        usages[spot.key].append(Usage(spot.written, spot.form, zlib.crc32(words.encode()), goes_on))
    return [Sighting(name_key, doc_id, found) for name_key, found in usages.items()]


@step((Sighting, "key"), Weighed, Reach)
def weighed(tables: Tables, name_key: str) -> Iterator[Interim]:
    evidence = _Evidence(tables, name_key)
    is_name = evidence.is_name()
    yield Weighed(name_key, evidence.term, is_name, is_name and evidence.is_spoken_of())
    yield Reach(name_key, len(evidence.naming), evidence.naming[:DOCUMENTS])


class _Evidence:
    def __init__(self, tables: Tables, name_key: str) -> None:
        self._tables, self._lexicon, self._candidate = tables, lexicon_in(tables), tables.get(Candidate, name_key)
        self._sightings = tables.where(Sighting, key=name_key)
        self._usages = [usage for row in self._sightings for usage in row.usages]
        self._count = Counter(Form.LOWER if usage.form is Form.BARE else usage.form for usage in self._usages)
        self.term = term = self._term()
        #: The documents that mean it.
        self.naming = [row.doc_id for row in self._sightings if any(term.is_meant(*one[:2]) for one in row.usages)]

    def _term(self) -> Term:
        candidate, count, spots = self._candidate, self._count, self._usages
        written = Counter(spot.written for spot in spots if spot.form in (Form.NAME, Form.LOWER, Form.BARE, Form.CODE))

        def is_sloppy(spelling: str) -> bool:
            if not spelling.isupper() and self._lexicon.lists("subjects.function_words", spelling):
                return True
            return spelling.islower() and count[Form.NAME] > 0 and not is_identifier(spelling)

        name = min(candidate.spellings, key=lambda one: (is_sloppy(one), -written[one], one))
        is_ordinary = self._is_ordinary(name)
        meant = {Form.NAME, Form.LABEL}
        if not is_ordinary:
            meant |= {Form.OPENING, Form.CODE}
            meant |= {Form.PART} if not _PLAIN_WORD.fullmatch(name) and " " not in name else set()
            meant |= {Form.LOWER, Form.BARE} if not is_acronym(name) or any(map(str.isdigit, name)) else set()
        elif count[Form.NAME] > 2 * count[Form.LOWER] or name.isupper():
            meant.add(Form.OPENING)
        if (
            is_ordinary
            and name.istitle()
            and " " not in name
            and count[Form.NAME]
            and not is_inflected(self._tables, name)
        ):
            meant |= {Form.BARE, Form.PART} if Form.OPENING in meant else {Form.BARE}
        return Term(name, tuple(sorted(meant)), is_ordinary)

    def _is_ordinary(self, name: str) -> bool:
        """One word is, unless it is known as a product's name. Several are if they are mostly in lower case."""
        candidate, count = self._candidate, self._count
        if is_cjk(name) or is_identifier(name) or self._lexicon.lists("subjects.products", name):
            return False
        if How.COMMAND in candidate.hows and not is_inflected(self._tables, name):
            return False
        if " " in name:
            return not candidate.is_known and count[Form.LOWER] > count[Form.NAME]
        return bool(_PLAIN_WORD.fullmatch(name) or (name.isupper() and count[Form.LOWER]))

    def is_name(self) -> bool:
        def witnesses(*forms: Form) -> int:
            """Documents, of which those that repeat one sentence count once."""
            said = [(row.doc_id, one.sentence) for row in self._sightings for one in row.usages if one.form in forms]
            return min(len({doc_id for doc_id, _ in said}), len({sentence for _, sentence in said}))

        candidate, term, count, reach = self._candidate, self.term, self._count, len(self.naming)
        name, is_linked = term.name, How.LINKED in candidate.hows
        if candidate.is_a_thing(self._lexicon):
            return True
        in_prose = witnesses(Form.NAME, Form.OPENING, Form.LOWER, Form.BARE)
        if How.COMMAND in candidate.hows and not term.is_ordinary:
            return reach >= DOCUMENTS and in_prose > 0
        if candidate.is_known:  # a title or a heading, which running text must bear out
            return witnesses(Form.NAME) + witnesses(Form.CODE) >= 2 or (is_identifier(name) and reach > 1)
        if reach < DOCUMENTS or self._is_fragment():
            return False
        if name.islower():  # a tool or a site: something must set it apart from "follow-up"
            is_set_off = witnesses(Form.CODE) + is_linked > 1 or witnesses(Form.NAME) >= DOCUMENTS
            is_set_off = is_set_off or self._lexicon.lists("subjects.kinds", name.rpartition("-")[2])
            is_tool = (is_linked or "-" in name) and is_set_off and not is_inflected(self._tables, name)
            return bool(not count[Form.CODE] if "." in name else is_tool) and in_prose >= DOCUMENTS
        named, lower = count[Form.NAME], count[Form.LOWER]
        if count[Form.LABEL] * 2 > named:
            return False
        if not term.is_ordinary:
            if " " not in name and not name.isupper():  # nothing but a name is spelt like "GitOps"
                return named > 0
            return witnesses(Form.NAME) >= (2 if is_linked or reach > DOCUMENTS or not lower else DOCUMENTS)
        if " " not in name and is_inflected(self._tables, name):
            return named > 2 * lower and witnesses(Form.NAME) >= 2
        leeway = 4 if is_linked and " " not in name else 2
        return named * leeway > lower and witnesses(Form.NAME) >= (DOCUMENTS if lower >= named else 2)

    def is_spoken_of(self) -> bool:
        candidate, term = self._candidate, self.term
        enough = _BEYOND_DOUBT if term.name.isupper() else DOCUMENTS + 1
        if candidate.is_known or {How.PAIRED, How.COMMAND} & set(candidate.hows) or len(self.naming) >= enough:
            return True
        spots = (spot for doc_id in self.naming for spot in candidate_spots(self._tables, doc_id))
        meant = (spot for spot in spots if spot.key == candidate.key and term.is_meant(spot.written, spot.form))
        return any(grammar.part_of(spot, self._lexicon) <= Part.OBJECT for spot in meant)

    def _is_fragment(self) -> bool:
        """Whether one longer name mostly goes on from it, as from "Identity" in "Identity and Access"."""
        endings = Counter(usage.goes_on for usage in self._usages if usage.goes_on)
        return 2 * max(endings.values(), default=0) > len(self._usages)

"""How the corpus writes each candidate, and whether that makes it a name."""

import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeVar

from wiki_pipeline.link.concepts import grammar
from wiki_pipeline.link.concepts.batches import InBatch
from wiki_pipeline.link.concepts.candidates import DOCUMENTS, Candidate, Spelling
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.offers import How
from wiki_pipeline.link.concepts.spots import Form, Spot, Term, find_spots, searchable
from wiki_pipeline.link.concepts.words import is_inflected, lexicon_in
from wiki_pipeline.link.counts import foremost, outweighs
from wiki_pipeline.link.inputs import EACH_DOCUMENT, header
from wiki_pipeline.link.names import is_acronym, is_cjk, is_identifier
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.store.tableset import Tables

T = TypeVar("T")

_PLAIN_WORD = re.compile("[A-Za-z][a-z]+")
_GOES_ON = re.compile(r"(?: (?:and|of|for|&)|(?<= [A-Z])\.) [A-Z]\w*")
#: So many documents make even an acronym a concept, whatever they say of it.
_BEYOND_DOUBT = 6
_TELL_ITS_SPELLING = (Form.NAME, Form.LOWER, Form.BARE, Form.CODE)


class Spellings(Interim):
    """The key of each candidate's spelling that is in a document's title or sentences."""

    doc_id: str
    keys: dict[str, str]


class _Sighted(InBatch):
    #: The first four fields of a `Usage`, and for each time a checksum of the sentence's words.
    spots: list[tuple[tuple[str, str, Form, str], list[int]]]


class Usage(Interim):
    """One way in which some documents write a candidate."""

    key: str
    written: str
    form: Form
    #: The words with which a longer name goes on from it.
    goes_on: str
    doc_ids: list[str]
    times: int
    #: The checksums of the first few sentences that differ.
    sentences: list[int]


class Weighed(Interim):
    key: str
    term: Term
    #: How many documents mean it, and a few of them.
    documents: int
    doc_ids: list[str]


class Accepted(Interim):
    """A candidate that is a name."""

    key: str
    term: Term
    #: A name that only ever describes another word, or stands in lists, would make an empty page.
    is_spoken_of: bool


@step(EACH_DOCUMENT, Spellings, _Sighted)
def sightings(tables: Tables, doc_id: str) -> list[Interim]:
    sentences, found = tables.where(Sentence, doc_id=doc_id), defaultdict(list)
    text = searchable(header(tables, doc_id).title, *(sentence.words for sentence in sentences))
    keys = {row.written: row.key for row in tables.occurring(Spelling, text)}
    for spot in find_spots(sentences, keys, lexicon_in(tables)):
        goes_on = longer[0] if (longer := _GOES_ON.match(spot.sentence.words, spot.end)) else ""
        found[spot.key, spot.written, spot.form, goes_on].append(_checksum(spot.sentence))
    return [Spellings(doc_id, keys), _Sighted(doc_id, list(found.items()))]


@step((_Sighted, "batch"), Usage)
def usages(tables: Tables, batch: str) -> Iterable[Usage]:
    found: dict[object, Usage] = {}
    for row in tables.where(_Sighted, batch=batch):
        for way, sentences in row.spots:
            usage = found.get(way) or found.setdefault(way, Usage(*way, [], 0, []))
            usage.doc_ids.append(row.doc_id)
            usage.times += len(sentences)
            if len(usage.sentences) < DOCUMENTS:
                usage.sentences = _a_few([usage.sentences, sentences])
    return found.values()


def _a_few(lists: Iterable[list[T]]) -> list[T]:
    """That differ. No rule asks for more witnesses than these."""
    found: dict[T, None] = {}
    for one in chain.from_iterable(lists):
        found[one] = None
        if len(found) == DOCUMENTS:
            break
    return list(found)


def _checksum(sentence: Sentence) -> int:
    return zlib.crc32(sentence.words.encode())


@step((Usage, "key"), Weighed, Accepted)
def weighed(tables: Tables, name_key: str) -> Iterator[Interim]:
    evidence = _Evidence(tables, name_key)
    yield Weighed(name_key, evidence.term, len(evidence.naming), heapq.nsmallest(DOCUMENTS, evidence.naming))
    if evidence.is_name():
        yield Accepted(name_key, evidence.term, evidence.is_spoken_of())


class _Evidence:
    def __init__(self, tables: Tables, name_key: str) -> None:
        self._tables, self._lexicon, self._candidate = tables, lexicon_in(tables), tables.get(Candidate, name_key)
        self._usages = tables.where(Usage, key=name_key)
        self._count, self._written, self._endings = Counter[Form](), Counter[str](), Counter[str]()
        for usage in self._usages:
            times = usage.times
            self._count[Form.LOWER if usage.form is Form.BARE else usage.form] += times
            self._written[usage.written] += times * (usage.form in _TELL_ITS_SPELLING)
            self._endings[usage.goes_on] += times * bool(usage.goes_on)
        self.term = self._term()
        meant = (usage for usage in self._usages if self.term.is_meant(usage.written, usage.form))
        #: The documents that mean it.
        self.naming = set[str]().union(*(usage.doc_ids for usage in meant))

    def _term(self) -> Term:
        candidate, count, written = self._candidate, self._count, self._written

        def is_sloppy(spelling: str) -> bool:
            if not spelling.isupper() and self._lexicon.lists("subjects.function_words", spelling):
                return True
            return spelling.islower() and count[Form.NAME] > 0 and not is_identifier(spelling)

        spellings = [one for one in candidate.spellings if not is_sloppy(one)] or candidate.spellings
        name = foremost({one: written[one] for one in spellings})
        is_ordinary = self._is_ordinary(name)
        meant = {Form.NAME, Form.LABEL}
        if not is_ordinary:
            meant |= {Form.OPENING, Form.CODE}
            meant |= {Form.PART} if not _PLAIN_WORD.fullmatch(name) and " " not in name else set()
            meant |= {Form.LOWER, Form.BARE} if not is_acronym(name) or any(map(str.isdigit, name)) else set()
        elif outweighs(count[Form.NAME], 2 * count[Form.LOWER]) or name.isupper():
            meant.add(Form.OPENING)
        is_a_plain_word = is_ordinary and name.istitle() and " " not in name
        if is_a_plain_word and count[Form.NAME] and not is_inflected(self._tables, name):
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
            return not candidate.is_known and outweighs(count[Form.LOWER], count[Form.NAME])
        return bool(_PLAIN_WORD.fullmatch(name) or (name.isupper() and count[Form.LOWER]))

    def is_name(self) -> bool:
        def witnesses(*forms: Form) -> int:
            """Documents, of which those that repeat one sentence count once."""
            said = [usage for usage in self._usages if usage.form in forms]
            doc_ids, sentences = (usage.doc_ids for usage in said), (usage.sentences for usage in said)
            return min(len(_a_few(doc_ids)), len(_a_few(sentences)))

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
        if outweighs(2 * count[Form.LABEL], named):
            return False
        if not term.is_ordinary:
            if " " not in name and not name.isupper():  # nothing but a name is spelt like "GitOps"
                return named > 0
            return witnesses(Form.NAME) >= (2 if is_linked or reach > DOCUMENTS or not lower else DOCUMENTS)
        if " " not in name and is_inflected(self._tables, name):
            return outweighs(named, 2 * lower) and witnesses(Form.NAME) >= 2
        leeway = 4 if is_linked and " " not in name else 2
        return outweighs(leeway * named, lower) and witnesses(Form.NAME) >= (
            2 if outweighs(named, lower) else DOCUMENTS
        )

    def is_spoken_of(self) -> bool:
        candidate, term = self._candidate, self.term
        enough = _BEYOND_DOUBT if term.name.isupper() else DOCUMENTS + 1
        if candidate.is_known or {How.PAIRED, How.COMMAND} & set(candidate.hows) or len(self.naming) >= enough:
            return True
        spots = (spot for doc_id in sorted(self.naming) for spot in self._spots_in(doc_id))
        return any(grammar.part_of(spot, self._lexicon) <= Part.OBJECT for spot in spots)

    def _spots_in(self, doc_id: str) -> Iterator[Spot]:
        sighted = self._tables.get(_Sighted, doc_id).spots
        checksums = {one for (name_key, *_), found in sighted if name_key == self._candidate.key for one in found}
        sentences = (row for row in self._tables.where(Sentence, doc_id=doc_id) if _checksum(row) in checksums)
        spots = find_spots(sentences, self._tables.get(Spellings, doc_id).keys, self._lexicon)
        return (one for one in spots if one.key == self._candidate.key and self.term.is_meant(one.written, one.form))

    def _is_fragment(self) -> bool:
        """Whether one longer name mostly goes on from it, as from "Identity" in "Identity and Access"."""
        return outweighs(2 * max(self._endings.values()), self._count.total())

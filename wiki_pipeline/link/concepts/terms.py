"""Which candidates the corpus treats as names, and the places where each is meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache

from wiki_pipeline.extract.rules import names
from wiki_pipeline.link.concepts import forms, grammar, titles
from wiki_pipeline.link.concepts.candidates import DOCUMENTS, Candidate, candidates
from wiki_pipeline.link.concepts.grammar import Part
from wiki_pipeline.link.concepts.spots import TEAM, Form, Spot, Term, find_spots
from wiki_pipeline.link.names import is_acronym, is_cjk, is_identifier, key
from wiki_pipeline.link.readings import Readings
from wiki_pipeline.store.tables.corpus import Document, Sentence
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables

_WORD = re.compile(r"[a-z]{3,}")
_PLAIN_WORD = re.compile("[A-Za-z][a-z]+")
_JOINT = re.compile(" (?:of the |of |for |and |& )?")
# A cloud's region, such as "ap-south-1", is a value.
_REGION = re.compile(r"[a-z]{2}-[a-z]+-\d")
_GOES_ON = re.compile(r"(?: (?:and|of|for|&)|(?<= [A-Z])\.) [A-Z]\w*")
_NO_PART_OF_A_NAME = (
    "subjects.determiners",
    "subjects.function_words",
    "concepts.statements.openers",
    "concepts.statements.particular",
)
#: So many documents make even an acronym a concept, whatever they say of it.
_BEYOND_DOUBT = 6
_MOST_IN_ANY_CORPUS, _MOST_FOR_EACH_DOCUMENT = 20, 0.7


class Terms:
    """`tables` has the claims that stand."""

    def __init__(self, tables: Tables, readings: Readings) -> None:
        lexicon = self._lexicon = readings.lexicon
        self._readings = readings
        self._sentences = tables.rows(Sentence)
        self._words = set(_WORD.findall(" ".join(sentence.words for sentence in self._sentences)))
        self._added = {key(name) for decision in tables.where(Decision, kind="entity") for name in decision.subjects}
        abbreviations = forms.abbreviations(self._sentences)
        self._candidates = candidates(tables, abbreviations, readings)
        seen = self._spots([name_key for name_key in self._candidates if self._is_plausible(name_key)])
        self.by_key = self._weighed = {name_key: self._term(name_key, spots) for name_key, spots in seen.items()}
        reach = {name_key: self._reach(name_key, spots) for name_key, spots in seen.items()}
        self._keep({name_key for name_key in seen if self._is_name(name_key, seen[name_key], reach[name_key])})
        with_makers = forms.with_makers(self.by_key, seen, self._words, lexicon)
        longer = {key(pair.other) for pair in with_makers}
        self._keep({one for one in self.by_key if one in longer or self._is_spoken_of(one, seen[one], reach[one])})
        self._keep({name_key for name_key in self.by_key if name_key in longer or not self._is_two_names(name_key)})
        self._keep_most_named(reach, len(tables.rows(Document)))
        #: The long and short forms that the text joins.
        self.pairs = [pair for pair in with_makers if {key(pair.name), key(pair.other)} <= self.by_key.keys()]
        self._add_abbreviations(abbreviations, seen)
        self._joined = _joined((self._key_of(pair.name), self._key_of(pair.other)) for pair in self.pairs)
        self._hidden = {self.concept(key(name)) for row in tables.where(Decision, kind="hide") for name in row.subjects}
        self._keep({name_key for name_key in self.by_key if not self.is_hidden(name_key)})
        self.pairs = [pair for pair in self.pairs if not self.is_hidden(self._key_of(pair.name))]
        #: Those that only the corpus as a whole gives.
        self.found = {name_key for name_key in self.by_key if not self._candidates[name_key].is_known}
        #: Where each is meant, in reading order.
        self.spots = [spot for spot in self.scan(self._sentences) if _means(self.by_key[spot.key], spot)]

    def scan(self, sentences: Iterable[Sentence]) -> Iterator[Spot]:
        """Where these hold a term's words, in whatever sense."""
        return self._scan(sentences, self.by_key)

    def concept(self, name_key: str) -> str:
        """One key for all the forms that the text joins."""
        return self._joined.get(name_key, name_key)

    def is_hidden(self, name_key: str) -> bool:
        return self.concept(name_key) in self._hidden

    def is_mostly_ordinary(self, name_key: str) -> bool:
        """Whether only capitals in mid-sentence make its words the name."""
        return name_key in self._weighed and Form.OPENING not in self._weighed[name_key].forms

    def is_concept(self, name_key: str) -> bool:
        """True also for what is described under a name that no sentence uses."""
        candidate = self._candidates.get(name_key)
        is_described = candidate and (candidate.is_described or self._is_plainly_a_thing(candidate))
        return name_key in self.by_key or bool(is_described and not self.is_hidden(name_key))

    def _is_plainly_a_thing(self, candidate: Candidate) -> bool:
        name = min(candidate.spellings)
        has_noun = names.kind_of(name, self._lexicon) or self._lexicon.closes("concepts.names.bodies", name)
        return candidate.is_known and bool(has_noun or self._lexicon.lists("subjects.products", name))

    def _add_abbreviations(self, abbreviations: Sequence[forms.Pair], seen: dict[str, list[Spot]]) -> None:
        """Those of a concept, and those whose two forms together are named widely enough to make one."""

        @cache
        def naming(name_key: str) -> frozenset[str]:
            term = self._weighed[name_key]
            return frozenset(spot.sentence.doc_id for spot in seen[name_key] if _means(term, spot))

        for pair in abbreviations:
            ends = [name_key for name in (pair.name, pair.other) if (name_key := self._key_of(name)) in seen]
            is_shared = len({doc_id for end in ends for doc_id in naming(end)}) >= DOCUMENTS
            if len(ends) == 2 and (
                is_shared or any(end in self.by_key or self._candidates[end].is_known for end in ends)
            ):
                self.pairs.append(pair)
                self.by_key |= {end: self._weighed[end] for end in ends}

    def _key_of(self, name: str) -> str:
        return key(name) if key(name) in self._candidates else key(name).removesuffix("s")

    def _keep(self, keys: Container[str]) -> None:
        self.by_key = {name_key: term for name_key, term in self.by_key.items() if name_key in keys}

    def _keep_most_named(self, reach: dict[str, int], documents: int) -> None:
        """The rarest names of a corpus that is rich in capitals are mostly no concepts."""
        found = [name_key for name_key in self.by_key if not self._candidates[name_key].is_known]
        found.sort(key=lambda name_key: (-reach[name_key], name_key))
        self._keep(self.by_key.keys() - found[_MOST_IN_ANY_CORPUS + int(_MOST_FOR_EACH_DOCUMENT * documents) :])

    def _reach(self, name_key: str, spots: list[Spot]) -> int:
        return len({spot.sentence.doc_id for spot in spots if _means(self.by_key[name_key], spot)})

    def _scan(self, sentences: Iterable[Sentence], keys: Iterable[str]) -> Iterator[Spot]:
        spellings = {spelling: name_key for name_key in keys for spelling in self._candidates[name_key].spellings}
        return find_spots(sentences, spellings, self._readings)

    def _spots(self, keys: Sequence[str]) -> dict[str, list[Spot]]:
        found = defaultdict(list)
        for spot in self._scan(self._sentences, keys):
            found[spot.key].append(spot)
        return found

    def _is_plausible(self, name_key: str) -> bool:
        lexicon, candidate = self._lexicon, self._candidates[name_key]
        name = min(candidate.spellings, key=lambda one: (len(one), one))
        if name_key in self._added:
            return True
        lists = (*titles.NO_NAMES, "linking.generic")
        if len(name) < 2 or any(lexicon.lists(one, form) for one in lists for form in (name, name.removesuffix("s"))):
            return False
        if not name.isupper() and lexicon.lists("subjects.function_words", name):
            return False
        if candidate.is_known:
            return True
        if is_cjk(name):
            return not (lexicon.opens("subjects.vague", name) or names.is_task(name, lexicon))
        if candidate.is_paired:
            return True
        *others, last = name.replace("-", " ").split() if name.islower() else name.split()
        if _REGION.fullmatch(name):
            return False
        if name.islower() and any(lexicon.lists("concepts.names.affixes", word) for word in (*others[:1], last)):
            return False
        capitalised = [word for word in name.split() if word.istitle()]
        if any(lexicon.lists(one, word) for word in capitalised for one in _NO_PART_OF_A_NAME):
            return False
        is_field = any(lexicon.lists(one, last) for one in titles.NO_NAMES) and not lexicon.lists(
            "subjects.kinds", last
        )
        return not (others and is_field) and titles.may_name_a_thing(name, lexicon)

    def _term(self, name_key: str, spots: list[Spot]) -> Term:
        candidate = self._candidates[name_key]
        count = _count(spots)
        written = Counter(spot.written for spot in spots if spot.form in (Form.NAME, Form.LOWER, Form.BARE, Form.CODE))

        def is_sloppy(spelling: str) -> bool:
            if not spelling.isupper() and self._lexicon.lists("subjects.function_words", spelling):
                return True
            return spelling.islower() and count[Form.NAME] > 0 and not is_identifier(spelling)

        name = min(candidate.spellings, key=lambda one: (is_sloppy(one), -written[one], one))
        is_ordinary = self._is_ordinary(name, count)
        meant = {Form.NAME, Form.LABEL}
        if not is_ordinary:
            meant |= {Form.OPENING, Form.CODE}
            meant |= {Form.PART} if not _PLAIN_WORD.fullmatch(name) and " " not in name else set()
            meant |= {Form.LOWER, Form.BARE} if not is_acronym(name) or any(map(str.isdigit, name)) else set()
        elif count[Form.NAME] > 2 * count[Form.LOWER] or name.isupper():
            meant.add(Form.OPENING)
        if is_ordinary and name.istitle() and " " not in name and count[Form.NAME] and not self._is_inflected(name):
            meant |= {Form.BARE, Form.PART} if Form.OPENING in meant else {Form.BARE}
        return Term(name, frozenset(meant), is_ordinary)

    def _is_ordinary(self, name: str, count: Counter[Form]) -> bool:
        """One word is, unless it is known as a product's name. Several are if they are mostly in lower case."""
        if is_cjk(name) or is_identifier(name) or self._lexicon.lists("subjects.products", name):
            return False
        if self._candidates[key(name)].is_command and not self._is_inflected(name):
            return False
        if " " in name:
            return not self._candidates[key(name)].is_known and count[Form.LOWER] > count[Form.NAME]
        return bool(_PLAIN_WORD.fullmatch(name) or (name.isupper() and count[Form.LOWER]))

    def _is_inflected(self, word: str) -> bool:
        stem = word.lower().removesuffix("s")
        inflected = (f"{stem}s", f"{stem.removesuffix('e')}ed", f"{stem.removesuffix('e')}ing")
        return sum(form in self._words for form in (stem, *inflected)) > 1

    def _is_name(self, name_key: str, spots: list[Spot], reach: int) -> bool:
        def witnesses(*forms: Form) -> int:
            """Documents, of which those that repeat one sentence count once."""
            said = [spot.sentence for spot in spots if spot.form in forms]
            return min(len({one.doc_id for one in said}), len({one.words for one in said}))

        candidate, term = self._candidates[name_key], self.by_key[name_key]
        name, count = term.name, _count(spots)
        if candidate.is_described or self._is_plainly_a_thing(candidate):
            return True
        in_prose = witnesses(Form.NAME, Form.OPENING, Form.LOWER, Form.BARE)
        if candidate.is_command and not term.is_ordinary:
            return reach >= DOCUMENTS and in_prose > 0
        if candidate.is_known:  # a title or a heading, which running text must bear out
            return witnesses(Form.NAME) + witnesses(Form.CODE) >= 2 or (is_identifier(name) and reach > 1)
        if reach < DOCUMENTS or _is_fragment(spots):
            return False
        if name.islower():  # a tool or a site: something must set it apart from "follow-up"
            is_set_off = witnesses(Form.CODE) + candidate.is_linked > 1 or witnesses(Form.NAME) >= DOCUMENTS
            is_set_off = is_set_off or self._lexicon.lists("subjects.kinds", name.rpartition("-")[2])
            is_tool = (candidate.is_linked or "-" in name) and is_set_off and not self._is_inflected(name)
            return bool(not count[Form.CODE] if "." in name else is_tool) and in_prose >= DOCUMENTS
        named, lower = count[Form.NAME], count[Form.LOWER]
        if count[Form.LABEL] * 2 > named:
            return False
        if not term.is_ordinary:
            if " " not in name and not name.isupper():  # nothing but a name is spelt like "GitOps"
                return named > 0
            return witnesses(Form.NAME) >= (2 if candidate.is_linked or reach > DOCUMENTS or not lower else DOCUMENTS)
        if " " not in name and self._is_inflected(name):
            return named > 2 * lower and witnesses(Form.NAME) >= 2
        leeway = 4 if candidate.is_linked and " " not in name else 2
        return named * leeway > lower and witnesses(Form.NAME) >= (DOCUMENTS if lower >= named else 2)

    def _is_spoken_of(self, name_key: str, spots: list[Spot], reach: int) -> bool:
        """A name that only ever describes another word, or stands in lists, would make an empty page."""
        candidate = self._candidates[name_key]
        enough = _BEYOND_DOUBT if self.by_key[name_key].name.isupper() else DOCUMENTS + 1
        if candidate.is_known or candidate.is_paired or candidate.is_command or reach >= enough:
            return True
        meant = (spot for spot in spots if _means(self.by_key[name_key], spot))
        return any(grammar.part_of(spot, self._lexicon) <= Part.OBJECT for spot in meant)

    def _is_two_names(self, name_key: str) -> bool:
        """ "Acme Slack" is no third thing beside Acme and Slack."""
        candidate = self._candidates[name_key]
        name = self.by_key[name_key].name
        for joint in () if candidate.is_known or candidate.is_paired else _JOINT.finditer(name):
            first, second = (self.by_key.get(key(part)) for part in (name[: joint.start()], name[joint.end() :]))
            is_its_team = self._lexicon.regex(TEAM).fullmatch(name, joint.start())
            if first and (is_its_team or (second and Form.OPENING in second.forms)):
                return True
        return False


def _joined(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The first name of each pair, by the other. A short form that two things claim stays by itself."""
    claimants = defaultdict(set)
    for name_key, other in pairs:
        claimants[other].add(name_key)
    return {other: min(found) for other, found in claimants.items() if len(found) == 1}


def _count(spots: list[Spot]) -> Counter[Form]:
    return Counter(Form.LOWER if spot.form is Form.BARE else spot.form for spot in spots)


def _is_fragment(spots: list[Spot]) -> bool:
    """Whether one longer name mostly goes on from it, as from "Identity" in "Identity and Access"."""
    endings = Counter(found[0] for spot in spots if (found := _GOES_ON.match(spot.sentence.words, spot.end)))
    return 2 * max(endings.values(), default=0) > len(spots)


def _means(term: Term, spot: Spot) -> bool:
    return spot.form in term.forms and term.may_be_spelt(spot.written)

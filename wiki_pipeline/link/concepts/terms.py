"""Which of the weighed names are concepts, and which are forms of one concept."""

import re
from collections.abc import Iterator

from wiki_pipeline.link.concepts.candidates import DOCUMENTS, Candidate
from wiki_pipeline.link.concepts.forms import abbreviations
from wiki_pipeline.link.concepts.makers import WithMaker
from wiki_pipeline.link.concepts.offers import How
from wiki_pipeline.link.concepts.spots import TEAM, Form, Term
from wiki_pipeline.link.concepts.weighing import Accepted, Weighed
from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables

_JOINT = re.compile(" (?:of the |of |for |and |& )?")
_MOST_IN_ANY_CORPUS, _MOST_FOR_EACH_DOCUMENT = 20, 0.7


class _Kept(Interim):
    key: str
    #: How many documents name it, if only the corpus as a whole gives it.
    documents: int | None


class _Rare(Interim):
    key: str


class _Offered(Interim):
    pair: str
    is_abbreviation: bool


class _Joined(Interim):
    pair: str
    name_key: str
    other_key: str


class _Hidden(Interim):
    concept: str


class Sense(Interim):
    """All that a document needs to know of a name. A widely used one has as many readers, so it holds no more."""

    key: str
    #: None unless it is a concept that sentences name.
    term: Term | None
    #: One key for all the forms that the text joins.
    concept: str

    @property
    def lowered(self) -> str:
        return self.term.name.lower() if self.term else ""


class Terms:
    """What the corpus makes of each name's key. As a collection, it holds the concepts that sentences name."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._senses = tables, dict[str, Sense]()

    def _sense(self, name_key: str) -> Sense:
        if name_key not in self._senses:
            self._senses[name_key] = self._tables.one(Sense, key=name_key) or Sense(name_key, None, name_key)
        return self._senses[name_key]

    def __contains__(self, name_key: str) -> bool:
        return self._sense(name_key).term is not None

    def __getitem__(self, name_key: str) -> Term:
        if (term := self._sense(name_key).term) is None:
            raise KeyError(name_key)
        return term

    def concept(self, name_key: str) -> str:
        return self._sense(name_key).concept

    def is_hidden(self, name_key: str) -> bool:
        return self._tables.has(_Hidden, concept=self.concept(name_key))

    def is_found(self, name_key: str) -> bool:
        """Whether only the corpus as a whole gives it."""
        return name_key in self and not self._tables.get(Candidate, name_key).is_known

    def is_concept(self, name_key: str) -> bool:
        """True also for what is described under a name that no sentence uses."""
        if name_key in self:
            return True
        candidate = self._tables.one(Candidate, key=name_key)
        return bool(candidate and candidate.is_a_thing(lexicon_in(self._tables))) and not self.is_hidden(name_key)

    def is_mostly_ordinary(self, name_key: str) -> bool:
        """Whether only capitals in mid-sentence make its words the name."""
        row = self._tables.one(Weighed, key=name_key)
        return row is not None and Form.OPENING not in row.term.forms

    def are_joined(self, name: str, other: str) -> bool:
        joined = self._tables.one(_Joined, pair=f"{name}\0{other}")
        return joined is not None and not self.is_hidden(joined.name_key)


def _spoken_of(tables: Tables, name_key: str) -> Term | None:
    row = tables.one(Accepted, key=name_key)
    return row.term if row and (row.is_spoken_of or tables.has(WithMaker, long_key=name_key)) else None


@step((Accepted, "key"), _Kept)
def kept(tables: Tables, name_key: str) -> Iterator[_Kept]:
    if not (term := _spoken_of(tables, name_key)):
        return
    candidate = tables.get(Candidate, name_key)
    is_vouched_for = candidate.is_known or How.PAIRED in candidate.hows or tables.has(WithMaker, long_key=name_key)
    if is_vouched_for or not _is_two_names(tables, term.name):
        yield _Kept(name_key, None if candidate.is_known else tables.get(Weighed, name_key).documents)


def _is_two_names(tables: Tables, name: str) -> bool:
    """ "Acme Slack" is no third thing beside Acme and Slack."""
    for joint in _JOINT.finditer(name):
        first, second = (_spoken_of(tables, key(part)) for part in (name[: joint.start()], name[joint.end() :]))
        is_its_team = lexicon_in(tables).regex(TEAM).fullmatch(name, joint.start())
        if first and (is_its_team or (second and Form.OPENING in second.forms)):
            return True
    return False


@step(None, _Rare)
def rare(tables: Tables, _: str) -> list[_Rare]:
    """The rarest names of a corpus that is rich in capitals are mostly no concepts."""
    found = sorted((-row.documents, row.key) for row in tables.rows(_Kept) if row.documents is not None)
    most = _MOST_IN_ANY_CORPUS + int(_MOST_FOR_EACH_DOCUMENT * len(tables.keys(*EACH_DOCUMENT)))
    return [_Rare(name_key) for _, name_key in found[most:]]


def _is_kept(tables: Tables, name_key: str) -> bool:
    return tables.has(_Kept, key=name_key) and not tables.has(_Rare, key=name_key)


@step(EACH_DOCUMENT, _Offered)
def offered_pairs(tables: Tables, doc_id: str) -> Iterator[_Offered]:
    yield from (_Offered(f"{row.short}\0{row.long}", False) for row in tables.where(WithMaker, doc_id=doc_id))
    yield from (_Offered(f"{pair.name}\0{pair.other}", True) for pair in abbreviations(tables, doc_id))


@step((_Offered, "pair"), _Joined)
def joined(tables: Tables, pair: str) -> Iterator[_Joined]:
    """Two concepts; or an abbreviation of one; or one whose two forms together are named widely enough to make one."""
    keys = (key(name) for name in pair.split("\0"))
    ends = [one if tables.has(Candidate, key=one) else one.removesuffix("s") for one in keys]
    if not all(tables.has(Weighed, key=end) for end in ends):
        return
    if any(row.is_abbreviation for row in tables.where(_Offered, pair=pair)):
        holds = any(_is_kept(tables, end) or tables.get(Candidate, end).is_known for end in ends)
        holds = holds or len({doc_id for end in ends for doc_id in tables.get(Weighed, end).doc_ids}) >= DOCUMENTS
    else:
        holds = all(_is_kept(tables, end) for end in ends)
    yield from [_Joined(pair, *ends)] if holds else []


def _concept(tables: Tables, name_key: str) -> str:
    """The first name of its pair. A short form that two things claim stays by itself."""
    claimants = {row.name_key for row in tables.where(_Joined, other_key=name_key)}
    return min(claimants) if len(claimants) == 1 else name_key


@step(None, _Hidden)
def hidden(tables: Tables, _: str) -> list[_Hidden]:
    return [
        _Hidden(_concept(tables, key(name))) for row in tables.where(Decision, kind="hide") for name in row.subjects
    ]


@step((Weighed, "key"), Sense)
def senses(tables: Tables, name_key: str) -> Iterator[Sense]:
    if _is_kept(tables, name_key) or tables.has(_Joined, name_key=name_key) or tables.has(_Joined, other_key=name_key):
        concept = _concept(tables, name_key)
        yield Sense(
            name_key, None if tables.has(_Hidden, concept=concept) else tables.get(Weighed, name_key).term, concept
        )

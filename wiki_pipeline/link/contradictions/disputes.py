"""The remarks that are about one thing and cannot all be true."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, permutations

from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.contradictions.headings import Headings
from wiki_pipeline.link.contradictions.remarks import Remark
from wiki_pipeline.link.contradictions.sameness import Sameness
from wiki_pipeline.link.contradictions.sentences import Remarks
from wiki_pipeline.link.contradictions.values import agree
from wiki_pipeline.link.contradictions.wording import Wording, weight
from wiki_pipeline.link.inputs import Placed, per_document
from wiki_pipeline.store.steps import Interim, connected, step, value
from wiki_pipeline.store.tableset import Tables

#: A word that stands beside more values of one sort than this pairs none of them, which keeps the work linear.
_COMMON = 40
#: More values or repeats than this of one wording are a form that each document fills in for itself.
_MOST_SIDES, _MOST_REMARKS = 3, 8


class _Blocked(Interim):
    """The remarks of a document with a value of one sort, and one word or two Chinese characters beside it."""

    block: str
    doc_id: str
    numbers: list[int]


class _Compared(Interim):
    """A remark, by its number and document, and those that follow it in its blocks."""

    remark: str
    others: list[tuple[str, int]]


class Alike(Interim):
    """Two remarks on one thing, each named so that they sort in reading order."""

    remark: str
    other: str


@per_document(_Blocked)
def blocked(tables: Tables, doc_id: str) -> list[_Blocked]:
    numbers = defaultdict(list)
    for number, remark in enumerate(_remarks(tables, doc_id)):
        for block in _blocks(remark):
            numbers[block].append(number)
    return [_Blocked(block, doc_id, found) for block, found in numbers.items()]


@value((_Blocked, "block"))
def members_of(tables: Tables, block: str) -> list[tuple[str, int]]:
    """Empty unless few remarks share it."""
    members = [(row.doc_id, number) for row in tables.where(_Blocked, block=block) for number in row.numbers]
    return members if 1 < len(members) <= _COMMON else []


@step((Remarks, "doc_id"), _Compared)
def partners(tables: Tables, doc_id: str) -> Iterator[_Compared]:
    """Any change to a block runs this for each of its documents, so the comparing is left to the next step."""
    for number, remark in enumerate(_remarks(tables, doc_id)):
        blocks = filter(None, (members_of(tables, block) for block in _blocks(remark)))
        if others := {one for members in blocks for one in members[members.index((doc_id, number)) + 1 :]}:
            yield _Compared(f"{number}\0{doc_id}", sorted(others))


@step((_Compared, "remark"), Alike)
def alike_remarks(tables: Tables, remark: str) -> Iterator[Alike]:
    wording, (number, doc_id) = Wording(lexicon_in(tables)), remark.split("\0")
    sameness, own = Sameness(wording, Headings(tables, wording)), _remarks(tables, doc_id)[int(number)]
    for other in tables.get(_Compared, remark).others:
        if sameness.holds(own, _remarks(tables, other[0])[other[1]]):
            names = [f"{tables.get(Placed, one).place}\0{at:09}\0{one}" for one, at in ((doc_id, int(number)), other)]
            yield from (Alike(*pair) for pair in permutations(names))


def disputes(tables: Tables, first: str) -> Iterator[list[list[Remark]]]:
    """The sides of each, among the remarks that are alike with this one or with each other, if it is their first."""

    def others(name: str) -> list[str]:
        return [row.other for row in tables.where(Alike, remark=name)]

    alike = {name: others(name) for name in connected(first, others)}
    remarks = {name: _remarks(tables, name.split("\0")[-1])[int(name.split("\0")[-2])] for name in alike}
    taken: set[str] = set()
    for name in sorted(alike):
        group = sorted({name, *alike[name]} - taken)
        if name in taken or not remarks[name].is_firm or len(group) > _MOST_REMARKS:
            continue
        sides = _sides(remarks[one] for one in group if remarks[one].is_firm)
        if len(sides) < 2 or len(_sides(remarks[near] for one in group for near in alike[one])) > _MOST_SIDES:
            continue
        opposed = ((remark, other[0]) for side, other in permutations(sides, 2) for remark in side)
        if not any(_concedes(_remarks(tables, remark.sentence.doc_id), remark, other) for remark, other in opposed):
            taken.update(group)
            yield sides


def _remarks(tables: Tables, doc_id: str) -> list[Remark]:
    return row.remarks if (row := tables.one(Remarks, doc_id=doc_id)) else []


def _blocks(remark: Remark) -> list[str]:
    stems = [word.stem for word in remark.words if word.stem in remark.stems]
    words = {stem for stem in stems if weight(stem) == 1} | {f"{one} {other}" for one, other in pairwise(stems)}
    return [f"{remark.value.sort}:{word}" for word in sorted(words)]


def _sides(remarks: Iterable[Remark]) -> list[list[Remark]]:
    sides: list[list[Remark]] = []
    for remark in remarks:
        if side := next((side for side in sides if any(agree(one.value, remark.value) for one in side)), None):
            side.append(remark)
        else:
            sides.append([remark])
    return sides


def _concedes(given: Sequence[Remark], remark: Remark, other: Remark) -> bool:
    """Whether the remark's document gives the other value too, and so knows of both."""
    return any(
        one.value.sort == other.value.sort
        and agree(one.value, other.value)
        and (one.sentence == remark.sentence or len(one.context & other.stems) * 2 > len(other.stems))
        for one in given
    )

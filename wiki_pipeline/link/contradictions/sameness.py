"""Whether two remarks give a value for the same thing. When in doubt, they do not."""

from collections.abc import Container, Iterable, Iterator
from itertools import pairwise

from wiki_pipeline.link.contradictions.headings import Headings
from wiki_pipeline.link.contradictions.remarks import VALUE, Remark
from wiki_pipeline.link.contradictions.values import is_value
from wiki_pipeline.link.contradictions.wording import Word, Wording, stem_of, weight

#: The least that two clauses must share, and how much they must share for each word that only one has.
_SHARED, _SHARED_FOR_EACH_EXTRA = 2, 1.5
#: The least that they must share if each has words that the other has not.
_SHARED_BESIDE_CONTRAST = 3
_OUTER_WORD = 0.5


def _weight(stems: Iterable[str]) -> float:
    return sum(map(weight, stems))


class Sameness:
    def __init__(self, wording: Wording, headings: Headings) -> None:
        self._wording, self._headings = wording, headings
        self._unmissed = wording.weak.union(*wording.optional, [VALUE])

    def holds(self, one: Remark, other: Remark) -> bool:
        both = one.stems & other.stems
        topic = {stem for stem in both - self._unmissed if not is_value(stem)}
        if not topic or (_weight(topic) < _SHARED and topic <= self._wording.general):
            return False
        shared = both | (one.stems & other.context | other.stems & one.context) - self._unmissed
        if one.value.per and one.value.per == other.value.per:  # "a year" says as much of the thing as a word does
            shared |= {f"per {one.value.per}"}
        if _weight(shared) < _SHARED:
            return False
        extra, other_extra = self._extra(one, other), self._extra(other, one)
        cost = _cost(one, extra) + _cost(other, other_extra)
        if cost * _SHARED_FOR_EACH_EXTRA > _weight(shared):
            return False
        is_thin = _weight(topic | self._headings.names(one, other, shared)) < _SHARED
        # "Read timeout" and "write timeout" each have a word of their own in the same place.
        is_contrast = bool(extra and other_extra) and (
            _weight(topic) < _SHARED_BESIDE_CONTRAST
            or not set(_places(one, extra)).isdisjoint(_places(other, other_extra))
        )
        return not (
            is_contrast
            or (is_thin and cost > _OUTER_WORD)
            or (cost and one.value.recurs != other.value.recurs)
            or not _same_measure(one, other)
            or self._opposed(one, other)
            or self._narrows(one, extra, shared)
            or self._narrows(other, other_extra, shared)
        ) and self._headings.allow(one, other, shared)

    def _extra(self, remark: Remark, other: Remark) -> list[Word]:
        return [word for word in remark.words if word.stem not in other.context and word.stem not in self._unmissed]

    def _opposed(self, one: Remark, other: Remark) -> bool:
        for group in self._wording.optional:
            left, right = (group & side.stems or group & side.headings for side in (one, other))
            if left and right and left.isdisjoint(right):
                return True
        sides = (one.stems | one.headings, other.context), (other.stems | other.headings, one.context)
        return any(phrase <= said and not phrase <= known for said, known in sides for phrase in self._wording.decisive)

    def _narrows(self, remark: Remark, extra: list[Word], shared: Container[str]) -> bool:
        """By a name, by "for contractors", or by the "refresh" of "refresh tokens" where a heading has it too."""
        modifiers = [word for word, head in pairwise(remark.words) if head.stem in shared and not head.after]
        first = remark.words[0]
        if not remark.value.parts and remark.sentence.words[first.end - 1] == "s":  # those who get the amount
            modifiers.append(first)
        return any(
            word.is_name or word.after in self._wording.cases or (word in modifiers and word.stem in remark.headings)
            for word in extra
        )


def _cost(remark: Remark, extra: list[Word]) -> float:
    """Words that only lead up to the shared ones, or trail after them, change less than those among them."""
    places = [word.start for word in remark.words if word not in extra]
    return sum(weight(word.stem) * (1 if places[0] < word.start < places[-1] else _OUTER_WORD) for word in extra)


def _same_measure(one: Remark, other: Remark) -> bool:
    left, right = one.value, other.value
    if left.per != right.per and (left.per and right.per):
        return False
    if left.sort != "number":
        return True
    counted, other_counted = _counted(one), _counted(other)
    if counted and other_counted:
        return (
            counted <= other_counted
            or other_counted <= counted
            or (counted <= other.stems and other_counted <= one.stems)
        )
    if (left if counted else right).low == 1 and (counted or other_counted):  # "one" is often no more than "a"
        return False
    return counted <= other.stems and other_counted <= one.stems


def _counted(remark: Remark) -> set[str]:
    """A number's label, or the words that follow it directly."""
    if remark.value.noun:
        return {stem_of(remark.value.noun)}
    found = set()
    for word in (word for word in remark.words if word.start >= remark.value.end):
        if word.after:
            break
        found.add(word.stem)
    return found


def _places(remark: Remark, extra: list[Word]) -> Iterator[tuple[str, str]]:
    """The nearest shared word on each side of each extra one."""
    stems = ["^", *(None if word in extra else word.stem for word in remark.words), "$"]
    for at, stem in enumerate(stems):
        if stem is None:
            yield "after", next(filter(None, reversed(stems[:at])))
            yield "before", next(filter(None, stems[at:]))

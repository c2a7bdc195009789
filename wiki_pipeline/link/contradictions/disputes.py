"""The remarks that are about one thing and cannot all be true."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, permutations

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.contradictions.headings import Headings
from wiki_pipeline.link.contradictions.remarks import Remark
from wiki_pipeline.link.contradictions.sameness import Sameness
from wiki_pipeline.link.contradictions.sentences import Remarks
from wiki_pipeline.link.contradictions.values import agree
from wiki_pipeline.link.contradictions.wording import weight, wording_of

#: A word that stands beside more values of one sort than this pairs none of them, which keeps the work linear.
_COMMON = 40
#: More values or repeats than this of one wording are a form that each document fills in for itself.
_MOST_SIDES, _MOST_REMARKS = 3, 8


def disputes(corpus: Corpus) -> Iterator[list[list[Remark]]]:
    """The sides of each, in reading order."""
    wording = wording_of(corpus.lexicon)
    reader = Remarks(corpus, wording)
    by_document = {doc_id: list(reader.of(document)) for doc_id, document in corpus.documents.items()}
    remarks = [remark for found in by_document.values() for remark in found]
    sameness = Sameness(wording, Headings(corpus, wording, reader.ordinary))
    alike: dict[int, list[int]] = defaultdict(list)
    for one, other in _candidates(remarks):
        if sameness.holds(remarks[one], remarks[other]):
            alike[one].append(other)
            alike[other].append(one)
    taken: set[int] = set()
    for number in sorted(alike):
        group = sorted({number, *alike[number]} - taken)
        if number in taken or not remarks[number].is_firm or len(group) > _MOST_REMARKS:
            continue
        sides = _sides(remarks[one] for one in group if remarks[one].is_firm)
        if len(sides) < 2 or len(_sides(remarks[near] for one in group for near in alike[one])) > _MOST_SIDES:
            continue
        opposed = ((remark, other[0]) for side, other in permutations(sides, 2) for remark in side)
        if not any(_concedes(by_document[remark.sentence.doc_id], remark, other) for remark, other in opposed):
            taken.update(group)
            yield sides


def _candidates(remarks: Sequence[Remark]) -> Iterator[tuple[int, int]]:
    """The pairs with a value of one sort, and a word or two Chinese characters that few others have."""
    blocks: dict[tuple[str, str], list[int]] = defaultdict(list)
    keys = [[(remark.value.sort, word) for word in _block_words(remark)] for remark in remarks]
    for number, own in enumerate(keys):
        for block in own:
            blocks[block].append(number)
    for number, own in enumerate(keys):
        near = {other for block in own if len(blocks[block]) <= _COMMON for other in blocks[block] if other > number}
        yield from ((number, other) for other in sorted(near))


def _block_words(remark: Remark) -> set[str]:
    stems = [word.stem for word in remark.words if word.stem in remark.stems]
    return {stem for stem in stems if weight(stem) == 1} | {f"{one} {other}" for one, other in pairwise(stems)}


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

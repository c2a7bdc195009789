"""Which pieces of the windows that were read go into an answer, and how they join."""

from collections.abc import Sequence

from wiki_pipeline.query.ask.from_prose import excerpts
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.reading.windows import Window
from wiki_pipeline.query.search.reading import Reading, Scored

#: How many windows are read again by sentence, and how much a sentence's own score then counts.
_READ_CLOSELY, _OWN_WEIGHT = 5, 0.3
#: The sentences around a window's best one that may be shown whatever their own score.
_CONTEXT = range(-2, 4)
#: Nothing is shown that scores this much below the best.
_MARGIN, _MARGIN_OF_READING, _MARGIN_OF_A_ROW = 8.0, 7.0, 3.0
_WORDS_OF_A_LABEL = 3


def best_pieces(reading: Reading, read: Sequence[Scored]) -> list[Window]:
    least, scored = read[0].score - _MARGIN, []
    for whole in (one for one in read[:_READ_CLOSELY] if one.score >= least):
        if whole.reading < read[0].reading - _MARGIN_OF_READING or any(_is_better_row(other, whole) for other in read):
            continue
        pieces = reading.pieces(whole)
        best = max(pieces, key=lambda piece: piece.reading)
        scored += [
            (whole.score - _OWN_WEIGHT * (best.reading - piece.reading), piece.window)
            for piece in pieces
            if piece.reading >= best.reading - _MARGIN_OF_READING or piece.window.first - best.window.first in _CONTEXT
        ]
    return [window for score, window in sorted(scored, key=lambda pair: -pair[0]) if score >= least]


def _is_better_row(other: Scored, one: Scored) -> bool:
    """The rows of a table share its header, and so all score fairly well."""
    first, second = other.window, one.window
    is_same_block = first.section == second.section and first.own[0].block == second.own[0].block
    return is_same_block and second.own[0].kind == "row" and other.score > one.score + _MARGIN_OF_A_ROW


def with_one_of(question: Question, chosen: list[Window], forms: Sequence[Window], room: int) -> list[Window]:
    """The excerpts with the first of these forms that there is room for, if any."""
    longer = (_with(question, chosen, form) for form in forms)
    return next((one for one in longer if _words(one) <= room), chosen)


def _words(chosen: Sequence[Window]) -> int:
    return sum(map(excerpts.words_in, chosen)) + _WORDS_OF_A_LABEL * len({one.section.section_id for one in chosen[1:]})


def _with(question: Question, chosen: list[Window], new: Window) -> list[Window]:
    """It joins the excerpts that it touches, but stays behind the first. A near copy is only cited."""
    lead = chosen[0]
    if _is_beside(new, lead) and new.first < lead.first:
        new = new._replace(stop=lead.first)

    def touches(other: Window) -> bool:
        return _is_beside(new, other) and not (other is lead and new.first < lead.first)

    touched = list(filter(touches, chosen))
    if not touched:
        return chosen if any(copy_within(question, new, other) for other in chosen) else [*chosen, new]
    first, stop = min(one.first for one in [new, *touched]), max(one.stop for one in [new, *touched])
    joined = new._replace(first=first, stop=stop)
    return [joined if one is touched[0] else one for one in chosen if not any(one is other for other in touched[1:])]


def _is_beside(one: Window, other: Window) -> bool:
    is_near = other.first <= one.stop and one.first <= other.stop
    return is_near and (one.section, one.pieces) == (other.section, other.pieces)


def copy_within(question: Question, excerpt: Window, other: Window) -> Window | None:
    """The pieces of `other` that say the same. One other word, such as "days" for "hours", makes them differ."""
    gist, count = question.wording.gist, len(excerpt.own)
    for first in range(other.first, min(other.stop, len(other.pieces) - count + 1)):
        pairs = zip(excerpt.own, other.pieces[first : first + count], strict=True)
        if all(gist(one.text) == gist(another.text) for one, another in pairs):
            return other._replace(first=first, stop=first + count)
    return None

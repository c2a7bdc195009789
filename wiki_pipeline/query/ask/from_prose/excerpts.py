"""What is shown of a piece that answers: with what it needs to stand alone, and lists and procedures whole."""

import re
from collections.abc import Callable, Sequence

from wiki_pipeline.markup import table
from wiki_pipeline.query.ask.reply import cleaned, one_line, with_inline_links
from wiki_pipeline.query.reading.pieces import Piece
from wiki_pipeline.query.reading.windows import Window

#: In words. A list or table this short comes whole whatever was asked.
_SHORT_LIST = 45
#: A section up to this long is one procedure. Of a longer one, this much from where the answer begins.
_SHORT_SECTION, _PART_OF_A_SECTION = 200, 150
_LONGEST_LIST = 1500
_SHORT_SENTENCE = 14


def words_in(excerpt: Window) -> int:
    return sum(piece.words for piece in excerpt.own)


def standing_alone(one: Window, is_dangling: Callable[[str], bool], wants_list: bool) -> Window:
    """`one` holds a single piece."""
    piece = one.own[0]
    if piece.kind == "code":
        return _with_lead_in(one)
    if piece.kind == "row" or piece.lists:
        whole = _with_lead_in(_group(one))
        if wants_list or (piece.lists and words_in(whole) <= _SHORT_LIST):
            return whole if words_in(whole) <= _LONGEST_LIST else one
        item = _widened(one, lambda other: other.items[-1:] == piece.items[-1:]) if piece.lists else one
        if words_in(item) <= _SHORT_LIST:
            one = item
    if piece.kind == "row":
        return one
    if one.first and is_dangling(piece.text) and one.pieces[one.first - 1].block == piece.block:
        one = one._replace(first=one.first - 1)
    following = one.pieces[one.stop] if one.stop < len(one.pieces) else None
    if following is None:
        return one
    if one.own[-1].leads_on or (wants_list and following.lists and not piece.lists):
        return _through(one, _group(one._replace(first=one.stop, stop=one.stop + 1), len(piece.lists)))
    if piece.text.endswith(("?", "？")) or (words_in(one) < _SHORT_SENTENCE and following.block == piece.block):
        return one._replace(stop=one.stop + 1)
    return one


def procedure(one: Window) -> Window:
    """The steps that a piece is one of, or introduces."""
    section = one._replace(first=0, stop=len(one.pieces))
    if words_in(section) <= _SHORT_SECTION:
        return section
    steps = _with_lead_in(_group(one))
    while steps.stop < len(one.pieces):
        following = one.pieces[steps.stop]
        goes_on = steps.own[-1].leads_on or following.kind == "code" or following.lists
        if words_in(steps) >= (_LONGEST_LIST if goes_on else _PART_OF_A_SECTION):
            break
        steps = _through(steps, _group(one._replace(first=steps.stop, stop=steps.stop + 1)))
    return steps


def span(excerpt: Window) -> tuple[int, int]:
    """Of what is shown: with its first item's number, and the header of a table that other blocks go with."""
    (start, end), first, last = excerpt.span, excerpt.own[0], excerpt.own[-1]
    if first.block == last.block:
        return start, end
    before = excerpt.pieces[excerpt.first - 1] if excerpt.first else None
    if first.items and not (before and before.items[: len(first.items)] == first.items):
        start = first.items[-1][0]
    elif first.kind == "row":
        start = first.block[0]
    is_html_table = last.kind == "row" and excerpt.document.text[last.block[0]] == "<"
    return start, last.block[1] if is_html_table else end


def markdown(group: Sequence[Window]) -> str:
    """Of one excerpt, or of several that are rows of one table."""
    text, own = group[0].document.text, [piece for excerpt in group for piece in excerpt.own]
    start, end = span(group[0])
    if own[0].block == own[-1].block and own[0].kind == "row":
        return table(own[0].header, [piece.cells for piece in own])
    if own[0].block == own[-1].block and own[0].kind == "sentence":
        return cleaned(one_line(with_inline_links(text, start, end)))
    # Later lines still have the margin of the list or quote that it is in.
    line = text[text.rfind("\n", 0, start) + 1 : start]
    margin = len(line) if not re.search(r"[^\s>*+.)\d-]", line) else len(line) - len(line.lstrip(" >"))
    return cleaned(re.sub(rf"\n[ >]{{0,{margin}}}", "\n", with_inline_links(text, start, end)))


def _group(one: Window, depth: int = 0) -> Window:
    """The list at this depth, or else the paragraph, table or code, that a piece is in."""
    piece = one.own[0]
    if len(piece.lists) > depth:
        return _widened(one, lambda other: other.lists[: depth + 1] == piece.lists[: depth + 1])
    return _widened(one, lambda other: other.block == piece.block)


def _widened(one: Window, belongs: Callable[[Piece], bool]) -> Window:
    first, stop = one.first, one.stop
    while first and belongs(one.pieces[first - 1]):
        first -= 1
    while stop < len(one.pieces) and belongs(one.pieces[stop]):
        stop += 1
    return one._replace(first=first, stop=stop)


def _with_lead_in(one: Window) -> Window:
    is_introduced = one.first and one.lead_in == one.pieces[one.first - 1]
    return one._replace(first=one.first - 1) if is_introduced else one


def _through(one: Window, last: Window) -> Window:
    longer = one._replace(stop=last.stop)
    return longer if words_in(longer) <= _LONGEST_LIST else one._replace(stop=one.stop + 1)

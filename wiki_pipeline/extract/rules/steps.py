"""Ordered procedures. Numbering alone makes none: the items must be things to do, in an order."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.reading import Reading, Span, bare
from wiki_pipeline.extract.words import sentences
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement

_NUMERALS = "一二三四五六七八九十"
_NUMBER = rf"\d{{1,3}}|[{_NUMERALS}]{{1,3}}"
_NAMED = rf"(?:@{{procedures.markers}}\s*(?P<after>{_NUMBER})(?!\.?\d)|第\s*(?P<within>{_NUMBER})\s*步)"
_MARKER = (
    rf"[*_]{{0,2}}(?:{_NAMED}|[(（]?(?P<plain>\d{{1,2}})(?:[、)）]|\\?\.(?!\d)))"
    r"[*_]{0,2}[ \t:：.、，,–—-]*[*_]{0,2}[ \t]*"
)
_BEFORE_VERB = r"(?:(?:@{procedures.sequence}|@{procedures.softeners}|\((?i:optional)\))[\s,，:]*)*"
# "In the console, click Save", and in Chinese with no comma: "在控制台点击保存".
_INSTRUCTION = (
    rf"{_BEFORE_VERB}(?:@{{procedures.circumstances}}(?:[^,，。]{{1,120}}[,，]\s*|(?<![A-Za-z])[^，。；会]{{1,40}}?)"
    rf"{_BEFORE_VERB})?@{{procedures.verbs}}(?!\s+(?:is|are|of|has|will|can)\b|[的时后])"
)
# "Port. The value of ..." describes a thing, and tells nobody to do anything.
_FIELD = re.compile(r"[A-Za-z]+\.\s+\S|[^：，。]{1,5}：\S")
_COMMAND = re.compile(r"`(?:\$ |\./)?[a-z][\w.-]* [\w/.-][^`]*`\.?")


class _Item(NamedTuple):
    number: int
    start: int
    end: int
    #: Its first paragraph, after the number.
    opening: Span
    #: The position, in its run of blocks, of the block that it starts in.
    block: int
    is_named: bool = False  # "Step 1", not just "1."


def find(reading: Reading) -> Iterator[Statement]:
    yield from _heading(reading)
    for run in (
        reading.body,
        *(block.children for block in reading.body if block.kind in ("admonition", "quote")),
    ):
        for items, stop in _sequences(reading, run):
            spans = _extents(reading, run, items, stop)
            if _is_procedure(reading, items, spans, reading.lead_in(run, items[0].block), run is not reading.body):
                for item, span in zip(items, spans, strict=True):
                    action = next(iter(sentences(reading.text, *item.opening)), item.opening)
                    if item is items[-1] and reading.lexicon.occurs("procedures.instead", reading.text[slice(*action)]):
                        continue
                    yield _step(reading, reading.text[slice(*action)], item.number, span, _procedure(reading, -1))
    for table, _ in reading.introduced("table"):
        yield from _table(reading, table)


def _procedure(reading: Reading, depth: int) -> str:
    path = reading.section.heading_path
    return path[depth] if len(path) >= -depth else reading.section.title or ""


def _heading(reading: Reading) -> Iterator[Statement]:
    found = reading.lexicon.regex(_MARKER).match(reading.title)
    if not found or not reading.heading:
        return
    action = reading.title[found.end() :]
    if found["plain"] and not _is_numbered_task(reading, action):
        return
    if not action and reading.paragraphs and reading.paragraphs[0][1]:
        action = reading.text[slice(*reading.paragraphs[0][1][0])]
    span = reading.heading.start, (reading.body or [reading.heading])[-1].end
    yield _step(reading, action, _number(found), span, _procedure(reading, -2))


def _is_numbered_task(reading: Reading, action: str) -> bool:
    """Chapters and questions are numbered too."""
    lexicon, parent = reading.lexicon, _procedure(reading, -2)
    if action.endswith(("?", "？")) or lexicon.occurs("procedures.alternatives", parent):
        return False
    if lexicon.occurs("procedures.announcements", parent):
        return True
    return _is_instruction(action, lexicon) and not lexicon.lists("subjects.aspects", action) and len(action) > 4


def _number(marker: re.Match[str]) -> int:
    written = marker["after"] or marker["within"] or marker["plain"]
    if written.isdecimal():
        return int(written)
    tens, ten, ones = written.rpartition("十")
    return (10 * (_NUMERALS.find(tens) + 1) if ten else 0) + (_NUMERALS.find(ones) + 1 if ones else 0)


def _items(reading: Reading, block: Block, position: int) -> Iterator[_Item]:
    """The numbered items of a list, or the numbered lines of a paragraph."""
    if block.kind == "list" and block.ordered:
        first = block.children[0].number or 0
        for offset, item in enumerate(block.children):
            lead = item.children[0] if item.children else item
            yield _Item(first + offset, item.start, item.end, (lead.start, lead.end), position)
    elif block.kind == "paragraph":
        source = reading.source(block)
        marks = list(reading.lexicon.regex(f"(?m)^{_MARKER}").finditer(source))
        for mark, following in pairwise([*marks, None]):
            if mark:
                end = block.start + len(source[: following.start() if following else None].rstrip())
                opening = min(block.start + mark.end(), end), end
                yield _Item(_number(mark), block.start + mark.start(), end, opening, position, not mark["plain"])


def _sequences(reading: Reading, run: list[Block]) -> Iterator[tuple[list[_Item], int]]:
    """Items that count on from each other, and the position of the block that introduces the next such run.

    Authors often leave a step's code unindented, which ends the list in Markdown but not for a reader.
    """
    items: list[_Item] = []
    for position, block in enumerate(run):
        for item in _items(reading, block, position):
            last = items[-1] if items else None
            is_lazy = (
                last and item.number == 1 and len(block.children) == 1 and _only_code(run[last.block + 1 : position])
            )
            if last and is_lazy:
                item = item._replace(number=last.number + 1)
            elif last and item.number != last.number + 1:
                yield items, position - (run[position - 1].kind == "paragraph")
                items = []
            items.append(item)
    if items:
        yield items, len(run)


def _only_code(blocks: list[Block]) -> bool:
    return bool(blocks) and all(block.kind in ("code", "image") for block in blocks)


def _extents(reading: Reading, run: list[Block], items: list[_Item], stop: int) -> list[Span]:
    """Each item with the blocks under it."""
    ends = [
        run[following.block - 1].end if following.block > item.block else item.end
        for item, following in pairwise(items)
    ]
    last = items[-1]
    after = run[last.block + 1 : stop]
    is_spread = any(following.block > item.block + 1 for item, following in pairwise(items))
    end = last.end
    for block in after:
        if not (is_spread or _only_code([block]) or reading.text[end - 1] in ":："):
            break
        end = block.end
    return [(item.start, stop) for item, stop in zip(items, [*ends, end], strict=True)]


def _is_procedure(reading: Reading, items: list[_Item], spans: list[Span], lead_in: str, in_box: bool) -> bool:
    lexicon, heading = reading.lexicon, reading.title
    if all(item.is_named for item in items):
        return True
    openings = [markup.inline(reading.text[slice(*item.opening)][:400]) for item in items]
    are_cases = all(lexicon.opens("procedures.preconditions", opening) for opening in openings)
    if len(items) < 2 or are_cases or any(lexicon.opens("procedures.otherwise", words) for words in openings):
        return False
    fields = sum(bool(_FIELD.match(opening)) and not _is_instruction(opening, lexicon) for opening in openings)
    if _is_account(reading, lead_in) or 2 * fields > len(items):
        return False
    if lexicon.occurs("procedures.announcements", lead_in):
        return True
    is_ordered = any(lexicon.opens("procedures.sequence", opening) for opening in openings)
    if lexicon.regex(r"@{procedures.alternatives}[^,，]{0,60}$").search(lead_in) and not is_ordered:
        return False
    if lexicon.occurs("procedures.announcements", heading) and not in_box:
        return True
    is_unordered = (
        in_box
        or lexicon.occurs("procedures.possibilities", lead_in)
        or (lexicon.closes("procedures.alternatives", heading) and not _is_instruction(heading, lexicon))
    )
    if is_unordered and not is_ordered and not any("```" in reading.text[start:end] for start, end in spans):
        return False
    instructions = sum(
        _is_instruction(opening, lexicon) or bool(_COMMAND.fullmatch(reading.text, *item.opening))
        for item, opening in zip(items, openings, strict=True)
    )
    if instructions == 1 and len(items) > 2:
        return False
    is_hinted = is_ordered or lexicon.occurs("procedures.hints", f"{heading} {lead_in}")
    return instructions / len(items) >= (0.3 if is_hinted else 0.5)


def _is_account(reading: Reading, lead_in: str) -> bool:
    """Whether a list tells what a system does or what happened, though its items may read as orders."""
    lexicon = reading.lexicon
    if _is_instruction(lead_in, lexicon):
        return False
    return lexicon.occurs("procedures.accounts", lead_in[-80:]) or (
        lexicon.closes("procedures.accounts", reading.title.rstrip("?？"))
        and not _is_instruction(reading.title, lexicon)
        and not lexicon.occurs("procedures.announcements", lead_in)
    )


def _is_instruction(words: str, lexicon: Lexicon) -> bool:
    """Whether the words, or those after a label such as "Database:", start with an order."""
    instruction = lexicon.regex(_INSTRUCTION)
    label = re.match(r"[^:：.。]{1,30}[:：]\s*", words)
    return bool(instruction.match(words) or (label and instruction.match(words, label.end())))


def _step(reading: Reading, action: str, number: int, span: Span, procedure: str) -> Statement:
    lexicon = reading.lexicon
    action = bare(action.rstrip(":： "))
    if action.count("**") == 1:  # the bold that began before the number
        action = action.partition("**")[0] or action.strip("*")
    qualifiers = {"procedure": procedure, "number": str(number)}
    if condition := lexicon.regex(r"(@{procedures.preconditions}[^,，]{1,160})[,，]").match(action):
        qualifiers["precondition"] = condition[1]
    failure = lexicon.regex(
        r"@{procedures.failure_labels}|@{procedures.preconditions}[^,，]{0,80}?@{procedures.failures}"
    )
    for start, end in reading.sentences_between(*span):
        sentence = reading.text[start:end]
        if action not in sentence and failure.match(sentence.lstrip("*_")):
            qualifiers.setdefault("on_failure", sentence)
        elif lexicon.opens("procedures.outputs", sentence.lstrip("*_")) and sentence[-1] not in ":：":
            qualifiers.setdefault("output", sentence)
    return reading.claim(Kind.STEP, action, span, qualifiers, covers=True)


def _table(reading: Reading, table: Block) -> Iterator[Statement]:
    columns = {
        field: at
        for field in reading.lexicon.entry("procedures.columns")
        for at, cell in reversed(list(enumerate(table.header)))
        if reading.lexicon.lists(f"procedures.columns.{field}", cell.text)
    }
    if "number" in columns and "action" in columns:
        for number, row in enumerate(table.rows, 1):
            fields = {field: reading.source(row[at]) for field, at in columns.items()}
            action = fields.pop("action")
            fields |= {"number": str(number), "procedure": _procedure(reading, -1)}
            yield reading.claim(Kind.STEP, action, reading.row_span(row), fields)

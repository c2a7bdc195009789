"""A question as a query on one table of a document, if that table accounts for every word of it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from wiki_pipeline.extract.words import any_of
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.table_cells import Table, number
from wiki_pipeline.query.ask.wording import FILLER, Wording, terms_of

_FIGURES = ("sum", "avg", "max", "min")
_COMPARISONS = {"more": ">", "less": "<", "at_least": ">=", "at_most": "<="}
_LONGEST_VALUE = 12
_AMOUNT = re.compile(r"\s*[$€£¥]?(-?\d(?:[\d,.]*\d)?)")


class Condition(NamedTuple):
    column: int
    #: `=` and `<>` are about any of the values.
    operator: str
    values: tuple[str | Decimal, ...]


class Query(NamedTuple):
    #: count, distinct, list, or one of DuckDB's `_FIGURES`.
    operation: str
    column: int | None
    conditions: list[Condition]
    group: int | None


class _Phrase(NamedTuple):
    start: int
    end: int
    meaning: Any


def may_be_one(question: Question) -> bool:
    meanings = question.meanings()
    return meanings.isdisjoint(("how", "why")) and (
        "list" in meanings or any(cue.meaning in ("count", *_FIGURES) for cue in _cues(question))
    )


def read(question: Question, table: Table) -> Query | None:
    cues = _cues(question)
    bounds = [
        _Phrase(cue.start, amount.end(), (_COMPARISONS[cue.meaning], value))
        for cue in cues
        if cue.meaning in _COMPARISONS
        and (amount := _AMOUNT.match(question.text, cue.end))
        and (value := number(amount[1])) is not None
    ]
    columns = _phrases(question, table.columns_by_name, bounds)
    cues = [cue for cue in cues if not _overlaps(cue, columns) or cue.meaning in _FIGURES]
    values = _phrases(question, table.cells_by_words, [*cues, *bounds, *columns])
    rest = [token for token in question.content() if not _overlaps(token, [*cues, *bounds, *columns, *values])]
    about = terms_of(" ".join([table.about, *table.names]))
    if not all(token.occurs_in(about) for token in rest):
        return None

    asked = {cue.meaning for cue in cues}
    amounts = [phrase for phrase in columns if phrase.meaning in table.amounts]
    conditions = _equalities(values, columns, [cue.start for cue in cues if cue.meaning == "not"])
    for bound in bounds:
        column = _nearest(bound, amounts, table)
        if column is None:
            return None
        conditions.append(Condition(column, bound.meaning[0], (bound.meaning[1],)))
    if (not bounds and not asked.isdisjoint(_COMPARISONS)) or ("not" in asked and not values):
        return None
    grouped = [p for p in columns for cue in cues if cue.meaning == "group" and 0 <= p.start - cue.end <= 1]
    group = grouped[0].meaning if grouped else None
    subjects = [phrase for phrase in columns if phrase not in grouped]
    for cue in cues:
        if cue.meaning in _FIGURES and not ("count" in asked and cue.meaning == "sum" and not amounts):
            column = _nearest(cue, amounts, table) if amounts or cue.meaning == "sum" else None
            return None if column is None else Query(cue.meaning, column, conditions, group)
    return _of_rows(question, table, cues, subjects, Query("list", None, conditions, group))


def _of_rows(
    question: Question, table: Table, cues: Sequence[_Phrase], columns: Sequence[_Phrase], query: Query
) -> Query | None:
    """What is counted or listed must be the rows or a column: "how many days" does not count a table of leave."""
    counting = next((cue for cue in cues if cue.meaning == "count"), None)
    noun = next((token for token in question.content() if token.start >= (counting.end if counting else 0)), None)
    named = next((phrase.meaning for phrase in columns if noun and _overlaps(noun, [phrase])), None)
    is_rows = any(cue.meaning == "rows" for cue in cues) or any(
        token.occurs_in(table.nouns) and (token.han or token.folded.endswith("s")) for token in question.content()
    )
    if counting and named in table.amounts:
        return query._replace(operation="sum", column=named)
    if counting and named:
        return query._replace(operation="distinct", column=named)
    if counting:
        return query._replace(operation="count") if is_rows or named == 0 else None
    return query if query.conditions and "list" in question.meanings() and (is_rows or named is not None) else None


def _equalities(values: Sequence[_Phrase], columns: Sequence[_Phrase], denials: Sequence[int]) -> list[Condition]:
    """Values of one column are alternatives. One that several columns hold is of the column that is named."""
    named = {phrase.meaning for phrase in columns}
    found: dict[tuple[int, str], list[str]] = defaultdict(list)
    for value in values:
        column = max(value.meaning, key=lambda column: (column in named and column > 0, len(value.meaning[column])))
        is_denied = any(start < value.start for start in denials)
        found[column, "<>" if is_denied else "="] += dict.fromkeys(value.meaning[column])
    return [Condition(*place, tuple(cells)) for place, cells in found.items()]


def _nearest(cue: _Phrase, amounts: Sequence[_Phrase], table: Table) -> int | None:
    """The column of numbers that is named nearest to the cue, or else the table's only one."""
    if amounts:
        return min(amounts, key=lambda phrase: max(phrase.start - cue.end, cue.start - phrase.end)).meaning
    return next(iter(table.amounts)) if len(table.amounts) == 1 else None


def _phrases(question: Question, known: dict[tuple[str, ...], Any], taken: Sequence[_Phrase]) -> list[_Phrase]:
    """The longest known run of words at each token."""
    found: list[_Phrase] = []
    for first, token in enumerate(question.tokens):
        for last in reversed(question.tokens[first : first + _LONGEST_VALUE]):
            said = question.text[token.start : last.end]
            phrase = _Phrase(token.start, last.end, known.get(tuple(words(said))))
            is_grammar = last is token and question.means(first, FILLER) and not (len(said) > 1 and said.isupper())
            if phrase.meaning is not None and not is_grammar and not _overlaps(phrase, [*taken, *found]):
                found.append(phrase)
                break
    return found


def _overlaps(one: Any, others: Sequence[_Phrase]) -> bool:
    return any(one.start < other.end and other.start < one.end for other in others)


def _cues(question: Question) -> list[_Phrase]:
    pattern, meanings = _pattern(question.wording)
    said = ((found, " ".join(found[0].lower().replace("’", "'").split())) for found in pattern.finditer(question.text))
    return [_Phrase(*found.span(), meanings.get(phrase)) for found, phrase in said]


@lru_cache(maxsize=8)
def _pattern(wording: Wording) -> tuple[re.Pattern[str], dict[str, str]]:
    meanings = {phrase.lower(): name for name, phrases in wording.words["tables"].items() for phrase in phrases}
    return re.compile(any_of(meanings)), meanings

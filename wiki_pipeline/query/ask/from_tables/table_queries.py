"""A question as a query on one table of a document, if that table accounts for every word of it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from wiki_pipeline.extract.words import any_of
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.ask.from_tables.table_cells import Table, number
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import FILLER, Token, Wording, terms_of

_FIGURES = ("sum", "avg", "max", "min")
_COMPARISONS = {"more": ">", "less": "<", "at_least": ">=", "at_most": "<="}
_LONGEST_VALUE = 12
_OPPOSITES = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "<>"}
_AMOUNT = re.compile(r"\s*[$€£¥]?(-?\d(?:[,.]?\d)*+)(?![A-Za-z万千亿])")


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
    #: Whether the group with the least comes first.
    ascending: bool = False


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

    conditions = _conditions(table, cues, bounds, columns, values)
    query = conditions is not None and _operation(question, table, cues, columns, conditions)
    if not query:
        return None
    # A column that is named and plays no part would be a condition that was passed over.
    used = {0, query.column, query.group, *(condition.column for condition in query.conditions)}
    is_ranking = query.operation in ("max", "min", "list")
    is_used = (
        one.meaning in used or (is_ranking and one is columns[0]) or _is_rows(table, question, one) for one in columns
    )
    return query if all(is_used) else None


def _conditions(
    table: Table, cues: list[_Phrase], bounds: list[_Phrase], columns: list[_Phrase], values: list[_Phrase]
) -> list[Condition] | None:
    """Values of one column are alternatives. A "not" turns the condition after it, with its alternatives."""
    if len(bounds) < sum(cue.meaning in _COMPARISONS for cue in cues):
        return None
    named = {phrase.meaning for phrase in columns}
    found: list[tuple[int, Condition]] = []
    for value in values:
        column = max(value.meaning, key=lambda column: (column in named and column > 0, len(value.meaning[column])))
        found.append((value.start, Condition(column, "=", tuple(dict.fromkeys(value.meaning[column])))))
    for phrase in columns:
        if (yeses := table.yeses(phrase.meaning)) and all(one.column != phrase.meaning for _, one in found):
            found.append((phrase.start, Condition(phrase.meaning, "=", tuple(yeses))))
    for bound in bounds:
        if (measured := _nearest(bound, columns, table)) is None:
            return None
        found.append((bound.start, Condition(measured, bound.meaning[0], (bound.meaning[1],))))
    denials = [cue.start for cue in cues if cue.meaning == "not"]
    conditions: list[Condition] = []
    for start, one in sorted(found):
        is_denied = bool(denials) and denials[0] < start
        del denials[:is_denied]
        if not is_denied and one.operator == "=" and conditions and conditions[-1].column == one.column:
            conditions[-1] = conditions[-1]._replace(values=conditions[-1].values + one.values)
        else:
            conditions.append(one._replace(operator=_OPPOSITES[one.operator]) if is_denied else one)
    return None if denials else conditions


def _operation(
    question: Question, table: Table, cues: list[_Phrase], columns: list[_Phrase], conditions: list[Condition]
) -> Query | None:
    asked = {cue.meaning: cue for cue in reversed(cues)}
    grouped = [p for p in columns for cue in cues if cue.meaning == "group" and 0 <= p.start - cue.end <= 1]
    group = grouped[0].meaning if grouped else None
    figures = [name for name in _FIGURES if name in asked and not (name == "sum" and "count" in asked)]
    if figures:
        column = _nearest(asked[figures[0]], columns, table)
        if figures[1:]:  # "Which customer has the lowest total?"
            group = next((phrase.meaning for phrase in columns if phrase.meaning not in table.amounts), None)
        is_clear = column is not None and (group is not None or not figures[1:]) and figures[0:2] != ["max", "min"]
        is_named = figures[0] == "sum" or any(phrase.meaning == column for phrase in columns)
        return Query(figures[0], column, conditions, group, "min" in asked) if is_clear and is_named else None

    # What is counted or listed must be the rows or a column: "how many days" does not count a table of leave.
    after = asked["count"].end if "count" in asked else 0
    noun = next((phrase for phrase in columns if phrase.start >= after and phrase not in grouped), None)
    words_after = [token for token in question.content() if token.start >= after and not _overlaps(token, cues)]
    named = noun.meaning if noun and any(_overlaps(token, [noun]) for token in words_after[:1]) else None
    is_rows = "rows" in asked or any(_is_rows(table, question, token) for token in question.content())
    if "count" not in asked:
        is_list = conditions and "list" in question.meanings() and (is_rows or named is not None)
        return Query("list", None, conditions, group) if is_list else None
    if named in table.amounts:
        return Query("sum", named, conditions, group)
    is_other_column = named and noun and not _is_rows(table, question, noun) and table.yeses(named) is None
    if is_other_column or (named is not None and "distinct" in asked):
        return Query("distinct", named, conditions, group)
    return Query("count", None, conditions, group) if is_rows or named == 0 else None


def _is_rows(table: Table, question: Question, said: Token | _Phrase) -> bool:
    """Whether these words are a plural for what the table's rows are."""
    text = question.text[said.start : said.end]
    is_held = said.occurs_in(table.nouns) if isinstance(said, Token) else not table.nouns.isdisjoint(words(text))
    return is_held and (text.lower().endswith("s") or not text.isascii())


def _nearest(cue: _Phrase, columns: Sequence[_Phrase], table: Table) -> int | None:
    """The column of quantities that is named nearest to the cue, or else the table's only one."""
    if amounts := [phrase for phrase in columns if phrase.meaning in table.amounts]:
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

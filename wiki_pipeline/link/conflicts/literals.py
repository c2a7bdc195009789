"""Whether two values that are written differently are the same value."""

import html
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from msgspec import Struct

from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.vocabulary import Vocabulary

T = TypeVar("T")
BUILT_IN = Vocabulary()
# Keeps the work linear when every document gives another value.
_MOST_COMPARED = 32
_MARKUP = re.compile(r"<br\s*/?>|</?code>|\*\*|\\(?=\W|_)|[`\"'“”‘’]")
_REMARK = re.compile(r"(?<=\S)\s*\((.*)\)$")
_QUANTITY = re.compile(r"([-+]?\d+(?:\.\d+)?(?:e[-+]?\d{1,2})?)\s*([^\W\d]*)")
_DIGIT_GROUPS = re.compile(r"(?<=\d)[,_](?=\d{3}\b)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class _Literal(Struct, frozen=True):
    text: str
    number: Decimal | None = None
    #: The amount in the smallest unit of each measure that its unit may belong to.
    amounts: frozenset[tuple[str, Decimal]] = frozenset()
    is_prose: bool = False


def is_stated(value: str | None, vocabulary: Vocabulary = BUILT_IN) -> bool:
    """False for the ways of writing "no default"."""
    words, text = vocabulary.load("literals"), _plain(value or "")
    if text in words["unstated"]:
        return value is not None and value.strip("` ") in ('""', "''")
    return not any(re.search(pattern, text) for pattern in words["placeholders"])


def agree(left: str, right: str, vocabulary: Vocabulary = BUILT_IN) -> bool:
    """`"3"`, `3.0` and `3 seconds` agree, as do `60s` and `1m`, and a phrase and its translation."""
    if left == right:
        return True
    one, other = _read(left, vocabulary), _read(right, vocabulary)
    if one.number is not None and other.number is not None:
        return bool(one.amounts & other.amounts) if one.amounts and other.amounts else one.number == other.number
    if is_cjk(one.text) != is_cjk(other.text) and (one.is_prose or other.is_prose):
        numbers = [_NUMBER.findall(literal.text) for literal in (one, other)]
        return numbers[0] == numbers[1] or not all(numbers)
    return one.text == other.text


def by_value(stated: Iterable[tuple[str, T]], vocabulary: Vocabulary = BUILT_IN) -> dict[str, list[T]]:
    """The things whose values agree, under the first spelling of each. Those that state none are left out."""
    groups: dict[str, list[T]] = defaultdict(list)
    first_spelling: dict[str, str] = {}
    for value, thing in stated:
        if not is_stated(value, vocabulary):
            continue
        if value not in first_spelling:
            agreeing = (first for first in islice(groups, _MOST_COMPARED) if agree(value, first, vocabulary))
            first_spelling[value] = next(agreeing, value)
        groups[first_spelling[value]].append(thing)
    return dict(groups)


def _plain(value: str) -> str:
    return " ".join(_MARKUP.sub("", unicodedata.normalize("NFKC", html.unescape(value))).casefold().split())


@lru_cache(maxsize=4096)
def _read(value: str, vocabulary: Vocabulary) -> _Literal:
    words = vocabulary.load("literals")
    text = _plain(value).rstrip("。.") or _plain(value)
    text = _REMARK.sub("", text) if not text.endswith("()") else text
    if quantity := _QUANTITY.fullmatch(_DIGIT_GROUPS.sub("", text)):
        number, unit = Decimal(quantity[1]), quantity[2]
        amounts = frozenset(
            (measure, number * int(factor))
            for measure, factors in words["units"].items()
            for factor, spellings in factors.items()
            if unit in spellings
        )
        if amounts or not unit:
            return _Literal(text, number, amounts)
    text = text or "empty"
    if same := next((spellings[0] for spellings in words["same"] if text in spellings), None):
        return _Literal(same)
    items = re.sub(r"^[\[{](.+)[\]}]$", r"\1", text)
    return _Literal(re.sub(r"\s", "", items), is_prose=is_cjk(text))

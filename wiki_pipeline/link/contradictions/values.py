"""A value that a sentence gives, and whether two can both be true."""

from msgspec import Struct

#: A month is 30 or 31 days, and a gigabyte 1,000 or 1,024 megabytes.
_CONVERSION = 1.08
_WEEK_OVER_WORKING_WEEK = 7 / 5


class Value(Struct, gc=False):
    start: int
    end: int
    #: Only values of one sort are compared: a measure such as `time`, or `clock`, `email`, `person` and so on.
    sort: str
    #: Of an amount, the least and the most that it may be, in the measure's smallest unit.
    low: float = 0
    high: float = 0
    #: The size of the unit that it is written in.
    unit: float = 1
    #: Of any other value, its parts from the most general on. One that stops earlier agrees with it.
    parts: tuple[str, ...] = ()
    #: What a plain number counts or labels.
    noun: str = ""
    #: The "month" of "$5 a month".
    per: str = ""
    #: Where the words are that give its rate or, in a table, its unit.
    rate: tuple[int, int] = (0, 0)
    is_working_time: bool = False
    #: Whether it says how often, and not how long.
    recurs: bool = False

    @property
    def identity(self) -> str:
        """As a word of a clause. A number is the same whether it counts or names."""
        return f"{'' if self.sort in ('number', 'name') else self.sort}:{'/'.join(self.parts) or f'{self.low:g}'}"


def is_value(stem: str) -> bool:
    """Whether a clause's word is a value's `identity`."""
    return ":" in stem


def agree(one: Value, other: Value) -> bool:
    if one.parts or other.parts:
        return all(left == right for left, right in zip(one.parts, other.parts, strict=False))
    return one.low <= _most(other, one) and other.low <= _most(one, other)


def _most(value: Value, beside: Value) -> float:
    if value.is_working_time and not beside.is_working_time:
        return value.high * _WEEK_OVER_WORKING_WEEK
    return value.high * (1 if value.unit == beside.unit else _CONVERSION)

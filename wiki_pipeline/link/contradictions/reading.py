"""Every value in a sentence: addresses, dates, times of day, people and amounts."""

import re
from collections.abc import Callable, Iterator

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.contradictions.amounts import Amounts
from wiki_pipeline.link.contradictions.values import Value
from wiki_pipeline.text.scripts import ASCII_LOWER, HAN

_BLANK = "\0"
_ADDRESS = re.compile(
    r"(?<![\w.+/-])(?:(?P<email>[\w.+-]+@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<url>(?:https?://|www\.|(?=(?:[a-z\d-]+\.){2,}(?!md|json|ya?ml)[a-z]{2,}\b|[a-z\d-]+\.(?:com|org|gov|net|io)/))"
    r"[\w./:%?=&#~+@-]*[\w/])"
    r"|(?P<channel>#[a-z][\w-]*\w)|(?P<handle>@[a-zA-Z][\w.-]*\w)|(?P<host>\d{1,3}(?:\.\d{1,3}){3}(?:/\d+)?)"
    r"|(?P<phone>(?:\+\d{1,3}[ -]?|1[-.])?(?:\(\d{2,4}\) ?|\d{2,4}[-. ])?\d{3,4}[-. ]\d{4}(?![\d-])))",
    re.ASCII,
)
_STREET = r"\b\d{1,5} (?:[A-Z][a-z]* ){1,3}(?=[A-Z])@{contradictions.addresses.streets}"
_MERIDIEM = r"(?:[ap]m\b|[ap]\.m\b\.?)"
_CLOCK = re.compile(
    rf"(?<![\d:.])(?:(?P<part>[上下]午|[早晚]上|凌晨) ?)?(?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d)(?![\d:]))?"
    rf"(?P<mark> ?{_MERIDIEM}| ?点半?|(?= ?(?:-|–|to) ?\d\d?(?::\d\d)? ?{_MERIDIEM}))?"
    r"|\b(?P<named>noon|midday|midnight)\b"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?P<year>\d{4})\b)?"
_FULL_NAME = re.compile(
    r"(?<![\w-])(?=([A-Z][a-zà-ÿ]+) ((?:[A-Z]['’]|Ma?c)?[A-ZÀ-Þ][a-zà-ÿ]+(?:-[A-Z][a-z]+)?)\b(?! [A-Z]))"
)
_ACTS = re.compile(r" [a-z]{3,}s\b")
_CHINESE_DAYS = "一二三四五六日"
_FIGURE = re.compile(rf"[\d{HAN}]")
_SIGN_OF_ADDRESS = re.compile(r"[@#]|\.[a-z]|://")
_WORD = re.compile("[a-z]{3,}")
_BETWEEN = re.compile(r" ?(?:-|–|to|through|until|and|至|到|~) ?")


class ValueReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._amounts = lexicon, Amounts(lexicon)
        calendar, people = lexicon.entry("contradictions.calendar"), lexicon.entry("contradictions.people")
        self._months = [month[:3] for month in calendar["months"]]
        self._weekdays: list[str] = calendar["weekdays"]
        self._afternoon, self._given = calendar["afternoon"], frozenset(people["given"])
        days = (day + ending for day in self._weekdays for ending in ("", "s"))
        self._calendar_words = {word.lower() for word in (*calendar["months"], *days, "noon", "midday", "midnight")}
        month = rf"\b(?P<month>{'|'.join([*calendar['months'], *self._months])})\b(?:\.(?= \d))?"
        self._dates = [
            re.compile(pattern)
            for pattern in (
                r"(?<!\d)(?P<year>\d{4})-(?P<month>[01]\d)-(?P<day>[0-3]\d)",
                r"(?<!\d)(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]",
                rf"{month} {_DAY}{_YEAR}",
                rf"\b{_DAY} (?:of )?{month}{_YEAR}",
            )
        ]
        self._month = re.compile(rf"(?<=[a-z] )(?P<month>{'|'.join(calendar['months'])})\b{_YEAR}")
        self._day = re.compile(
            r"(?<=the )([0-3]?\d)(?:st|nd|rd|th)\b(?= of| day|[.,;]|$| each| every)|(?<=每月) ?(\d\d?) ?[日号]"
        )
        self._weekday = re.compile(rf"\b({'|'.join(self._weekdays)})s?\b|(?:每?周|星期)([{_CHINESE_DAYS}])(?!次)")
        self._chinese_name = lexicon.regex(
            rf"(?:@{{contradictions.people.before}} ?|^)([{re.escape(people['surnames'])}][{HAN}]{{1,2}}?)"
            r"(?=[。，；、（]|$|@{contradictions.people.after})"
        )

    def read(self, words: str, is_ordinary: Callable[[str], bool]) -> list[Value]:
        """In reading order. Each reader sees only what those before it have left. Ordinary words name no person."""
        values: list[Value] = []
        left, plain = words, set(_WORD.findall(words.lower()))
        has_figure = _FIGURE.search(words)
        # Most sentences have no value, and these tests are much cheaper than the readers.
        readers: list[tuple[object, Callable[[str], Iterator[Value]]]] = [
            (has_figure or _SIGN_OF_ADDRESS.search(words), self._addresses),
            (has_figure, self._streets),
            (has_figure, self._days),
            (has_figure or not plain.isdisjoint(self._calendar_words), self._times),
            (
                has_figure or not plain.isdisjoint(self._amounts.cues),
                lambda text: self._amounts.find(words, text.translate(ASCII_LOWER)),
            ),
        ]
        for reader in (reader for may_find, reader in readers if may_find):
            for value in list(reader(left)):
                if _BLANK not in left[value.start : value.end]:
                    values.append(value)
                    left = left[: value.start] + _BLANK * (value.end - value.start) + left[value.end :]
        values += self._people(left, is_ordinary, is_only_value=all(value.sort == "name" for value in values))
        return _with_spans(sorted(_with_rates(values), key=lambda value: value.start), words)

    def _addresses(self, text: str) -> Iterator[Value]:
        for found in _ADDRESS.finditer(text):
            sort, written = found.lastgroup or "", found[0].lower()
            if sort == "url":
                parts = tuple(filter(None, re.split("[/#?]", re.sub(r"^(?:https?://)?(?:www\.)?", "", written))))
            else:
                parts = (re.sub(r"\D", "", written)[-7:] if sort == "phone" else written,)
            yield Value(*found.span(), sort, parts=parts)

    def _streets(self, text: str) -> Iterator[Value]:
        for found in self._lexicon.regex(_STREET).finditer(text):
            yield Value(*found.span(), "street", parts=tuple(found[0].lower().split()[:-1]))

    def _days(self, text: str) -> Iterator[Value]:
        for found in (found for pattern in self._dates for found in pattern.finditer(text)):
            month = int(found["month"]) if found["month"].isdigit() else self._months.index(found["month"][:3]) + 1
            parts = (str(month), str(int(found["day"])), *filter(None, [found["year"]]))
            yield Value(*found.span(), "date", parts=parts)
        for found in self._day.finditer(text):
            yield Value(*found.span(), "day", parts=(found[1] or found[2],))

    def _times(self, text: str) -> Iterator[Value]:
        for found in self._month.finditer(text):
            yield Value(*found.span(), "date", parts=(str(self._months.index(found["month"][:3]) + 1),))
        for found in self._weekday.finditer(text):
            day = self._weekdays.index(found[1]) if found[1] else _CHINESE_DAYS.index(found[2])
            yield Value(*found.span(), "weekday", parts=(str(day),))
        for found in _CLOCK.finditer(text.translate(ASCII_LOWER)):
            if found["named"]:
                yield Value(*found.span(), "clock", parts=("0:00", str(found["named"] != "midnight")))
            elif found["mark"] is not None or ":" in found[0]:
                hour, mark = int(found["hour"]), found["part"] or (found["mark"] or "").strip()
                time = f"{hour % 12}:{found['minute'] or ('30' if found[0].endswith('半') else '00')}"
                # With no word on it, 3:00 may be in either half of the day.
                is_known = hour > 12 or found[0].startswith("0") or mark.strip("点半")
                half = [str(hour > 12 or mark in self._afternoon)] if is_known else []
                yield Value(*found.span(), "clock", parts=(time, *half))

    def _people(self, text: str, is_ordinary: Callable[[str], bool], *, is_only_value: bool) -> Iterator[Value]:
        """Beside another value, unknown words with capitals more likely name the thing that it is of."""
        end = 0
        for found in _FULL_NAME.finditer(text):
            first, last = found[1].lower(), found[2].lower()
            plain = is_ordinary(first) + is_ordinary(last)
            may_be_one = is_only_value and not plain and not self._lexicon.lists("owners.parties.bodies", last)
            has_role = may_be_one and (
                _ACTS.match(text, found.end(2)) or self._lexicon.occurs("contradictions.people.roles", text)
            )
            if found.start() >= end and (has_role or (first in self._given and plain < 2)):
                end = found.end(2)
                yield Value(found.start(), end, "person", parts=(first, last))
        for found in () if text.isascii() else self._chinese_name.finditer(text):
            if self._lexicon.regex("@{contradictions.people.after}|人").search(text):
                yield Value(*found.span(1), "person", parts=(found[1],))


def _with_rates(values: list[Value]) -> list[Value]:
    """Beside another value, how often is a part of that: "a daily allowance of $60" is "$60 a day"."""
    recurring = [value for value in values if value.recurs]
    others = [value for value in values if not value.recurs and value.sort != "name"]
    if len(recurring) == len(others) == 1 and not others[0].per:
        others[0].per, others[0].rate = str(round(recurring[0].low)), (recurring[0].start, recurring[0].end)
        return [value for value in values if not value.recurs]
    return values


def _with_spans(values: list[Value], words: str) -> list[Value]:
    """Two times or days that bound a span are one value, which is compared only with other spans."""
    joined: list[Value] = []
    for value in values:
        last = joined[-1] if joined else value
        is_span = value is not last and value.sort == last.sort and value.sort in ("clock", "weekday", "date")
        if is_span and _BETWEEN.fullmatch(words, last.end, value.start):
            size = 2 if value.sort == "date" else 1
            joined[-1] = Value(
                last.start, value.end, f"{value.sort} span", parts=last.parts[:size] + value.parts[:size]
            )
        else:
            joined.append(value)
    return joined

"""Numbers in a sentence, in digits or words, with their units, ranges and rates."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.link.contradictions.values import Value
from wiki_pipeline.text.scripts import HAN

_DIGITS = r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d{1,6})?|\d{1,12}(?:\.\d{1,6}){0,3}"
_PIECE = re.compile(rf"[\d,.]+|[a-z]+|[{HAN}]")
_WORD_BEFORE = re.compile(r"([A-Za-z][\w.]*) (?:is |v)?\Z")
_BEFORE_VERSION = r"@{contradictions.numbers.versions}(?: on)?(?: [A-Z][\w.]*){1,2} \Z"
_COUNTS = re.compile(rf" [a-z]| ?[{HAN}]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DAY = 86_400_000
_ROUGH, _NEAR = 1.25, 24


def _either(phrases: list[str]) -> str:
    """Unlike `any_of`, these may touch a digit or a hyphen: `5GB`, `twenty-five`."""
    longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
    patterns = (re.escape(one) + "(?![a-z])" * (one[-1].isascii() and one[-1].isalpha()) for one in longest_first)
    return "|".join(patterns) or "(?!)"


class Amounts:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        numbers = lexicon.entry("contradictions.numbers")
        self._words: dict[str, float] = numbers["words"]
        self._scales: dict[str, float] = numbers["scales"]
        self._ordinals: list[str] = numbers["ordinals"]
        self._every: dict[str, float] = lexicon.entry("contradictions.calendar.every")
        self._units = {
            spelling: (measure, float(size))
            for measure, sizes in lexicon.entry("contradictions.units").items()
            for size, spellings in sizes.items()
            for spelling in spellings
        }
        #: An amount with no digit has one of these words.
        self.cues = {*self._words, *self._every, *self._ordinals, *self._units}
        word, scale = _either(list(self._words)), _either(list(self._scales))
        unit, rate = _either(list(self._units)), _either(numbers["rates"])
        period = _either([name for name, (measure, _) in self._units.items() if measure == "time" and name[1:]])
        number = rf"(?:{_DIGITS}|{word}|十)(?:[- ]?(?:{scale})|(?<![\d])[- ]?(?:{word})){{0,4}}"
        sign = "[$€£¥￥]|(?:usd|eur|gbp) "
        self._pattern = re.compile(
            rf"(?<![a-z\d_#/.:@=\[-])(?:(?P<sign>{sign})?(?P<low>{number})(?: \(\d+\))?"
            rf"(?:%? ?(?:{_either(numbers['ranges'])}) ?(?:{sign})?(?P<high>{number}))?"
            rf"(?:\+?[- ]?(?P<unit>{unit})|(?![a-z\d_/:]|[-.]\d))"
            rf"|(?P<article>half an?|an?|every other|every|each) (?P<period>{period})"
            rf"|(?P<every>{_either(list(self._every))})(?![\d一二两三四五六七八九十日])"
            rf"|(?P<ordinal>\d+(?:st|nd|rd|th)|{_either(self._ordinals)})(?= {any_of(numbers['labels'])}))"
        )
        self._rate = re.compile(rf"(?: [a-z]+){{0,3}}? ?(?:per |/ ?|每|(?:{rate}) (?={unit}))(?P<per>[a-z]+|[{HAN}])")
        self._times = re.compile(rf"(?: times?| ?次)? (?:{rate}) (?P<period>{period})")
        self._later_unit = re.compile(
            rf"(?: (?!(?:{rate}|of|the|in|for|to|times) )[a-z]+){{1,2}} (?P<unit>days|weeks|hours)\b"
        )
        self._column_unit = re.compile(rf"\b(?P<unit>(?=[a-z]{{2}})(?:{unit}))\)?(?: per (?P<period>{period}))?: \Z")
        self._counter = re.compile(rf" ?({_either(numbers['counters'])})")

    def find(self, words: str, lowered: str) -> Iterator[Value]:
        """`lowered` is as long as `words`, with other values blanked out."""
        position = 0
        while found := self._pattern.search(lowered, position):
            position = found.end()
            if value := self._amount(found, words) if found["low"] else self._period(found):
                position = value.end
                if value.sort != "name" and (rate := self._rate.match(lowered, value.end)):
                    value.per, value.rate = self._per(rate["per"]), rate.span("per")
                    position = rate.end() if rate["per"] in self._units else position
                yield value

    def _per(self, word: str) -> str:
        """A unit goes by its size, so that "a night", "per day" and "daily" are one rate."""
        return str(round(self._units[word][1])) if word in self._units else word.removesuffix("s")

    def _period(self, found: re.Match[str]) -> Value | None:
        if ordinal := found["ordinal"]:
            number = self._ordinals.index(ordinal) + 1 if ordinal in self._ordinals else int(ordinal[:-2])
            return Value(
                *found.span(), "number", number, number, noun=found.string[found.end() :].split()[0].strip(".,")
            )
        if found["every"]:
            size = self._every[found["every"]] * _DAY
            return Value(*found.span(), "time", size, size, size, recurs=True)
        size = self._units[found["period"]][1]
        amount = size * (0.5 if found["article"].startswith("half") else 2 if "other" in found["article"] else 1)
        if (found["article"], found["period"]) == ("a", "second"):  # more often an ordinal
            return None
        return Value(*found.span(), "time", amount, amount, size, recurs=found["article"][0] == "e")

    def _amount(self, found: re.Match[str], words: str) -> Value | None:
        text, (start, end) = found.string, found.span()
        low, high = self._number(found["low"]), self._number(found["high"] or found["low"])
        unit = found["unit"] or (found["sign"] or "").strip()
        if _YEAR.fullmatch(found["low"]) and unit in ("", "年", "s") and not self._label(words, start)[1]:
            return Value(start, end, "name", parts=(found["low"],))
        if not unit and (times := self._times.match(text, end)) and low and not found["high"]:
            size = self._units[times["period"]][1]
            return Value(start, times.end(), "time", size / low, size / low, size / low, recurs=True)
        if not unit and (later := self._later_unit.match(text, end)):
            unit = later["unit"]
        if self._lexicon.regex(r"@{contradictions.numbers.rough} ?\Z").search(text, max(0, start - _NEAR), start):
            low, high = low / _ROUGH, high * _ROUGH
        low, high = sorted((low, high))
        if not unit and (column := self._column_unit.search(text, 0, start)):  # "Retention (days): 30"
            measure, size = self._units[column["unit"]]
            per = self._per(column["period"] or "")
            return Value(start, end, measure, low * size, high * size, size, per=per, rate=(column.start(), start - 2))
        if not unit:
            return self._plain(found, words, low, high)
        measure, size = self._units.get(unit, ("number", 1))
        if measure == "working_time":
            return Value(start, end, "time", low * size, high * size, size, is_working_time=True)
        return Value(
            start, end, measure, low * size, high * size, size, recurs=text.endswith(("every ", "每", "每 "), 0, start)
        )

    def _plain(self, found: re.Match[str], words: str, low: float, high: float) -> Value | None:
        """A count, a number with a label, a version, or part of a name."""
        (start, end), written = found.span(), found["low"]
        before, is_label = self._label(words, start)
        if not written[0].isdigit():
            counts = written.isascii() or self._counter.match(found.string, end)
            if not counts or written in ("once", "一", "半") or found.string.startswith((" of ", " or "), end):
                return None
        elif not is_label and before[:1].isupper() and words[:start].endswith(f"{before} ") and start > len(before) + 1:
            is_version = low < 100 and self._lexicon.regex(_BEFORE_VERSION).search(words, 0, start)
            return Value(start, end, "version" if is_version else "name", parts=tuple(written.split(".")))
        elif before.lower() == "version" or written.count(".") > 1:
            return Value(start, end, "version", parts=tuple(written.split(".")))
        is_bare = not (is_label or _COUNTS.match(found.string, end))
        if is_bare and not self._lexicon.regex(r"@{contradictions.numbers.copulas} ?`?\Z|[:：] ?`?\Z").search(
            words, 0, start
        ):
            return Value(start, end, "name", parts=(written,))
        return Value(start, end, "number", low, high, noun=before.lower() if is_label else "")

    def _label(self, words: str, start: int) -> tuple[str, bool]:
        found = _WORD_BEFORE.search(words, max(0, start - _NEAR), start)
        word = found[1] if found else ""
        return word, word.lower() in self._lexicon.entry("contradictions.numbers.labels")

    def _number(self, written: str) -> float:
        total, group, last = 0.0, 0.0, 0.0
        for piece in _PIECE.findall(written):
            if (scale := self._scales.get(piece)) is None and piece in self._words:
                last += self._words[piece]
            elif scale is None:
                last += float(".".join(piece.replace(",", "").split(".")[:2]))
            elif scale >= 1000:
                total, group, last = total + ((group + last) or 1) * scale, 0, 0
            else:
                group, last = group + (last or 1) * scale, 0
        return total + group + last

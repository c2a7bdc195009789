"""Finding a model's words in a text, whatever their case, white space and markup."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_MARKS = r"\s`*_~\[\]\\\"'“”‘’\u200b"
_TOKEN = re.compile(rf"[A-Za-z0-9]+|[^{_MARKS}]")
_BETWEEN = rf"(?:\]\((?:[^()\s]|\([^()\s]*\))*\)|</?\w+>|\n[ \t>]+|[{_MARKS}])*?"
# Where this matches, a word, a number or an identifier goes on.
_WITHIN = re.compile(
    r"(?<=[A-Za-z0-9])[-_.]?[A-Za-z0-9]|(?<=[A-Za-z0-9][-_.])[A-Za-z0-9]|(?<=\d),\d{3}|(?<=\d,)\d{3}|(?<=[\s`]-)\d"
)
_UNIT = re.compile(r"(?<=\d)[a-zA-Z]{1,3}\b")


class Folded:
    def __init__(self, source: str) -> None:
        self.source = source

    def find(self, words: str) -> Iterator[Span]:
        """Each place where the source has these words, whole: "3" is not in "30", nor "auth" in "auth-db"."""
        text, tokens = self.source, _TOKEN.findall(words)
        # Words such as `*` or `[]` count only as code.
        pattern = _BETWEEN.join(map(re.escape, tokens)) or f"(?<=`){re.escape(words)}(?=`)"
        for found in re.finditer(pattern, text, re.I) if words.strip() else ():
            start, end = found.span()
            if not _WITHIN.match(text, start) and (not _WITHIN.match(text, end) or _UNIT.match(text, end)):
                yield start, end

    def first(self, words: str) -> Span | None:
        return next(self.find(words), None) or next(self.find(words.rstrip(".。")), None)

    def own_words(self, words: str) -> str | None:
        """The words as the source writes them, with no code span left half open."""
        if not (span := self.first(words)):
            return None
        text, (start, end) = self.source, span
        if "`" in text[start:end]:
            start -= text.endswith("`", 0, start) and text.count("`", 0, start) % 2
            end += text.startswith("`", end) and text.count("`", 0, end) % 2
        return text[start:end]

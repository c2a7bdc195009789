"""Finding a model's words in the source, whatever it did to the white space and the markup."""

import html
import re
from collections.abc import Iterator

Span = tuple[int, int]

LINK_TARGET = r"\]\((?:[^()\s]|\([^()\s]*\))*(?:\s+\"[^\"]*\")?\)"
_TOKEN = re.compile(
    rf"(?P<markup>{LINK_TARGET}|\]\[[^\]\n]*\]|</?(?:br|b|i|u|em|strong|code|kbd|span|a|sup|sub)\b[^<>]*>"
    r"|\n[ \t>]+|[\s`*_~\[\]\\\"'“”‘’\u200b])|&#?\w+;|.",
    re.S,
)
_LOOKALIKES = str.maketrans("–—‑，：；（）。", "---,:;().")
# Where one of these matches, a word, a number or an identifier goes on.
_WITHIN_A_WORD = re.compile(r"(?<=[A-Za-z0-9])(?:[-_.]?[A-Za-z0-9])|(?<=[A-Za-z0-9][-_.])[A-Za-z0-9]")
_WITHIN_A_NUMBER = re.compile(r"(?<=\d),\d{3}|(?<=\d,)\d{3}|(?<=[\s`]-)\d")
_UNIT = re.compile(r"(?<=\d)[a-zA-Z]{1,3}\b")


class Folded:
    """A text without markup, case or spaces, which remembers where each character came from."""

    def __init__(self, source: str) -> None:
        self.source = source
        characters: list[str] = []
        self._spans: list[Span] = []
        for token in _TOKEN.finditer(source):
            if not token["markup"]:
                folded = html.unescape(token[0]).casefold().translate(_LOOKALIKES).strip(" \xa0\"'")
                characters += folded
                self._spans += [token.span()] * len(folded)
        self.text = "".join(characters)

    def find(self, words: str) -> Iterator[Span]:
        """Each place where the source has these words, whole: "3" is not in "30", nor "auth" in "auth-db"."""
        wanted = Folded(words).text
        if not wanted:  # such as `*` or `[]`, which count only as code
            if words.strip() and (at := self.source.find(f"`{words}`")) >= 0:
                yield at + 1, at + 1 + len(words)
            return
        at = self.text.find(wanted)
        while at >= 0:
            start, end = self._spans[at][0], self._spans[at + len(wanted) - 1][1]
            if self._is_edge(start) and (self._is_edge(end) or _UNIT.match(self.source, end)):
                yield _with_its_markup(self.source, start, end)
            at = self.text.find(wanted, at + 1)

    def first(self, words: str) -> Span | None:
        return next(self.find(words), None) or next(self.find(words.rstrip(".。")), None)

    def own_words(self, words: str) -> str | None:
        """The words as the source writes them."""
        span = self.first(words)
        return self.source[span[0] : span[1]] if span else None

    def _is_edge(self, at: int) -> bool:
        return not (_WITHIN_A_WORD.match(self.source, at) or _WITHIN_A_NUMBER.match(self.source, at))


def _with_its_markup(source: str, start: int, end: int) -> Span:
    """The span, grown so that it does not leave a code span, emphasis or link half open."""
    for mark in ("`", "**"):
        if source.count(mark, start, end) % 2:
            if source.endswith(mark, 0, start) and source.count(mark, 0, start) % 2:
                start -= len(mark)
            elif source.startswith(mark, end):
                end += len(mark)
        elif mark in source[start:end] and source.endswith(mark, 0, start) and source.startswith(mark, end):
            start, end = start - len(mark), end + len(mark)
    inside = source[start:end]
    if "]" in inside.partition("[")[0] and source.endswith("[", 0, start):
        start -= 1
    if "[" in inside.rpartition("]")[2] and (rest := re.compile(rf"{LINK_TARGET}|\]").match(source, end)):
        end = rest.end()
    return start, end

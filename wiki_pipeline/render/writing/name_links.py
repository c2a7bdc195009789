"""Links the first mention of another page's name in running text."""

import re
import string

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.lookup import is_ordinary
from wiki_pipeline.markup.inlines import CODE_SPAN
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.writing.draft import Draft

# Unlike `str.lower`, this never changes a text's length.
_LOWER = str.maketrans(string.ascii_uppercase + "\n", string.ascii_lowercase + " ")
_CODE = re.compile(CODE_SPAN)
# A name that touches these is part of a longer word, a path, an address or markup.
_JOINED_BEFORE = re.compile(r"[\w!/.@#$&<\[\\-]", re.ASCII)
_PLURAL_AND_JOINED = re.compile(r"(s\b)?([\w/@(>\]-]|\.\w)?", re.ASCII)
_CAPITALISED_BEFORE = re.compile(r"[a-z,] [A-Z][a-z]+ $")
_IN_MID_SENTENCE = re.compile(r"[a-z,] [A-Z]$")
_CAPITALISED_AFTER = re.compile(r" [A-Z][a-z]")


class NameLinks:
    """`named` has what linking found a document to name."""

    def __init__(self, draft: Draft, named: dict[str, PageRef]) -> None:
        self._draft = draft
        self._related = {edge.page for edge in draft.edges}
        self.named = named
        titles_last = sorted(named, key=lambda name: name == named[name].title)
        spellings: dict[str, str | None] = {spelling: name for name in titles_last for spelling in _spellings(name)}
        # So that a shorter name inside the page's own is not taken for a mention.
        spellings |= dict.fromkeys(_spellings(draft.page.title))
        self._names = list(spellings.values())
        self._scanner = AhoCorasick(
            list(spellings), MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA
        )

    def link(self, text: str) -> str:
        """`text` is safe inline Markdown that holds no link."""
        found = self._scanner.find_matches_as_indexes(text.translate(_LOWER))
        code_spans = [span.span() for span in _CODE.finditer(text)] if found else []
        pieces, position = [], 0
        for number, start, end in found:
            name = self._names[number]
            if name is None or (page := self.named[name]).path in self._draft.links or start < position:
                continue
            if span := self._mention(text, start, end, name, code_spans):
                pieces += [text[position : span[0]], f"[{text[slice(*span)]}]({self._draft.href(page.path)})"]
                position = span[1]
        return "".join([*pieces, text[position:]])

    def _mention(
        self, text: str, start: int, end: int, name: str, code_spans: list[tuple[int, int]]
    ) -> tuple[int, int] | None:
        page = self.named[name]
        is_readable = page.language == self._draft.language
        is_sure = page in self._related and name == page.title and not (name.istitle() and text[start:end].islower())
        if not is_sure and not (is_readable and _is_unmistakable(text, start, end, name)):
            return None
        if is_ordinary(self._draft.tables, name) and not _IN_MID_SENTENCE.search(text, max(0, start - 3), start + 1):
            return None
        if code := next((span for span in code_spans if span[0] <= start < span[1]), None):
            if code != (start - 1, end + 1):
                return None
            start, end = code
        after = _PLURAL_AND_JOINED.match(text, end)
        assert after
        if after[2] or (start and _JOINED_BEFORE.match(text, start - 1)):
            return None
        return start, after.end()


def _spellings(title: str) -> list[str]:
    return [title.translate(_LOWER) or " ", *(names.variants(title) if title.isascii() else ())]


def _is_unmistakable(text: str, start: int, end: int, title: str) -> bool:
    """False where the same words may be meant in their ordinary sense: "request id", "Secret Manager"."""
    written = text[start:end]
    if names.is_cjk(title):
        return True
    if len(names.humps(title)) > 1:
        return (written != written.lower() and not title.islower()) or " " not in written
    in_longer_name = _CAPITALISED_AFTER.match(text, end) or _CAPITALISED_BEFORE.search(text, max(0, start - 30), start)
    return written == title and not title.islower() and not in_longer_name

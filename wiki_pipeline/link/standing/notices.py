"""What a document's folders, front matter, title and opening say of its own standing."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from wiki_pipeline import markup
from wiki_pipeline.link.inputs import EACH_DOCUMENT, Extracted
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.corpus import RETIRED, Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: Further down, "replaced" is about what the page describes.
_OPENING = 3000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])(?![^\[\]]*\])|(?<=[。！])|\n(?=\W*[A-Z][\w -]{0,20}\**:)")
#: Emphasis and emoji, but nothing of a link.
_DECORATION = re.compile(r"\*+|(?<![\w/(])_+|_+(?![\w.)])|^[^\w\[]+")
_LABEL = r"(?:\[![a-z]+\] ?|\w+ ?[:：] ?)?"


class Notice(NamedTuple):
    status: str
    #: The words or links that name what it replaces, and what replaces it.
    replaces: list[str]
    replaced_by: list[str]
    #: After "This replaces", where "this" may be the tool that it describes. Only its own editions are meant for sure.
    may_replace: list[str]


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of these, which does not end within a Latin word."""
    return f"(?:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True))) or '(?!)'})(?![a-z])"


@value(EACH_DOCUMENT)
def notice(tables: Tables, doc_id: str) -> Notice:
    return _Notices(tables.setting(Vocabulary)).of(tables.get(Extracted, doc_id).document)


@lru_cache(maxsize=8)
class _Notices:
    def __init__(self, vocabulary: Vocabulary) -> None:
        words = vocabulary.load("standing")
        self._words = said = words["notices"]
        self._folders = {name: status for status, names in words["folders"].items() for name in names}
        self._statuses = {word: status for status, listed in words["statuses"].items() for word in listed}
        retiring = [word for word, status in self._statuses.items() if status in RETIRED]
        self._cues = [*retiring, *said["replaces"], *said["supersedes"]]
        retired, label = f"({any_of(retiring)})", any_of(said["status"])
        itself = rf"{any_of(said['this'])} ?(?:[\w-]+ ){{0,2}}?{any_of(said['documents'])}(?: v?[\d.]+| \([^()]*\))? ?"
        outright = rf"(?= ?(?:$|[^\w ?]|\d)| {any_of(said['then'])})"
        self._retires = [
            re.compile(pattern, re.IGNORECASE)
            for pattern in (
                rf"{_LABEL}{itself}{any_of(said['being'])} ?{retired}{outright}",
                rf"{label} ?[:：]\W*{retired}{outright}",
                rf"{retired}(?:[.!]?$| by:? )",
            )
        ]
        self._in_title = re.compile(rf"^\W*{retired}(?:[\])】:：]| [-–—] )|[(\[（【]{retired}[)\]）】]$", re.IGNORECASE)
        self._labelled = re.compile(rf"{label} ?[:：]", re.IGNORECASE)
        self._undecided = re.compile(rf"{label} ?[:：]\W*{any_of(said['undecided'])}", re.IGNORECASE)
        # "This policy, of May, replaces" and "Version 2 takes effect in May and replaces" have that subject too.
        aside = r"(?:[^;]{0,80}?(?:, |\band ))?"
        named = rf"(?:{itself}|{any_of(said['editions'])} ?[\d.]+(?: \([^()]*\))? ?){aside}"
        subject = rf"(?:{named}|(?P<pronoun>{any_of([*said['this'], 'it'])}) )?"
        verb = rf"(?:{any_of(said['supersedes'])}|(?P<vague>{any_of(said['replaces'])}))"
        self._replaces = re.compile(rf"{_LABEL}{subject}{verb}:? ?(?P<what>.+)", re.IGNORECASE)
        self._replaced_by = re.compile(rf"{any_of(said['replaced_by'])}:? (.+)", re.IGNORECASE)

    def of(self, document: Document) -> Notice:
        fields = {re.sub(r"[_-]", " ", name.lower()): value for name, value in document.front_matter.items()}
        stated = [_as_text(fields[name]) for name in self._words["status"] if fields.get(name)]
        opening = list(self._opening(document))
        if sum(bool(self._labelled.match(sentence)) for sentence in opening) > 1:
            opening = []  # an index, which gives the status of each page that it lists
        sentences = [*(f"{self._words['status'][0]}: {value}" for value in stated), *opening]
        retiring = [found for one in sentences for pattern in self._retires if (found := pattern.match(one))]
        replaced_by = _listed(fields, self._words["replaced_by"])
        titled = self._in_title.search(document.title)
        own_words = [
            *(value.strip().lower() for value in stated),
            *(name for name, value in fields.items() if value is True),
            *(found[1].lower() for found in retiring),
            *([(titled[1] or titled[2]).lower()] if titled else []),
        ]
        statuses = [
            *map(self._statuses.get, own_words),
            *(self._folders.get(re.sub(r"^[\W\d_]+", "", name)) for name in document.path.lower().split("/")[:-1]),
            "deprecated" if replaced_by else None,
        ]
        # Whoever retires a page seldom takes "draft" or "published" out of it.
        status = next((one for one in statuses if one in RETIRED), "draft" if "draft" in statuses else "published")
        replaced_by += [named[1] for found in retiring if (named := self._replaced_by.search(found.string))]
        if status == "draft" or any(map(self._undecided.match, sentences)):
            return Notice(status, [], replaced_by, [])
        notice = Notice(
            status, _listed(fields, [*self._words["replaces"], *self._words["supersedes"]]), replaced_by, []
        )
        for found in filter(None, map(self._replaces.match, sentences)):
            (notice.may_replace if found["pronoun"] and found["vague"] else notice.replaces).append(found["what"])
        return notice

    def _opening(self, document: Document) -> Iterator[str]:
        """The sentences above the first section, and those of a section on its status."""
        text = document.text[:_OPENING]
        folded = text.lower()
        if document.kind != "prose" or not any(cue in folded for cue in self._cues):
            return  # as most documents do, which then need no parsing
        is_read, has_begun, label = True, False, ""
        blocks = list(markup.walk(markup.blocks(text)))
        # A list of single words gives the statuses that other things can have.
        items = (child for block in blocks if block.kind == "item" for child in block.children)
        legend = {item.start for item in items if len(_plain(item.text).split()) == 1}
        for block in blocks:
            if block.kind == "heading":
                heading = markup.inline(block.text).lower().strip(" :")
                label = f"{heading}: " if heading in self._words["status"] else ""
                is_read, has_begun = bool(label) or (block.level == 1 and not has_begun), True
            elif is_read and block.kind == "paragraph" and (label or block.start not in legend):
                for sentence in map(_plain, _SENTENCE_END.split(block.text)):
                    yield from dict.fromkeys([sentence, label + sentence])
                    label = ""
            elif is_read and block.kind == "table" and len(block.header) == 2:
                rows = [(_plain(name.text), _plain(value.text)) for name, value in (block.header, *block.rows)]
                yield from (f"{name.rstrip(':')}: {value}" for name, value in rows if value)


def _plain(markdown: str) -> str:
    return " ".join(_DECORATION.sub("", markdown.strip()).split())


def _as_text(value: object) -> str:
    """YAML reads an unquoted `[[wiki link]]` as lists."""
    return " ".join(map(_as_text, value)) if isinstance(value, list) else str(value)


def _listed(fields: dict[str, Any], names: Iterable[str]) -> list[str]:
    """The values of these fields, less the placeholders that a template leaves."""
    values = (fields[name] for name in names if fields.get(name))
    texts = (_as_text(one) for value in values for one in (value if isinstance(value, list) else [value]))
    return [text for text in texts if not re.fullmatch(r"\W*(?:n/?a|none|no|null|nothing|tbd)?\W*", text, re.I)]

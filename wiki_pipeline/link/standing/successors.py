"""Which document replaces which. Words that could mean several documents, or a part of one, mean none."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from wiki_pipeline import markup
from wiki_pipeline.link.graph.links import resolve
from wiki_pipeline.link.standing.notices import Notice, any_of
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

_LINK = r"\[[^\[\]]*\]\(([^()\s]+)[^()]*\)|(\[\[[^\[\]]+\]\])|`?([\w./-]+\.[a-z]{2,4})\b`?"
_YEAR = r"(?:19|20)\d\d"
_DATE = rf"{_YEAR}(?:[-/.]\d\d?){{0,2}}"
_OPENING = 600


def find_successors(tables: Tables, said: Mapping[str, Notice], words: dict[str, Any]) -> dict[str, str]:
    """The id of the document that replaces each replaced one."""
    finder = _Finder(tables, words)
    successors = {}
    for document in tables.rows(Document):
        notice = said[document.doc_id]
        for phrase in notice.replaces:
            for old in finder.named(document, phrase) or finder.earlier_editions(document, phrase):
                successors[old.doc_id] = document.doc_id
        for phrase in notice.may_replace:
            successors |= {old.doc_id: document.doc_id for old in finder.earlier_editions(document, phrase)}
        for phrase in notice.replaced_by:
            for new in finder.named(document, phrase)[:1]:
                successors[document.doc_id] = new.doc_id
    # Two that each claim to replace the other both stand.
    return {old: new for old, new in successors.items() if successors.get(new) != old}


class _Finder:
    def __init__(self, tables: Tables, words: dict[str, Any]) -> None:
        self._tables = tables
        article, edition = f"(?:{any_of(words['articles'])} ?)*", any_of(words["editions"])
        noun, earlier = f"(?:{'|'.join([*words['documents'], *words['editions']])})s?", any_of(words["earlier"])
        end = rf"(?= ?(?:$|[,;(，。]|\.(?!\d))| {any_of(words['then'])})"
        self._link = re.compile(rf"(?:,? ?(?:and )?){article}(?:{earlier} )?(?:{_LINK}){end}", re.I)
        self._name = re.compile(rf"{article}(?:{earlier} )?(.+?){end}", re.I)
        self._end, self._article = re.compile(end, re.I), re.compile(rf"^{article}(?:{earlier} )?", re.I)
        self._number = re.compile(rf"(?<![a-z]){edition}[ ._:-]*(\d+(?:\.\d+)*)", re.I)
        self._marks = re.compile(rf"{self._number.pattern}|{_DATE}|(?<![a-z]){earlier}", re.I)
        self._is_edition = re.compile(rf"{self._marks.pattern}|(?<![a-z]){edition}", re.I)
        self._general = re.compile(rf"{noun}|{any_of([*words['articles'], *words['this'], 'of'])}", re.I)

    def named(self, document: Document, phrase: str) -> list[Document]:
        """The documents that it opens with links to, or the one whose title or file name it is."""
        targets, at = [], 0
        while link := self._link.match(phrase, at):
            targets.append(link[1] or link[2] or link[3])
            at = link.end()
        if targets:
            linked = filter(None, (resolve(self._tables, document, target) for target in targets))
            return [other for other, anchor in linked if not anchor and other.doc_id != document.doc_id]
        for end in self._end.finditer(phrase):
            name = _words(self._article.sub("", phrase[: end.start()]))
            found = [
                one for one in self._by_name.get((document.source, document.language, name), ()) if one is not document
            ]
            # A lone word, as in "replaced by Jenkins", is a thing's name and not a document's.
            if len(found) == 1 and len(name) > 1 and _is_near(found[0], document):
                return found
        return []

    def earlier_editions(self, document: Document, phrase: str) -> list[Document]:
        """For "version 1", "the 2022 travel policy" or "all previous editions"."""
        phrase = markup.inline(phrase)
        name = self._name.match(phrase)
        if not name or not self._is_edition.search(phrase):
            return []
        title = self._unmarked(document.title)
        # "Version 1 of the client" is another thing's, but "the version of March 2022" is this one's.
        rest = self._unmarked(re.sub(rf"(?:\d\d? )?(?:\w+ )?(?:\d\d?, )?{_YEAR}\b", "", name[1]))
        if any(word not in "".join(title) and not self._general.fullmatch(word) for word in rest):
            return []
        kin = [other for other in self._by_folder[_folder(document)] if other is not document]
        same_file = [other for other in kin if self._file(other) == self._file(document)]
        same_title = [other for other in kin if self._unmarked(other.title) == title]
        found = same_file or same_title
        older = [other for other in found if self._is_later(document, other)]
        if len(found) == 1 and not self._is_later(found[0], document):
            return found
        # Namesakes in files of several names may be for different offices or products.
        return older if len({self._file(other) for other in older}) == 1 else []

    def _is_later(self, one: Document, other: Document) -> bool:
        pairs = zip(self._age(one), self._age(other), strict=True)
        return next((first > second for first, second in pairs if first and second and first != second), False)

    def _age(self, document: Document) -> tuple[Any, ...]:
        """What orders editions, surest first. A file's time says only when it was copied."""
        name = f"{document.title} {document.path}"
        number = self._number.search(f"{name} v{document.front_matter.get('version', '')} {document.text[:_OPENING]}")
        return (
            re.findall(_DATE, name),
            number and [int(part[:9]) for part in number[1].split(".")],
            document.dated_by == "content" and document.modified_at,
        )

    def _unmarked(self, name: str) -> tuple[str, ...]:
        return _words(self._marks.sub(" ", name))

    def _file(self, document: Document) -> tuple[str, ...]:
        return self._unmarked(_stem(document))

    @cached_property
    def _by_folder(self) -> dict[tuple[str, str, str], list[Document]]:
        found = defaultdict(list)
        for document in self._tables.rows(Document):
            found[_folder(document)].append(document)
        return found

    @cached_property
    def _by_name(self) -> dict[tuple[str, str, tuple[str, ...]], list[Document]]:
        found = defaultdict(list)
        for document in self._tables.rows(Document):
            names = {_words(document.title), _words(_stem(document))}
            if number := re.match(r"(?:([a-z]{2,4})[-_ ]?)?(\d{1,5})[-_ ]", _stem(document), re.I):
                names.add(((number[1] or "adr").lower(), number[2].lstrip("0")))  # as decision records cite others
            for name in names:
                found[document.source, document.language, name].append(document)
        return found


def _is_near(one: Document, other: Document) -> bool:
    """A number means a record of the same series, while a title may be that of a page anywhere."""
    return not re.match(r"\d", _stem(one)) or _folder(one) == _folder(other)


def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lstrip("0") for word in re.findall(r"[^\W_]+", name.casefold()))


def _stem(document: Document) -> str:
    return posixpath.splitext(posixpath.basename(document.path))[0]


def _folder(document: Document) -> tuple[str, str, str]:
    """Editions lie together, or in a folder for each year."""
    return document.source, document.language, re.sub(rf"/{_YEAR}(?=/|$)", "", posixpath.dirname(f"/{document.path}"))

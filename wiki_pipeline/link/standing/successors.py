"""Which document replaces which. Words that could mean several documents, or a part of one, mean none."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from wiki_pipeline import markup
from wiki_pipeline.link.graph.links import resolve
from wiki_pipeline.link.inputs import Extracted, header, per_document
from wiki_pipeline.link.standing.notices import any_of, notice
from wiki_pipeline.store.steps import Interim
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_LINK = r"\[[^\[\]]*\]\(([^()\s]+)[^()]*\)|(\[\[[^\[\]]+\]\])|`?([\w./-]+\.[a-z]{2,4})\b`?"
_YEAR = r"(?:19|20)\d\d"
_DATE = rf"{_YEAR}(?:[-/.]\d\d?){{0,2}}"
_OPENING = 600


class _Succession(Interim):
    old: str
    new: str


class _Filed(Interim):
    """A document under its folder, or under a name by which another may cite it."""

    under: str
    doc_id: str


def successor_of(tables: Tables, doc_id: str) -> str | None:
    """Two that each claim to replace the other both stand."""

    def stated(old: str) -> str | None:
        return next((row.new for row in reversed(tables.where(_Succession, old=old))), None)

    return new if (new := stated(doc_id)) and stated(new) != doc_id else None


@per_document(_Succession)
def successions(tables: Tables, doc_id: str) -> Iterator[_Succession]:
    said, document = notice(tables, doc_id), header(tables, doc_id)
    if not (said.replaces or said.may_replace or said.replaced_by):
        return
    finder = _Finder(tables, tables.setting(Vocabulary).load("standing")["notices"])
    for phrase in said.replaces:
        for old in finder.named(document, phrase) or finder.earlier_editions(document, phrase):
            yield _Succession(old.doc_id, doc_id)
    for phrase in said.may_replace:
        yield from (_Succession(old.doc_id, doc_id) for old in finder.earlier_editions(document, phrase))
    for phrase in said.replaced_by:
        yield from (_Succession(doc_id, new.doc_id) for new in finder.named(document, phrase)[:1])


@per_document(_Filed)
def filed(tables: Tables, doc_id: str) -> Iterator[_Filed]:
    document = header(tables, doc_id)
    names = [_words(document.title), _words(_stem(document))]
    if number := re.match(r"(?:([a-z]{2,4})[-_ ]?)?(\d{1,5})[-_ ]", _stem(document), re.I):
        names.append(((number[1] or "adr").lower(), number[2].lstrip("0")))  # as decision records cite others
    for under in (_folder(document), *((document.source, document.language, name) for name in dict.fromkeys(names))):
        yield _Filed(str(under), doc_id)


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
            found = self._others(document, (document.source, document.language, name))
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
        kin = self._others(document, _folder(document))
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
        document = self._tables.get(Extracted, document.doc_id).document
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

    def _others(self, document: Document, under: object) -> list[Document]:
        rows = self._tables.where(_Filed, under=str(under))
        return [header(self._tables, row.doc_id) for row in rows if row.doc_id != document.doc_id]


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

"""Which chunks name which entities, found in one scan for all names."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.scopes import Scopes
from wiki_pipeline.link.entities.uses import GENERATED
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.store.tables.knowledge import Entity, Mention, Name, Subject
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_BREAKS = "".join(sorted(set(string.punctuation + string.whitespace) - set("-_+#"))).encode()
_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_UNSPACED = re.compile(rf"[{names.CJK}]+|[^\w\x00-\x7f]")
# A link to docs.example.org does not speak of Example.
_ADDRESS = re.compile(r"(?:https?://|mailto:)[!#-'*-;=?-~]+")
_LONGEST_NAME = 120


def find_mentions(tables: Tables, vocabulary: Vocabulary) -> list[Mention]:
    documents = {document.doc_id: document for document in tables.rows(Document) if document.kind not in GENERATED}
    scanner = _Scanner(tables, vocabulary)
    mentions: list[Mention] = []
    for chunk in tables.rows(Chunk):
        if document := documents.get(chunk.doc_id):
            text = _ADDRESS.sub(" ", document.text[chunk.char_start : chunk.char_end])
            mentions += [Mention(chunk.chunk_id, entity_id) for entity_id in scanner.named(document, text)]
    return mentions


class _Scanner:
    def __init__(self, tables: Tables, vocabulary: Vocabulary) -> None:
        from ahocorasick_rs import BytesAhoCorasick, MatchKind

        scopes = Scopes(tables.rows(Decision), vocabulary)
        bearers: dict[bytes, dict[str, str]] = defaultdict(dict)
        for entity in tables.rows(Entity):
            for name in (entity.name, *entity.aliases):
                if names.key(name) not in scopes.generic:
                    for pattern in _patterns(name):
                        bearers[pattern].setdefault(entity.entity_id, name)
        self._automaton = BytesAhoCorasick(list(bearers), matchkind=MatchKind.LeftmostLongest)
        self._bearers = list(bearers.values())
        self._exactly = cache(_exactly)
        self._ordinary = {row.name for row in tables.rows(Name) if row.ordinary}
        self._scope_of = {document.doc_id: scopes.of(document) for document in tables.rows(Document)}
        self._used = {(row.doc_id, row.entity_id) for row in tables.rows(Subject)}
        self._in_scope = {(self._scope_of[row.doc_id], row.entity_id) for row in tables.rows(Subject)}

    def named(self, document: Document, text: str) -> Iterable[str]:
        """The entities that this part of the document names."""
        found: dict[str, None] = {}
        for number in dict.fromkeys(match[0] for match in self._automaton.find_matches_as_indexes(_spaced(text))):
            bearers = self._bearers[number]
            meant = list(bearers)
            if len(meant) > 1:  # a name that several things have means the one that this document knows
                own = [one for one in meant if (document.doc_id, one) in self._used]
                meant = own or [one for one in meant if (self._scope_of[document.doc_id], one) in self._in_scope]
            if len(meant) == 1 and self._is_meant(bearers[meant[0]], (document.doc_id, meant[0]) in self._used, text):
                found[meant[0]] = None
        return found

    def _is_meant(self, name: str, is_used: bool, text: str) -> bool:
        if name in self._ordinary:
            return is_used and name in text
        if len(name) > 3 and name.istitle() and name.isalpha() and name.isascii() and not is_used:
            return name in text  # "some slack"
        return (exact := self._exactly(name)) is None or bool(exact.search(text))


def _spaced(text: str) -> bytes:
    """Text in which each word has a space of its own on both sides, so that only whole words match."""
    if not text.isascii():
        text = _UNSPACED.sub(lambda run: f" {run[0]} " if run[0].isalpha() else " ", text)
        return b" " + b"  ".join(text.lower().encode(errors="replace").translate(_TO_SPACES).split()) + b" "
    return b" " + text.lower().encode().translate(_TO_SPACES).replace(b" ", b"  ") + b" "


def _patterns(name: str) -> Iterator[bytes]:
    if len(name) > _LONGEST_NAME or not any(map(str.isalpha, name)):
        return
    if names.is_cjk(name):
        # Chinese has no spaces between words, so a name may begin or end inside a run.
        start, end = names.is_cjk(name[0]), names.is_cjk(name[-1])
        if len(name) > 1:
            yield _spaced(name)[start : -1 if end else None]
        return
    yield _spaced(name)
    words = names.humps(name)
    if len(words) > 1:
        for joint in (" ", "-", "_", ""):
            if names.key(variant := joint.join(words)) == names.key(name):
                yield _spaced(variant)


def _exactly(name: str) -> re.Pattern[str] | None:
    """Names that are ordinary words in another case (IT, Go, .NET) count only as they are written."""
    if name.isascii() and (len(name) <= 3 or names.is_acronym(name) or not name[0].isalnum()):
        return re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w+#-])", re.ASCII)
    return None

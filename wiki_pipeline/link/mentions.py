"""Which chunks name which entities, found in one scan for all names."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator

from wiki_pipeline.link import names
from wiki_pipeline.link.scopes import Scopes
from wiki_pipeline.link.uses import GENERATED
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.store.tables.knowledge import Entity, Mention, Subject
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

_BREAKS = "".join(sorted(set(string.punctuation + string.whitespace) - set("-_+#"))).encode()
_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_UNSPACED = re.compile(rf"[{names.CJK}]+|[^\w\x00-\x7f]")
_LONGEST_NAME = 120


def find_mentions(tables: Tables, vocabulary: Vocabulary) -> list[Mention]:
    from ahocorasick_rs import BytesAhoCorasick, MatchKind

    documents, subjects = tables.rows(Document), tables.rows(Subject)
    scopes = Scopes(tables.rows(Decision), vocabulary)
    bearers: dict[bytes, dict[str, str]] = defaultdict(dict)
    for entity in tables.rows(Entity):
        for name in (entity.name, *entity.aliases):
            if names.key(name) not in scopes.generic:
                for pattern in _patterns(name):
                    bearers[pattern].setdefault(entity.entity_id, name)
    if not bearers:
        return []
    scanner = BytesAhoCorasick(list(bearers), matchkind=MatchKind.LeftmostLongest)
    by_id = {document.doc_id: document for document in documents}
    scope_of = {document.doc_id: scopes.of(document) for document in documents}
    used = {(row.doc_id, row.entity_id) for row in subjects}
    in_scope = {(scope_of[row.doc_id], row.entity_id) for row in subjects}
    meanings = [[(entity_id, _exactly(name)) for entity_id, name in found.items()] for found in bearers.values()]
    mentions = []
    for chunk in tables.rows(Chunk):
        if by_id[chunk.doc_id].kind in GENERATED:
            continue
        text = by_id[chunk.doc_id].text[chunk.char_start : chunk.char_end]
        named: dict[str, None] = {}
        for number in dict.fromkeys(match[0] for match in scanner.find_matches_as_indexes(_spaced(text))):
            meant = meanings[number]
            if len(meant) > 1:  # a name that several things have means the one that this document knows
                own = [one for one in meant if (chunk.doc_id, one[0]) in used]
                meant = own or [one for one in meant if (scope_of[chunk.doc_id], one[0]) in in_scope]
            if len(meant) == 1 and (meant[0][1] is None or meant[0][1].search(text)):
                named[meant[0][0]] = None
        mentions += [Mention(chunk.chunk_id, entity_id) for entity_id in named]
    return mentions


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

"""Which chunks name which entities, found in one scan for all names."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.assembly import Identified
from wiki_pipeline.link.entities.lookup import is_ordinary
from wiki_pipeline.link.entities.scopes import scopes_in
from wiki_pipeline.link.entities.uses import GENERATED
from wiki_pipeline.link.inputs import Extracted, per_document
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Chunk
from wiki_pipeline.store.tables.knowledge import Mention, Subject
from wiki_pipeline.store.tableset import Tables, grouped

_BREAKS = "".join(sorted(set(string.punctuation + string.whitespace) - set("-_+#"))).encode()
_TO_SPACES = bytes.maketrans(_BREAKS, b" " * len(_BREAKS))
_UNSPACED = re.compile(rf"[{names.CJK}]+|[^\w\x00-\x7f]")
# A link to docs.example.org does not speak of Example.
_ADDRESS = re.compile(r"(?:https?://|mailto:)[!#-'*-;=?-~]+")
_LONGEST_NAME = 120


class _Pattern(Interim):
    phrase: str
    entity_id: str
    name: str
    is_ordinary: bool
    scopes: list[tuple[str, str]]


@step((Identified, "order"), _Pattern)
def patterns(tables: Tables, order: str) -> Iterator[_Pattern]:
    generic = scopes_in(tables).generic
    for row in tables.where(Identified, order=order):
        telling = [one for one in (row.entity.name, *row.entity.aliases) if names.key(one) not in generic]
        written = {phrase: name for name in reversed(telling) for phrase in _patterns(name)}
        for phrase, name in written.items():
            yield _Pattern(phrase, row.entity.entity_id, name, is_ordinary(tables, name), row.scopes)


@per_document(Mention)
def mentions(tables: Tables, doc_id: str) -> Iterator[Mention]:
    document = tables.get(Extracted, doc_id).document
    chunks = tables.where(Chunk, doc_id=doc_id) if document.kind not in GENERATED else ()
    texts = [_ADDRESS.sub(" ", document.text[chunk.char_start : chunk.char_end]) for chunk in chunks]
    spaced = list(map(_spaced, texts))
    if not (bearers := grouped(tables.occurring(_Pattern, "\n".join(spaced)), "phrase")):
        return
    used, scope = {row.entity_id for row in tables.where(Subject, doc_id=doc_id)}, scopes_in(tables).of(document)
    # A name that several things have means the one that this document knows.
    meant = [
        (rows if len(rows) == 1 else [])
        or [row for row in rows if row.entity_id in used]
        or [row for row in rows if scope in row.scopes]
        for rows in bearers.values()
    ]
    finder = AhoCorasick(list(bearers), MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA)
    for chunk, text, words in zip(chunks, texts, spaced, strict=True):
        found = (meant[number] for number in dict.fromkeys(one[0] for one in finder.find_matches_as_indexes(words)))
        named = (row.entity_id for row, *rivals in filter(None, found) if not rivals and _is_meant(row, used, text))
        yield from (Mention(chunk.chunk_id, entity_id) for entity_id in dict.fromkeys(named))


def _is_meant(pattern: _Pattern, used: set[str], text: str) -> bool:
    name, is_used = pattern.name, pattern.entity_id in used
    if pattern.is_ordinary:
        return is_used and name in text
    if len(name) > 3 and name.istitle() and name.isalpha() and name.isascii() and not is_used:
        return name in text  # "some slack"
    return (exact := _exactly(name)) is None or bool(exact.search(text))


def _spaced(text: str) -> str:
    """Text in which each word has a space of its own on both sides, so that only whole words match."""
    if not text.isascii():
        text = _UNSPACED.sub(lambda run: f" {run[0]} " if run[0].isalpha() else " ", text)
        return f" {b'  '.join(text.lower().encode(errors='replace').translate(_TO_SPACES).split()).decode()} "
    return f" {text.lower().encode().translate(_TO_SPACES).replace(b' ', b'  ').decode()} "


def _patterns(name: str) -> Iterator[str]:
    if len(name) > _LONGEST_NAME or not any(map(str.isalpha, name)):
        return
    if names.is_cjk(name):
        # Chinese has no spaces between words, so a name may begin or end inside a run.
        start, end = names.is_cjk(name[0]), names.is_cjk(name[-1])
        if len(name) > 1:
            yield _spaced(name)[start : -1 if end else None]
        return
    yield from map(_spaced, (name, *names.variants(name)))


@lru_cache(maxsize=4096)
def _exactly(name: str) -> re.Pattern[str] | None:
    """Names that are ordinary words in another case (IT, Go, .NET) count only as they are written."""
    if name.isascii() and (len(name) <= 3 or names.is_acronym(name) or not name[0].isalnum()):
        return re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w+#-])", re.ASCII)
    return None

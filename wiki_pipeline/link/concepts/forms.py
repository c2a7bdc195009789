"""Long and short forms of one name, as brackets join them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Struct

from wiki_pipeline.extract.rules import names
from wiki_pipeline.link.counts import foremost
from wiki_pipeline.link.inputs import per_document
from wiki_pipeline.link.names import key, singular
from wiki_pipeline.store.steps import Interim, value
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.store.tableset import Tables

_BRACKETS = re.compile(r"[(（](?:or |the )?[\"“]?([A-Za-z][\w &/'’-]{1,60})[\"”]?[)）]", re.ASCII)
_LAST_WORDS = re.compile(r"(?:[A-Za-z&][\w'’-]* ){0,8}[A-Za-z][\w&-]*(?= ?\Z)", re.ASCII)
_SHORT = re.compile(r"(?=.*[A-Z].*[A-Z])[A-Za-z0-9&/]{2,10}")
# "Acme Message Queue (Acme MQ)"
_SHORT_AFTER_MAKER = re.compile(r" [A-Z][A-Z0-9]{1,5}")
_MINOR = ("of", "and", "the", "for", "to", "&")


class Pair(Struct):
    #: The one that should name the concept.
    name: str
    other: str
    #: It holds `other`.
    sentence: Sentence


class _Spelt(Interim):
    #: The short form, and the beginnings of the long form's words.
    stems: str
    doc_id: str
    pair: Pair


@per_document(_Spelt)
def spelt_out(tables: Tables, doc_id: str) -> list[_Spelt]:
    found = _bracketed(tables.where(Sentence, doc_id=doc_id))
    pairs = (Pair(pair.name, singular(pair.other), pair.sentence) for pair in found)
    return [_Spelt(_stems(pair), doc_id, pair) for pair in pairs]


@value((_Spelt, "stems"))
def usual_long_form(tables: Tables, stems: str) -> str:
    return key(foremost(Counter(row.pair.name for row in tables.where(_Spelt, stems=stems))))


def abbreviations(tables: Tables, doc_id: str) -> list[Pair]:
    """Of long forms that differ by a slip, such as a plural, the usual one. Two would make the short form ambiguous."""
    rows = tables.where(_Spelt, doc_id=doc_id)
    return [row.pair for row in rows if usual_long_form(tables, row.stems) == key(row.pair.name)]


def _stems(pair: Pair) -> str:
    return " ".join([pair.other, *(word[:3] for word in re.split("[ -]", pair.name.lower()) if word not in _MINOR)])


def _bracketed(sentences: Iterable[Sentence]) -> Iterator[Pair]:
    """ "Horizontal Pod Autoscaler (HPA)", "HPA (Horizontal Pod Autoscaler)" and "Online University (OLU)"."""
    for sentence in sentences:
        words = sentence.words
        for found in _BRACKETS.finditer(words) if "(" in words or "（" in words else ():
            last = _LAST_WORDS.search(words, max(0, found.start() - 160), found.start())
            before, inner = last[0].split() if last else [], found[1].strip()
            if _SHORT.fullmatch(inner):
                runs = [" ".join(before[start:]) for start in reversed(range(len(before)))]
                runs = [run for run in runs if len(run) > len(inner) + 2 and run.split()[0].lower() not in _MINOR]
                by_initials = (run for run in runs if names.abbreviates(inner, run))
                if long := next(by_initials, None) or next((run for run in runs if _contracts(inner, run)), None):
                    yield Pair(long, inner, sentence)
            elif (maker := inner.partition(" ")[0]) in before[:-2] and _SHORT_AFTER_MAKER.fullmatch(inner, len(maker)):
                run = before[len(before) - 1 - before[::-1].index(maker) :]
                if len(run) > 2 and all(word[0].isupper() or word in _MINOR for word in run):
                    yield Pair(inner, " ".join(run), sentence)
            elif before and _SHORT.fullmatch(before[-1]) and names.abbreviates(before[-1], inner):
                yield Pair(inner, before[-1], sentence)


def _contracts(short: str, long: str) -> bool:
    """Whether it is made of each capitalised word's initial, with perhaps more of that word's letters."""
    words = [word for word in long.split() if word not in _MINOR]
    if len(words) < 2 or not all(word[0].isupper() for word in words):
        return False
    pattern = "".join(
        "".join(f"{re.escape(letter)}{'?' * bool(at or word in _MINOR)}" for at, letter in enumerate(word))
        for word in long.split()
    )
    return bool(re.fullmatch(f"{pattern}s?", short, re.IGNORECASE))

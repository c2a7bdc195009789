"""Long and short forms of one name, as the text joins them."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.spots import Form, Spot, Term
from wiki_pipeline.link.names import is_acronym, key, singular
from wiki_pipeline.store.tables.corpus import Sentence

_BRACKETS = re.compile(r"[(（](?:or |the )?[\"“]?([A-Za-z][\w &/'’-]{1,60})[\"”]?[)）]", re.ASCII)
_LAST_WORDS = re.compile(r"(?:[A-Za-z&][\w'’-]* ){0,8}[A-Za-z][\w&-]*(?= ?\Z)", re.ASCII)
_SHORT = re.compile(r"(?=.*[A-Z].*[A-Z])[A-Za-z0-9&/]{2,10}")
# "Acme Message Queue (Acme MQ)"
_SHORT_AFTER_MAKER = re.compile(r" [A-Z][A-Z0-9]{1,5}")
_WITNESSES = 3
_MINOR = ("of", "and", "the", "for", "to", "&")


class Pair(Struct):
    #: The one that should name the concept.
    name: str
    other: str
    #: It holds `other`.
    sentence: Sentence


def abbreviations(sentences: Iterable[Sentence]) -> list[Pair]:
    """Of long forms that differ by a slip, such as a plural, the usual one. Two would make the short form ambiguous."""
    pairs = [Pair(pair.name, singular(pair.other), pair.sentence) for pair in _bracketed(sentences)]
    usual: dict[tuple[str, ...], str] = {}
    for (long, short), _ in Counter((pair.name, pair.other) for pair in pairs).most_common():
        usual.setdefault(_stems(long, short), key(long))
    return [pair for pair in pairs if usual[_stems(pair.name, pair.other)] == key(pair.name)]


def _stems(long: str, short: str) -> tuple[str, ...]:
    return short, *(word[:3] for word in re.split("[ -]", long.lower()) if word not in _MINOR)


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


def with_makers(
    terms: Mapping[str, Term], spots: Mapping[str, Sequence[Spot]], common: Container[str], lexicon: Lexicon
) -> list[Pair]:
    """ "Apache Kafka" is Kafka.

    The last word must be a name in its own right, and the documents that write both must bear it out. A first
    word that is `common` in lower case is no maker.
    """
    longer = defaultdict(list)
    for name_key, term in terms.items():
        maker, _, rest = term.name.partition(" ")
        short = terms.get(key(rest))
        is_of_another_maker = lexicon.lists("linking.makers", rest.partition(" ")[0])
        if short and not is_of_another_maker and Form.OPENING in short.forms and names.kind_of(rest, lexicon) != rest:
            longer[key(rest)].append((name_key, maker))
    pairs = []
    for short_key, found in longer.items():
        short, brands = terms[short_key], lexicon.entry("linking.brands")
        makers = {brands.get(one.lower(), one.lower()) for _, one in found if lexicon.lists("linking.makers", one)}
        if len(makers) > 1:  # each makes its own
            continue
        alone = {spot.sentence.doc_id for spot in spots[short_key] if spot.form in (Form.NAME, Form.OPENING)}
        for long_key, maker in found:
            written = [spot.sentence for spot in spots[long_key] if spot.written == terms[long_key].name]
            in_both = [sentence for sentence in written if sentence.doc_id in alone]
            # Two kinds of one thing, such as "Sales CRM" and "Support CRM", are not it.
            is_sole = len(found) == 1 and not is_acronym(maker) and key(maker) not in terms and not short.is_ordinary
            is_sole = is_sole and maker.lower() not in common
            is_borne_out = 2 * len({one.doc_id for one in in_both}) > len({one.doc_id for one in written})
            if written and (lexicon.lists("linking.makers", maker) or (is_sole and is_borne_out)):
                pairs += [Pair(short.name, terms[long_key].name, one) for one in (in_both or written)[:_WITNESSES]]
    return pairs

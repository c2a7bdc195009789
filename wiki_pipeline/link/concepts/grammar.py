"""Whether a sentence can be read alone, and what part a name plays in it."""

import re
from enum import IntEnum

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.scripts import HAN
from wiki_pipeline.store.tables.corpus import Sentence

_WORDS, _CHARACTERS = range(5, 46), range(10, 101)
_WHOLE = re.compile(rf"(?:[A-Z0-9`\"“{HAN}]|[a-z]+[-.A-Z]).*(?:[^.]\.|[!。！])[\"”)）]?")
_NO_PROSE = re.compile(r"\{\{|\{%|<%|\||://|\.\.\.|…|^\d+[-/:.]\d")
_LABELLED = re.compile(r"[^ ]+(?: [^ ]+){0,3}(?::| [-–—]) ")
ENTRY_MARK = r"(?:: | [-–—] |：)"
_ENTRY = re.compile(rf"{ENTRY_MARK}([^:：?？]+)")
_RUNNING_WORDS = re.compile(rf"(?: [a-z]+){{3}}\b|[{HAN}]{{6}}")
_PAIRS = (("(", ")"), ("（", "）"), ("“", "”"), ("[", "]"))
ASIDE = r"(?: ?[(（][^()（）]{1,60}[)）])?"
_BEFORE_SUBJECT = r"(?:[^,，]{1,60}[,，] ?)??(?:@{concepts.statements.determiners} ?){0,2}"
_AFTER_SUBJECT = (
    rf"{ASIDE}(?: ?(?:@{{subjects.kinds}}|@{{concepts.names.bodies}}))?(?:, [^,]{{1,80}},)?"
    r" ?(?:@{concepts.statements.verbs}|[a-z]{2,}(?<![siu])s (?=\S+ )(?!@{concepts.statements.after_nouns}))"
)
_HAS_A_VERB = r"\w (?=[a-z])@{concepts.statements.verbs} \w+ \w"
_BEFORE_TOOL = r"@{concepts.statements.uses} ?(?:@{concepts.statements.determiners} ?)?\Z"
_BEFORE_PLACE = (
    rf"(?:(?:[a-z]ed|@{{concepts.statements.participles}}) |(?=[{HAN}]))"
    r"@{concepts.statements.places} ?(?:@{concepts.statements.determiners} ?)?\Z"
)
_AFTER_HEAD = rf"{ASIDE}(?:[.,;!]| ?[{HAN}，。]| @{{concepts.statements.after_names}})"
_LISTED_BEFORE = re.compile(r"(?:[A-Z]\w*,|, and|\b(?:or|like|as|including|e\.g\.,?)|[、或(（]) ?\Z")
_LISTED_AFTER = re.compile(r"(?:,|,? or|, and) [A-Z]| ?[、或]")
_NEAR, _LINE_BYTES = 30, 220


class Part(IntEnum):
    """The lower, the more the sentence is about the name."""

    SUBJECT = 0  # "Ledger keeps the accounts."
    TOOL = 1  # "We use Ledger for invoices."
    PLACE = 2  # "Invoices are filed in Ledger."
    OBJECT = 3  # "Compare your figures with Ledger."
    OTHER = 4  # "Ask for a Ledger account."
    ASIDE = 5  # in brackets, or one of a list


def stands_alone(sentence: Sentence, quote: str, lexicon: Lexicon) -> bool:
    words = sentence.words
    # People leave the full stop off a list's items. A verb such as "is" or "can" shows that one is whole.
    if words[-1].isalnum() and lexicon.regex(_HAS_A_VERB).search(words):
        words += "."
    if sentence.place not in ("paragraph", "item") or not _is_sized(words) or not _WHOLE.fullmatch(words):
        return False
    return not _LABELLED.match(words) and _is_complete(words, quote, lexicon)


def is_a_line(sentence: Sentence) -> bool:
    """Whether it is prose, and short enough to show under its document's title."""
    words = sentence.words
    is_running_text = sentence.place not in ("heading", "cell") and not _NO_PROSE.search(words)
    return is_running_text and _is_sized(words) and len(words.encode()) <= _LINE_BYTES


def heads_an_entry(spot: Spot, quote: str, lexicon: Lexicon) -> bool:
    """As in "Ledger: keeps the accounts of every customer"."""
    words = spot.sentence.words
    found = _ENTRY.fullmatch(words, spot.end) if spot.start == 0 and spot.sentence.place == "item" else None
    if not found or spot.form is Form.CODE or not _is_sized(found[1]) or quote.rstrip()[-1] in ")]":
        return False
    return bool(_RUNNING_WORDS.search(found[1])) and _is_complete(found[1], quote, lexicon)


def _is_sized(words: str) -> bool:
    return len(words) in _CHARACTERS if is_cjk(words) else words.count(" ") + 1 in _WORDS


def _is_complete(words: str, quote: str, lexicon: Lexicon) -> bool:
    if any(quote.count(left) != quote.count(right) for left, right in _PAIRS) or words.count('"') % 2:
        return False
    return not (
        quote.count("**") % 2
        or _NO_PROSE.search(words)
        or lexicon.opens("concepts.statements.openers", words)
        or lexicon.occurs("concepts.statements.dangling", words)
    )


def part_of(spot: Spot, lexicon: Lexicon) -> Part:
    words = spot.sentence.words
    before, near = words[: spot.start], max(0, spot.start - _NEAR)
    if before.count("(") + before.count("（") > before.count(")") + before.count("）"):
        return Part.ASIDE
    if lexicon.regex(_BEFORE_SUBJECT).fullmatch(before) and lexicon.regex(_AFTER_SUBJECT).match(words, spot.end):
        return Part.ASIDE if _LISTED_BEFORE.search(before, near) else Part.SUBJECT
    if _LISTED_BEFORE.search(before, near) or _LISTED_AFTER.match(words, spot.end):
        return Part.ASIDE
    if lexicon.regex(_AFTER_HEAD).match(words, spot.end):
        if lexicon.regex(_BEFORE_TOOL).search(before, near):
            return Part.TOOL
        if lexicon.regex(_BEFORE_PLACE).search(before, near):
            return Part.PLACE
        return Part.OBJECT
    return Part.OTHER


def leans_on_a_pronoun(spot: Spot, part: Part, lexicon: Lexicon) -> bool:
    """A pronoun is safe only after the name, and only where the name can be what it means."""
    words = spot.sentence.words
    return bool(
        lexicon.regex("@{concepts.statements.pronouns}").search(words if part > Part.TOOL else words[: spot.start])
    )

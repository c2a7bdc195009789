"""Whether a sentence can be read alone, and what part a name plays in it."""

import re
from enum import IntEnum

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.spots import Form, Spot
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.text.scripts import HAN

_WORDS, _CHARACTERS = range(4, 46), range(10, 101)
_WHOLE = re.compile(rf"(?:[A-Z0-9`\"“{HAN}]|[a-z]+[-.A-Z]).*(?:[^.]\.|。)[\"”)）]?")
_NO_PROSE = re.compile(r"\{\{|\{%|<%|\||\]\(|://|\.\.\.|…|^\d+[-/:.]\d")
_LABELLED = re.compile(r"[^ ]+(?: [^ ]+){0,3}(?::| [-–—]) ")
ENTRY_MARK = r"(?:: | [-–—] |：)"
_ENTRY = re.compile(rf"{ENTRY_MARK}([^:：?？]+)")
_RUNNING_WORDS = re.compile(rf"(?: [a-z]+){{3}}\b|[{HAN}]{{6}}")
_PAIRS = (("(", ")"), ("（", "）"), ("“", "”"), ("[", "]"))
ASIDE = r"(?: ?[(（][^()（）]{1,60}[)）])?"
_BEFORE_SUBJECT = r"(?:[^,，]{1,60}[,，] ?)??(?:@{concepts.statements.determiners} ?){0,2}"
_TO_THE_VERB = rf"{ASIDE}(?: ?(?:@{{subjects.kinds}}|@{{concepts.names.bodies}}))?(?:, [^,]{{1,80}},)? ?"
_AFTER_SUBJECT = (
    rf"{_TO_THE_VERB}(?:@{{concepts.statements.verbs}}"
    r"|[a-z]{2,}(?<![siu])s (?=\S+ )(?!@{concepts.statements.after_nouns}|\(|[a-z]+(?:ed|ing) (?:by|in|for|to) ))"
)
_SERVES = rf"{_TO_THE_VERB}@{{concepts.statements.serves}}"
#: "We use", or "The Money team uses", from the start of a sentence.
WE_USE = (
    r"(?:[^,]{1,40}[,，] ?)?(?:@{relations.prose.speakers}(?: [a-z]+ly| will| often)? ?@{concepts.statements.we_use}"
    r"|(?:[Tt]he )?(?:[\w-]+ ){1,3}uses) ?(?:@{linking.makers} )?"
)
_USED_FOR = r"(?: [a-z]+ly)? ?@{concepts.statements.purposes}"
# "We will use Ledger" is a decision, and stays true.
_FORETELLS = r"(?<![Ww]e )@{concepts.statements.foretelling}"
_DEFINITE = r"@{concepts.statements.definite} (?![A-Z]|\Z|(?:\S+ ){0,2}@{concepts.names.bodies})"
_HAS_A_VERB = r"\w (?=[a-z])@{concepts.statements.verbs} \w+ \w"
# "We use a shared Ledger instance" tells of Ledger.
_BEFORE_TOOL = r"@{concepts.statements.uses} ?(?:@{concepts.statements.determiners} ?(?:[a-z-]+(?<!s) ){0,2})?\Z"
# One short clause, so that the place is the point of it.
_BEFORE_PLACE = (
    rf"(?:(?:(?!@{{concepts.statements.nesting}})[^\s,;:]+ ){{1,5}}?(?:(?:is|are|be) (?:\w+ and )?\w+ )?"
    rf"|[{HAN}]{{2,12}}?)@{{concepts.statements.places}} ?(?:@{{concepts.statements.determiners}} ?)?"
)
_AFTER_HEAD = (
    rf"{ASIDE}(?: (?:@{{subjects.kinds}}|instance))?"
    rf"(?:[.,;!]|\Z| ?[{HAN}，。]| @{{concepts.statements.after_names}}| [a-z]+ed (?:in|on|by) )"
)
_LISTED_BEFORE = re.compile(r"(?:[A-Z]\w*,|, and|\b(?:or|like|as|including|e\.g\.,?)|[、或(（]) ?\Z")
_LISTED_AFTER = re.compile(r"(?:,|,? or|, and) [A-Z]| ?[、或]")
_PROSE = ("paragraph", "item", "step")
_NEAR, _LINE_BYTES = 30, 220


class Part(IntEnum):
    """The lower, the more the sentence is about the name."""

    PURPOSE = 0  # "We use Ledger for invoices", "Ledger lets you file an invoice."
    SUBJECT = 1  # "Ledger keeps seven years of accounts."
    TOOL = 2  # "The shop relies on Ledger."
    PLACE = 3  # "Invoices are filed in Ledger."
    OBJECT = 4  # "Compare your figures with Ledger."
    OTHER = 5  # "Ask for a Ledger account."
    ASIDE = 6  # in brackets, or one of a list


def stands_alone(spot: Spot, quote: str, lexicon: Lexicon) -> bool:
    sentence, words = spot.sentence, spot.sentence.words
    if not spot.start:  # a name such as "shipctl" opens a sentence without a capital
        words = words[0].upper() + words[1:]
    # People leave the full stop off a list's items. A verb such as "is" or "can" shows that one is whole.
    if words[-1].isalnum() and lexicon.regex(_HAS_A_VERB).search(words):
        words += "."
    if sentence.place not in _PROSE or not _is_sized(words) or not _WHOLE.fullmatch(words):
        return False
    return not _LABELLED.match(words) and _is_complete(words, quote, lexicon)


def is_a_line(sentence: Sentence, lexicon: Lexicon) -> bool:
    """Whether it is prose that makes sense under its document's title, and is short enough to show there."""
    words = sentence.words
    if sentence.place not in _PROSE or not _is_sized(words) or len(words.encode()) > _LINE_BYTES:
        return False
    is_a_part = words.endswith((",", "?", "？")) or _LABELLED.match(words) or _NO_PROSE.search(words)
    is_cut_off = words[-1].isascii() and lexicon.lists("subjects.function_words", words.rpartition(" ")[2])
    return not (is_a_part or is_cut_off or lexicon.opens("concepts.statements.links", words))


def sets_a_scene(words: str, lexicon: Lexicon) -> bool:
    """Whether it holds only in a case that its document has set up: "If it fails, Ledger will try again"."""
    main_clause = words.partition(", which ")[0]
    return lexicon.opens("concepts.statements.cases", words) or bool(lexicon.regex(_FORETELLS).search(main_clause))


def is_general(spot: Spot, lexicon: Lexicon) -> bool:
    """ "Receipts are kept in Ledger" is. "The file is kept in Ledger" is about a file that was named before."""
    before = spot.sentence.words[: spot.start]
    is_one_of_its_kind = before.endswith(" the ") and lexicon.regex(" @{subjects.kinds}").match(
        spot.sentence.words, spot.end
    )
    return not (is_one_of_its_kind or lexicon.regex(_DEFINITE).search(before))


def heads_an_entry(spot: Spot, quote: str, lexicon: Lexicon) -> bool:
    """As in "Ledger: keeps the accounts of every customer"."""
    words = spot.sentence.words
    found = _ENTRY.fullmatch(words, spot.end) if spot.start == 0 and spot.sentence.place == "item" else None
    if not found or spot.form is Form.CODE or not _is_sized(found[1]) or quote.rstrip()[-1] in ")]":
        return False
    is_for_people = any(lexicon.opens(one, found[1]) for one in ("concepts.statements.persons", "procedures.verbs"))
    if is_for_people and spot.written not in found[1]:
        return False
    return bool(_RUNNING_WORDS.search(found[1])) and _is_complete(found[1], quote, lexicon)


def _is_sized(words: str) -> bool:
    return len(words) in _CHARACTERS if is_cjk(words) else words.count(" ") + 1 in _WORDS


def _is_complete(words: str, quote: str, lexicon: Lexicon) -> bool:
    if any(quote.count(left) != quote.count(right) for left, right in _PAIRS) or words.count('"') % 2:
        return False
    return not (quote.count("**") % 2 or _NO_PROSE.search(words) or dangles(words, lexicon))


def dangles(words: str, lexicon: Lexicon) -> bool:
    """Whether it goes on from the sentence before, leads to what follows, or points at either."""
    is_joined = words.endswith((":", "：")) or lexicon.opens("concepts.statements.openers", words)
    return is_joined or lexicon.occurs("concepts.statements.dangling", words)


def part_of(spot: Spot, lexicon: Lexicon) -> Part:
    words = spot.sentence.words
    before, near = words[: spot.start], max(0, spot.start - _NEAR)
    if before.count("(") + before.count("（") > before.count(")") + before.count("）"):
        return Part.ASIDE
    if lexicon.regex(_BEFORE_SUBJECT).fullmatch(before) and lexicon.regex(_AFTER_SUBJECT).match(words, spot.end):
        if _LISTED_BEFORE.search(before, near):
            return Part.ASIDE
        return Part.PURPOSE if lexicon.regex(_SERVES).match(words, spot.end) else Part.SUBJECT
    if is_listed(spot):
        return Part.ASIDE
    if lexicon.regex(_AFTER_HEAD).match(words, spot.end):
        if lexicon.regex(_BEFORE_TOOL).search(before, near):
            is_for = lexicon.regex(WE_USE).fullmatch(before) and lexicon.regex(_USED_FOR).match(words, spot.end)
            return Part.PURPOSE if is_for else Part.TOOL
        if lexicon.regex(_BEFORE_PLACE).fullmatch(before):
            return Part.PLACE
        return Part.OBJECT
    return Part.OTHER


def is_listed(spot: Spot) -> bool:
    words = spot.sentence.words
    before = _LISTED_BEFORE.search(words, max(0, spot.start - _NEAR), spot.start)
    return bool(before or _LISTED_AFTER.match(words, spot.end))


def leans_on_a_pronoun(spot: Spot, part: Part, lexicon: Lexicon) -> bool:
    """A pronoun is safe only after the name, and only where the name can be what it means."""
    words = spot.sentence.words
    return bool(
        lexicon.regex("@{concepts.statements.pronouns}").search(words if part > Part.TOOL else words[: spot.start])
    )

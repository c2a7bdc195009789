"""The names that one document offers as concepts: what its text sets off, and what its title, links and claims give."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts import titles
from wiki_pipeline.link.concepts.batches import InBatch
from wiki_pipeline.link.concepts.forms import abbreviations
from wiki_pipeline.link.concepts.spots import TEAM
from wiki_pipeline.link.concepts.words import lexicon_in
from wiki_pipeline.link.inputs import EACH_DOCUMENT, Extracted
from wiki_pipeline.link.names import is_cjk, is_identifier, key, singular
from wiki_pipeline.link.review.outcomes import before_gathering
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Claim, Document, Sentence
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.scripts import HAN

#: "Slack", "GitHub", "iOS", "18F", "Login.gov", "SF-182".
CAPITALISED = r"(?:\d{0,3}|[a-z])[A-ZÀ-Þ][A-Za-z0-9À-ÿ]*(?:(?:\.(?=[a-z]{2,4}\b)|[-&](?![a-z]))[A-Za-z0-9]+)*[+#]{0,2}"
_RUN = rf"{CAPITALISED}(?: {CAPITALISED})*"
_NAME = (
    r"`[^`]*`|\S+://\S+|(?<![A-Za-z0-9_/@#.=$<-])"
    rf"(?:(?P<run>{_RUN}(?: (?=[a-z&])@{{concepts.names.joints}} {_RUN}(?: and {_RUN})?)?)"
    r"|(?P<lower>[a-z]{3,}\.(?:gov|io|org|com|net|dev|ai)|[a-z][a-z0-9]+(?:-[a-z0-9]+){1,3}))(?![A-Za-z0-9_/@=-]|\.[a-z])"
)
_COMMAND = r"([a-z][a-z0-9-]{2,})(?<!ed)(?<!ing) (?:[a-z]|--?[a-z])"
_IN_A_SPAN, _LINE = re.compile(rf"(?<![^\s(])`{_COMMAND}"), re.compile(rf"^[ \t]*(?:\$ )?{_COMMAND}", re.MULTILINE)
_SHELL_BLOCK = re.compile(r"``` ?(?:(?:ba|z)?sh|shell|console)\n(.*?)```", re.DOTALL)
_HAN_RUN = re.compile(f"[{HAN}]+")
_HAN_MARKED = re.compile(rf"[「《“【]([{HAN}A-Za-z0-9]{{2,10}})[」》”】]|\*\*([{HAN}]{{3,10}})\*\*")
_HAN_DEFINED = rf"([{HAN}]{{2,6}})是[^。，]{{2,40}}@{{subjects.kinds}}[，。]"
_LONGEST_CHINESE = 6
_DESCRIBING = (Kind.DEFINITION, Kind.CATEGORY, Kind.ALIAS, Kind.RELATION, Kind.ENDPOINT)


class How(IntEnum):
    RUN = auto()  # of capitals, or a part of one
    TEAM = auto()  # as in "Data team"
    MARKED = auto()  # in Chinese quotation marks or bold type
    AFTER = auto()  # Chinese that ends in a noun such as 平台
    AT_AN_EDGE = auto()  # the same, and it starts at a word's edge
    KNOWN = auto()
    DESCRIBED = auto()
    ADDED = auto()
    PAIRED = auto()
    COMMAND = auto()
    LINKED = auto()
    DEFINED = auto()  # in Chinese


class _Offered(InBatch):
    #: Each name, with its witness.
    names: list[tuple[str, How, str]]


class Offer(Interim):
    family: str
    name: str
    how: How
    #: The documents or, with `AFTER`, the characters before the name.
    witnesses: list[str]


def family_of(name: str) -> str:
    """What its singular and plural share."""
    return key(name).rstrip("s")


@step(EACH_DOCUMENT, _Offered)
def offered(tables: Tables, doc_id: str) -> list[_Offered]:
    lexicon, document = lexicon_in(tables), tables.get(Extracted, doc_id).document
    sentences, (claims, _) = tables.where(Sentence, doc_id=doc_id), before_gathering(tables, doc_id)
    linked = (singular(claim.qualifiers.get("text", "")) for claim in claims if claim.kind == Kind.LINK)
    found = [
        *_set_off(sentences, lexicon),
        *((name, How.PAIRED) for pair in abbreviations(tables, doc_id) for name in (pair.name, pair.other)),
        *((name, How.LINKED) for name in linked if _may_be_linked_name(name)),
    ]
    if document.kind == "prose":
        found += [*_known(document, claims, lexicon), *((name, How.COMMAND) for name in _commands(document, lexicon))]
    witnessed = [(name, how, doc_id) for name, how in found]
    if document.language == "zh":
        witnessed += _chinese(document, sentences, lexicon)
    return [_Offered(doc_id, sorted(set(witnessed)))]


@step((_Offered, "batch"), Offer)
def offers(tables: Tables, batch: str) -> list[Offer]:
    witnesses = defaultdict(list)
    for name, how, witness in (one for row in tables.where(_Offered, batch=batch) for one in row.names):
        witnesses[name, how].append(witness)
    return [Offer(family_of(name), name, how, found) for (name, how), found in witnesses.items()]


@step(None, Offer)
def added(tables: Tables, _: str) -> list[Offer]:
    names = (name for decision in tables.where(Decision, kind="entity") for name in decision.subjects)
    return [Offer(family_of(name), name, How.ADDED, []) for name in names]


def _commands(document: Document, lexicon: Lexicon) -> Iterator[str]:
    blocks = (found[1] for found in _SHELL_BLOCK.finditer(document.text))
    names = {*_IN_A_SPAN.findall(document.text), *(one for block in blocks for one in _LINE.findall(block))}
    lists = ("concepts.names.shell", "subjects.function_words")
    return (name for name in names if not any(lexicon.lists(one, name) for one in lists))


def _may_be_linked_name(text: str) -> bool:
    if is_cjk(text):
        return 2 < len(text) <= _LONGEST_CHINESE + 2 and text.isalnum()
    return is_identifier(text) or bool(re.fullmatch(rf"{_RUN}|[a-z]{{3,}}", text))


def _known(document: Document, claims: Sequence[Claim], lexicon: Lexicon) -> Iterator[tuple[str, How]]:
    named = {(document.subject, How.KNOWN)}
    named |= {(claim.subject, How.DESCRIBED if claim.kind in _DESCRIBING else How.KNOWN) for claim in claims}
    named |= {(claim.value, How.DESCRIBED) for claim in claims if claim.kind in (Kind.ALIAS, Kind.RELATION)}
    return ((" ".join(name.split()), how) for name, how in named if titles.may_name_a_thing(name, lexicon))


def _set_off(sentences: Sequence[Sentence], lexicon: Lexicon) -> Iterator[tuple[str, How]]:
    joint, team = lexicon.regex(" (?:@{concepts.names.joints}|and) "), lexicon.regex(rf"[A-Z][a-z]+{TEAM}")
    for words in (sentence.words for sentence in sentences if sentence.place != "heading"):
        yield from ((found[0], How.TEAM) for found in team.finditer(words))
        for run in (found[0] for found in lexicon.regex(_NAME).finditer(words) if found.lastgroup):
            first, _, rest = run.partition(" ")
            # "Ask PeopleOps" and "The Help Desk" open sentences.
            opened = [rest] if first.istitle() and rest[:1].isupper() else []
            yield from ((part, How.RUN) for part in (run, *joint.split(run), *opened, run.partition(" and ")[0]))


def _chinese(document: Document, sentences: Sequence[Sentence], lexicon: Lexicon) -> Iterator[tuple[str, How, str]]:
    doc_id = document.doc_id
    yield from ((found[1] or found[2], How.MARKED, doc_id) for found in _HAN_MARKED.finditer(document.text))
    head, breaks = lexicon.regex("@{concepts.chinese.heads}"), lexicon.regex("@{concepts.chinese.breaks}")
    for words in (sentence.words for sentence in sentences):
        if (defined := lexicon.regex(_HAN_DEFINED).match(words)) and not breaks.search(defined[1]):
            yield defined[1], How.DEFINED, doc_id
        for run in _HAN_RUN.finditer(breaks.sub(lambda word: " " * len(word[0]), words)):
            for noun in head.finditer(words, *run.span()):
                for start in range(max(run.start(), noun.start() - _LONGEST_CHINESE), noun.start() - 1):
                    yield words[start : noun.end()], How.AFTER, words[start - 1 : start] or doc_id
                    if start == run.start():
                        yield words[start : noun.end()], How.AT_AN_EDGE, doc_id

"""Names that may be concepts: those that running text sets off, and those that titles, links and claims give."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts import titles
from wiki_pipeline.link.concepts.forms import Pair
from wiki_pipeline.link.concepts.spots import TEAM
from wiki_pipeline.link.names import is_cjk, is_identifier, key, singular
from wiki_pipeline.link.readings import Readings
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document, Sentence
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.scripts import HAN

#: So many documents must name a thing that nothing else vouches for.
DOCUMENTS = 3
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
_LONGEST_CHINESE = 6
_DESCRIBING = (Kind.DEFINITION, Kind.CATEGORY, Kind.ALIAS, Kind.RELATION, Kind.ENDPOINT)


class Candidate(Struct):
    spellings: set[str]
    #: Whether a title, a claim or a person gives it, so that it is an entity whatever the counts say.
    is_known: bool = False
    #: Whether a claim says what it is, or relates it to something else.
    is_described: bool = False
    #: Whether it is the whole text of a link.
    is_linked: bool = False
    #: Whether a sentence gives it as the long or short form of another.
    is_paired: bool = False
    #: Whether documents tell their readers to run it.
    is_command: bool = False


def candidates(tables: Tables, pairs: Iterable[Pair], readings: Readings) -> dict[str, Candidate]:
    """By key. A plural is left to its singular."""
    lexicon = readings.lexicon
    found: dict[str, Candidate] = {}

    def add(name: str) -> Candidate:
        candidate = found.setdefault(key(name), Candidate(set()))
        candidate.spellings.add(name)
        return candidate

    for name in map(singular, _set_off(tables, readings)):
        add(name)
    for name, is_described in _known(tables, lexicon):
        candidate = add(name)
        candidate.is_known = True
        candidate.is_described |= is_described
    for name in (name for pair in pairs for name in (pair.name, pair.other)):
        add(name).is_paired = True
    for name in _commands(tables, lexicon):
        add(name).is_command = True
    linked = {claim.qualifiers.get("text", "") for claim in tables.where(Claim, kind=Kind.LINK)}
    for name in filter(_may_be_linked_name, map(singular, linked)):
        add(name).is_linked = True
    return {
        name_key: candidate
        for name_key, candidate in found.items()
        if candidate.is_known or not (name_key.endswith("s") and name_key[:-1] in found)
    }


def _commands(tables: Tables, lexicon: Lexicon) -> Iterator[str]:
    documents: Counter[str] = Counter()
    for document in tables.where(Document, kind="prose"):
        blocks = (found[1] for found in _SHELL_BLOCK.finditer(document.text))
        documents.update(
            {*_IN_A_SPAN.findall(document.text), *(one for block in blocks for one in _LINE.findall(block))}
        )
    lists = ("concepts.names.shell", "subjects.function_words")
    return (
        name for name, count in documents.items() if count > 1 and not any(lexicon.lists(one, name) for one in lists)
    )


def _may_be_linked_name(text: str) -> bool:
    if is_cjk(text):
        return 2 < len(text) <= _LONGEST_CHINESE + 2 and text.isalnum()
    return is_identifier(text) or bool(re.fullmatch(rf"{_RUN}|[a-z]{{3,}}", text))


def _known(tables: Tables, lexicon: Lexicon) -> Iterator[tuple[str, bool]]:
    prose = {document.doc_id: document.subject for document in tables.where(Document, kind="prose")}
    named = dict.fromkeys(prose.values(), False)
    for claim in (claim for claim in tables.rows(Claim) if claim.doc_id in prose):
        describes = claim.kind in _DESCRIBING
        named[claim.subject] = describes or named.get(claim.subject, False)
        if claim.kind in (Kind.ALIAS, Kind.RELATION):
            named[claim.value] = True
    for name, is_described in named.items():
        if titles.may_name_a_thing(name, lexicon):
            yield " ".join(name.split()), is_described
    yield from ((name, True) for decision in tables.where(Decision, kind="entity") for name in decision.subjects)


def _runs(lexicon: Lexicon, sentence: Sentence) -> list[str]:
    return [found[0] for found in lexicon.regex(_NAME).finditer(sentence.words) if found.lastgroup]


def _set_off(tables: Tables, readings: Readings) -> Iterator[str]:
    lexicon, sentences = readings.lexicon, [row for row in tables.rows(Sentence) if row.place != "heading"]
    joint = lexicon.regex(" (?:@{concepts.names.joints}|and) ")
    documents: dict[str, set[str]] = defaultdict(set)
    for sentence, runs in zip(sentences, readings.each(_runs, zip(sentences)), strict=True):
        for run in runs:
            documents[run].add(sentence.doc_id)
    for run, doc_ids in list(documents.items()):
        first, _, rest = run.partition(" ")
        # "Ask PeopleOps" and "The Help Desk" open sentences.
        for part in {
            *joint.split(run),
            rest if first.istitle() and rest[:1].isupper() else "",
            run.partition(" and ")[0],
        } - {run, ""}:
            documents[part] |= doc_ids
    _add_teams(sentences, lexicon, documents)
    _add_chinese(tables, lexicon, documents)
    by_key: dict[str, set[str]] = defaultdict(set)
    for name, doc_ids in documents.items():
        by_key[key(name).removesuffix("s")] |= doc_ids
    return (name for name in documents if len(by_key[key(name).removesuffix("s")]) > 1)


def _add_teams(sentences: Iterable[Sentence], lexicon: Lexicon, documents: dict[str, set[str]]) -> None:
    """ "Data" is no name without its "team". "The Ledger team" is a mention of Ledger, if that mostly stands alone."""
    teams, team = defaultdict(set), lexicon.regex(rf"([A-Z][a-z]+){TEAM}")
    for sentence in sentences:
        for found in team.finditer(sentence.words):
            teams[found[0], found[1]].add(sentence.doc_id)
    for (name, word), doc_ids in teams.items():
        if 2 * len(doc_ids) > len(documents.get(word, ())):
            documents[name] |= doc_ids


def _add_chinese(tables: Tables, lexicon: Lexicon, documents: dict[str, set[str]]) -> None:
    """What is set off or defined, and what ends in a noun such as 平台 and starts at a word's edge."""
    chinese = {document.doc_id: document for document in tables.where(Document, language="zh")}
    for document in chinese.values():
        for found in _HAN_MARKED.finditer(document.text):
            documents[found[1] or found[2]].add(document.doc_id)
    head, breaks = lexicon.regex("@{concepts.chinese.heads}"), lexicon.regex("@{concepts.chinese.breaks}")
    before: dict[str, set[str]] = defaultdict(set)
    defining, defined = lexicon.regex(rf"([{HAN}]{{2,6}})是[^。，]{{2,40}}@{{subjects.kinds}}[，。]"), set[str]()
    places: dict[str, set[str]] = defaultdict(set)
    for sentence in (row for doc_id in chinese for row in tables.where(Sentence, doc_id=doc_id)):
        words = sentence.words
        if (subject := defining.match(words)) and not breaks.search(subject[1]):
            defined.add(subject[1])
        for run in _HAN_RUN.finditer(breaks.sub(lambda word: " " * len(word[0]), words)):
            for noun in head.finditer(words, *run.span()):
                for start in range(max(run.start(), noun.start() - _LONGEST_CHINESE), noun.start() - 1):
                    name = words[start : noun.end()]
                    # A whole name follows many things. The end of a longer one always follows the same character.
                    before[name].add(words[start - 1 : start] or sentence.doc_id)
                    if start == run.start():
                        places[name].add(sentence.doc_id)
    for name in sorted(defined):
        documents[name] |= {doc_id for doc_id, document in chinese.items() if name in document.text}
    for name, doc_ids in places.items():
        if len(before[name]) >= DOCUMENTS:
            documents[name] |= doc_ids

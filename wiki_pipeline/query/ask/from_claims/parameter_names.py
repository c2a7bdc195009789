"""Which parameter a question means: by its name, or failing that by its description."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from wiki_pipeline.index.terms import words
from wiki_pipeline.link.names import is_identifier, key
from wiki_pipeline.query.ask.understanding.question import Named, Question
from wiki_pipeline.query.ask.understanding.wording import KIND, Token, share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

FIELDS = ("default", "type", "range", "required")

_LONGEST_NAME = 6
_MOST_DESCRIBED = 3
#: How many unexplained words may stand beside a parameter that is named in plain words, with no fact asked.
_LOOSE_WORDS = 3
_LIKENESS = 85


class AskedParameters(NamedTuple):
    entity: Entity
    parameters: list[facts.Parameter]
    #: The tokens that name or describe them.
    positions: Sequence[int]


class _Match(NamedTuple):
    #: 3 when written as code, 2 when called a parameter, 1 for a plain word, 0 for a word such as "type".
    strength: int
    positions: range
    name_key: str


def named(question: Question) -> list[AskedParameters]:
    """The parameters that the question names, of the entities that it names."""
    found: list[tuple[_Match, Named, AskedParameters]] = []
    for owner in question.names:
        for entity in owner.entities:
            known = question.tables.memo(_by_name, entity.entity_id, question.language)
            for match in _matches(question, known, owner.positions):
                parameters = _as_spelt(question, match, known[match.name_key])
                meant = AskedParameters(entity, parameters, match.positions)
                if _is_meant(question, owner, match, meant):
                    found.append((match, owner, meant))
    if not found:
        return []
    best = max((match.strength, owner.strength) for match, owner, _ in found)
    # "The default of policy when redis_host is set" is about the plainer of its two parameters.
    kept = [
        (match, meant)
        for match, owner, meant in found
        if (match.strength >= min(best[0], 2) or _is_listed(question, match)) and owner.strength == best[1]
    ]
    explained = {at for _, meant in kept for at in meant.positions}
    described = terms_of(" ".join(_about(meant) for _, meant in kept))
    for at in question.unexplained(explained | question.in_names):
        if question.is_name_like(at) and not question.tokens[at].occurs_in(described):
            return []
    return [meant for _, meant in kept]


def _is_listed(question: Question, match: _Match) -> bool:
    beside = question.word(match.positions.start - 1), question.word(match.positions.stop)
    return match.strength > 0 and any(word in question.wording.words["conjunctions"] for word in beside)


def after_default(question: Question) -> list[int]:
    """In "the default path of relay", the word that is a parameter's name although questions use it too."""
    return [
        cue.end
        for cue in question.cues
        if "default" in cue.meanings
        and cue.end in question.in_cues
        and question.word(cue.end + 1) in question.wording.prepositions
        and not any(question.means(cue.end, meaning) for meaning in ("parameter", "parameters", "default"))
        and question.word(cue.end) not in question.wording.words["filler"]
    ]


def _matches(question: Question, known: Collection[str], taken: Collection[int]) -> Iterator[_Match]:
    start = 0
    while start < len(question.tokens):
        longest = None
        for end in range(start + 1, min(start + _LONGEST_NAME, len(question.tokens)) + 1):
            if end - 1 in taken:
                break
            if (name_key := parameter_key(question.span(start, end))) in known:
                longest = _Match(_strength(question, start, end), range(start, end), name_key)
        if longest:
            yield longest
        start = longest.positions.stop if longest and longest.strength else start + 1


def _strength(question: Question, start: int, end: int) -> int:
    if any(token.code_like for token in question.tokens[start:end]):
        return 3
    if is_called_parameter(question, start, end) or start in after_default(question):
        return 2
    is_subject = question.word(start - 1) in question.wording.words["auxiliaries"] and end in question.in_cues
    return int(is_subject or any(at not in question.in_cues for at in range(start, end)))


def is_called_parameter(question: Question, start: int, end: int) -> bool:
    """As in "the timeout option", or "the default of timeout in ..."."""
    if question.tokens[start].han or question.word(start) in question.wording.determiners:
        return False
    if question.means(start - 1, "parameter") or question.means(end, "parameter"):
        return not question.means(start, "filler")
    prepositions = question.wording.prepositions
    return question.word(start - 1) in prepositions and question.word(end) in prepositions


def _is_meant(question: Question, owner: Named, match: _Match, meant: AskedParameters) -> bool:
    explained = {*owner.positions, *match.positions}
    others = [other for other in question.names if explained.isdisjoint(other.positions)]
    if any(other.strength > owner.strength for other in others):
        return False
    meanings = question.meanings(explained)
    asks_fact = not meanings.isdisjoint(FIELDS)
    left = question.unexplained(explained)
    if not owner.strength and left:
        return False
    if not asks_fact and not meanings.isdisjoint(("why", "failure")):
        return False
    if match.strength == 0:
        return not left and _is_noun(question, owner, match, asks_fact or "meaning" in meanings)
    if not asks_fact:
        loose = sum(token.weight for token in question.at(left))
        if ("how" in meanings and loose) or loose > _LOOSE_WORDS * match.strength:
            return False
    beside = question.modifiers(owner.start, owner.end) if owner.strength < 2 else []
    if match.strength < 3:
        beside += question.modifiers(match.positions.start, match.positions.stop)
    beside = [at for at in beside if at not in explained]
    return not beside or share(question.at(beside), question.wording.name_terms(_about(meant))) == 1


def _is_noun(question: Question, owner: Named, match: _Match, is_asked_about: bool) -> bool:
    """Whether a word that questions use, such as "type" or "path", here means the parameter of that name."""
    first = match.positions[0]
    if question.language == "zh":
        return not question.tokens[first].han
    if any(question.means(first, meaning) for meaning in ("filler", "parameters", "parameter", "endpoints")):
        return False
    beside_owner = first == owner.end and question.means(first, KIND)  # "the relay service"
    inside_owner = "in" in map(question.word, range(match.positions.stop, owner.start))
    return not beside_owner and (is_asked_about or inside_owner)


def described(question: Question) -> list[AskedParameters]:
    """The parameters whose name and description hold all that the question says beside its entity."""
    for owner in sorted(question.names, key=lambda name: -name.strength)[:1]:
        positions = question.unexplained(owner.positions)
        tokens = question.at(positions)
        if not owner.strength or not tokens or any(token.code_like for token in tokens):
            continue
        if len(positions) == 1 and is_called_parameter(question, positions[0], positions[0] + 1):
            continue
        entity = owner.entities[0]
        scored = []
        for parameter in of_entity(question.tables, entity.entity_id, question.language):
            name_terms = question.wording.name_terms(parameter.name)
            in_name = share(tokens, name_terms)
            enough = in_name or sum(token.weight for token in tokens) >= 2
            if enough and share(tokens, name_terms | terms_of(_description(parameter))) == 1:
                scored.append(((in_name, len(words(parameter.name)) == 1 and in_name > 0), parameter))
        best = [parameter for score, parameter in scored if score == max(score for score, _ in scored)]
        if 0 < len(best) <= _MOST_DESCRIBED:
            return [AskedParameters(entity, best, positions)]
    return []


def ownerless(question: Question) -> list[AskedParameters]:
    """Every entity's parameter of the name, when the question names no owner, or names it in part."""
    tables, left = question.tables, question.unexplained()
    if len(left) > _LONGEST_NAME or (question.in_names and "list" not in question.meanings()):
        return []
    spans = [range(first, last + 1) for first in left for last in left if 0 <= last - first < _LONGEST_NAME]
    for span in sorted(spans, key=len, reverse=True):
        rest, meanings = question.at(at for at in left if at not in span), question.meanings(span)
        if question.tokens[span[0]].code_like:
            rest = [token for token in rest if token.folded not in question.wording.words["bounds"]]
        is_bare_code = not rest and question.tokens[span[0]].code_like and meanings.isdisjoint(("how", "why"))
        if meanings.isdisjoint((*FIELDS, "parameter")) and not is_bare_code:
            continue
        name_key = parameter_key(question.span(span.start, span.stop))
        owners = [tables.get(Entity, entity_id) for entity_id in tables.memo(_owners).get(name_key, ())]
        if rest:
            owners = [one for one in owners if _is_called(one, rest)]
        if owners:
            return [
                AskedParameters(entity, tables.memo(_by_name, entity.entity_id, question.language)[name_key], span)
                for entity in sorted(owners, key=lambda entity: entity.name.casefold())
            ]
    return []


def resembling(question: Question) -> list[str]:
    """The parameters that an identifier may be a misspelling of: the named entities', or else anyone's."""
    from rapidfuzz import fuzz, process

    typed = [token.text for token in question.at(question.unexplained(question.in_names)) if token.code_like]
    if not typed:
        return []
    owners = {entity.entity_id for name in question.sure_names for entity in name.entities}
    claims = question.tables.where(Claim, kind=Kind.PARAMETER)
    names = sorted({claim.value for claim in claims if not owners or claim.entity_id in owners})
    near = (process.extractOne(text, names, scorer=fuzz.ratio, score_cutoff=_LIKENESS) for text in typed)
    return [found[0] for found in near if found and found[0] not in typed]


def _is_called(entity: Entity, tokens: list[Token]) -> bool:
    """In plain words "the gateway" may be the API Gateway, but `proxy` is not `ai-proxy`."""
    names = [name for name in (entity.name, *entity.aliases) if not is_identifier(name)]
    return not any(token.code_like for token in tokens) and share(tokens, terms_of(" ".join(names))) == 1


def parameter_key(name: str) -> str:
    return key(name.replace("[]", ""))


def of_entity(tables: Tables, entity_id: str, language: str) -> list[facts.Parameter]:
    return tables.memo(_own_page_first, entity_id, language)


def _own_page_first(tables: Tables, entity_id: str, language: str) -> list[facts.Parameter]:
    """An entity's own page describes a parameter better than a page that mentions it in passing."""

    def rank(claim: Claim) -> tuple[bool, ...]:
        document = tables.get(Document, claim.doc_id)
        return document.language != language, document.subject != claim.subject

    return [
        replace(
            parameter,
            claims=tuple(sorted(parameter.claims, key=rank)),
            defaults=tuple(sorted(parameter.defaults, key=lambda fact: min(map(rank, fact.claims)))),
        )
        for parameter in facts.parameters(tables, entity_id, language)
    ]


def _by_name(tables: Tables, entity_id: str, language: str) -> Mapping[str, list[facts.Parameter]]:
    """A nested parameter is found by any tail of its dotted name that is no other's whole name."""
    whole, tails = defaultdict(list), defaultdict(list)
    for parameter in of_entity(tables, entity_id, language):
        whole[parameter_key(parameter.name)].append(parameter)
        for name_key in _keys(parameter.name, parameter.scope):
            tails[name_key].append(parameter)
    return dict(tails) | dict(whole)


def _keys(name: str, scope: str | None) -> set[str]:
    """In a configuration file, a key's scope is the path of the keys above it."""
    parts = [*(scope or "").split("."), *name.split(".")]
    return {parameter_key(".".join(filter(None, parts[first:]))) for first in range(len(parts))}


def _as_spelt(question: Question, match: _Match, namesakes: list[facts.Parameter]) -> list[facts.Parameter]:
    """Those that the question singles out, by exact spelling or by naming their scope or parent."""
    spelling = question.span(match.positions.start, match.positions.stop)
    namesakes = [parameter for parameter in namesakes if parameter.name == spelling] or namesakes
    if len(namesakes) == 1:
        return namesakes
    rest = question.at(question.unexplained({*match.positions, *question.in_names}))
    places = [share(rest, terms_of(f"{one.scope or ''} {one.name.rpartition('.')[0]}")) for one in namesakes]
    return [one for one, place in zip(namesakes, places, strict=True) if place == max(places)]


def is_parameter(tables: Tables, name: str) -> bool:
    return parameter_key(name) in tables.memo(_owners)


def _owners(tables: Tables) -> Mapping[str, Collection[str]]:
    owners: dict[str, dict[str, None]] = defaultdict(dict)
    for claim in tables.where(Claim, kind=Kind.PARAMETER):
        for name_key in _keys(claim.value, None):
            owners[name_key][claim.entity_id] = None
    return dict(owners)


def _description(parameter: facts.Parameter) -> str:
    return " ".join([parameter.name, *(claim.qualifiers.get("effect", "") for claim in parameter.claims)])


def _about(meant: AskedParameters) -> str:
    """All that is said where the parameters are described, and what their entity is called."""
    claims = (claim for parameter in meant.parameters for claim in parameter.claims)
    said = (f"{claim.quote} {claim.qualifiers.get('scope', '')}" for claim in claims)
    return " ".join([meant.entity.name, meant.entity.category or "", *meant.entity.aliases, *said])

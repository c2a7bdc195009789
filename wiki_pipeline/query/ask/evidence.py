"""Whether the passages that search found are about what was asked. Something is always nearest."""

import re
from typing import NamedTuple

from wiki_pipeline.link.names import key
from wiki_pipeline.query.ask import parameter_names, provenance
from wiki_pipeline.query.ask.parameter_names import FIELDS
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.wording import KIND, Token, is_relation, share, spells, spells_entity, terms_of, tokenise
from wiki_pipeline.query.search import SearchResult, SearchResults
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

#: With this share of the question's own words in one passage, the words that are missing are only wording.
_MOSTLY = 0.66
#: The passages together must hold more than this, whatever search makes of them.
_PARTLY = 0.5
_TOGETHER = 3
_LONGEST_NAME = 2
#: A passage this near in meaning may say it in other words.
_NEAR = 0.3


class Passage(NamedTuple):
    result: SearchResult
    section_id: str
    #: With its headings and its document's title.
    text: str

    @property
    def terms(self) -> frozenset[str]:
        return terms_of(self.text)


def bearing_on(question: Question, found: SearchResults) -> list[Passage]:
    """The passages that can answer, best first. None means "not found"."""
    passages = _about(question, [_passage(question.tables, result) for result in found.results], found)
    is_enough = passages and _suffice(question, passages, found) and _say_more_than_names(question, passages, found)
    return passages if is_enough else []


def _passage(tables: Tables, result: SearchResult) -> Passage:
    text = " ".join([result.title, *result.heading_path, result.text])
    return Passage(result, tables.get(Chunk, result.chunk_id).section_id, text)


def _suffice(question: Question, passages: list[Passage], found: SearchResults) -> bool:
    asked = [token for token in question.content() if token.text not in found.corrected] or question.content()
    if any(share(asked, passage.terms) >= _MOSTLY for passage in passages):
        return True
    # A name makes every passage of its page near, whatever is asked.
    if not question.in_names and passages[0].result.nearness >= _NEAR and share(asked, passages[0].terms):
        return True
    together = frozenset().union(*(passage.terms for passage in passages[:_TOGETHER]))
    return found.relevant and share(asked, together) > _PARTLY


def _say_more_than_names(question: Question, passages: list[Passage], found: SearchResults) -> bool:
    """A page that only names the thing is no answer to "what is its timeout?", nor is another's timeout."""
    entities = [name.entities[0] for name in question.sure_names]
    asked = _sought(question)
    if not entities or not asked:
        return True
    for passage in passages:
        terms = question.wording.name_terms(passage.text)
        if any(token.occurs_in(terms) or found.corrected.get(token.text) in terms for token in asked) and any(
            _is_about(question.tables, passage, entity) or spells_entity(passage.text, entity) for entity in entities
        ):
            return True
    return False


def _sought(question: Question) -> list[Token]:
    """The words for a property or an action, one of which an answer must hold. An open question has none."""
    words, meanings = question.wording.words, question.meanings()
    left = question.at(question.unexplained(question.in_names))
    kinds = {at for at in range(len(question.tokens)) if question.means(at, KIND)}
    asked = question.content(question.in_names | kinds)
    if "how" in meanings:
        said = [group for group in words["synonyms"].values() if any(spells(question.text, one) for one in group)]
        return [*asked, *tokenise(" ".join(one for group in said for one in group))] if said and left else []
    is_personal = any(token.folded in question.wording.people for token in question.tokens)
    # A longer question may lead from the named thing to another, whose page holds the answer.
    is_short = 0 < sum(token.weight for token in left) <= _LONGEST_NAME
    asks_property = is_short and "property" in meanings and not is_personal
    return asked if asks_property or (provenance.ASKED & meanings and not left) else []


def _about(question: Question, passages: list[Passage], found: SearchResults) -> list[Passage]:
    """Those that hold the names that the question holds."""
    left = question.unexplained(question.in_names)
    names = question.sure_names
    modifiers = [at for name in names for at in question.modifiers(name.start, name.end) if at < name.start]
    # In "my payroll password", a word that no source holds says which password is meant.
    modifiers += [
        at
        for at in left
        if question.tokens[at].text in found.unknown
        and question.word(at - 1) in question.wording.determiners
        and at + 1 in left
    ]
    # In "what does billing depend on?", the words beside the verb are a name, however they are written.
    about_graph = any(map(is_relation, question.meanings())) or {"failure", "impact"} <= question.meanings()
    could_be_name = 1 <= sum(token.weight for token in question.at(left)) <= _LONGEST_NAME
    if about_graph and not names and could_be_name and left[-1] - left[0] < len(left):
        spoken = question.span(left[0], left[-1] + 1)
        passages = [one for one in passages if terms_of(found.corrected.get(spoken, spoken)) <= one.terms]
    essential = question.at([*filter(question.is_name_like, left), *modifiers])
    if thing := _unknown_thing(question):
        passages = [p for p in passages if spells(p.text, thing[1]) or key(thing[0]) in key(p.result.title)]
    is_coded = any(token.code_like for token in essential)
    asks_fact = not question.meanings().isdisjoint((*FIELDS, "parameter"))
    is_of_one_name = len(names) == 1 and (len(left) == 1 or names[0].strength > 1)
    if asks_fact or (is_coded and is_of_one_name and "how" not in question.meanings()):
        return _stating_fact(question, passages, essential)
    is_there = all(
        any(_holds(one.text, token) or found.corrected.get(token.text) in one.terms for one in passages)
        for token in essential
    )
    return passages if is_there else []


def _stating_fact(question: Question, passages: list[Passage], essential: list[Token]) -> list[Passage]:
    """One fact is stated in one place, which names both the thing and what it belongs to."""
    names, is_coded = question.sure_names, any(token.code_like for token in essential)
    needs_sign = "default" in question.meanings() and not is_coded
    signs = question.wording.words["evidence"]["default"] if needs_sign else [""]
    owners = [name.entities[0] for name in names if name.strength == max(one.strength for one in names)]
    # In "the default TTL of `relay`", the plainer name says what is asked for.
    lesser = [at for name in names if name.entities[0] not in owners for at in name.positions]
    left = [*question.unexplained(question.in_names), *lesser]
    if everyday := parameter_names.after_default(question):
        # A table would have given the parameter. It holds a word like "type" only in its header.
        left, passages = [*left, *everyday], [one for one in passages if one.result.modality != "table"]

    def states_it(text: str) -> bool:
        return (
            all(_holds(text, token) for token in essential)
            and any(sign in text.casefold() for sign in signs)
            and (is_coded or not left or share(question.at(left), terms_of(text)) >= _MOSTLY)
        )

    def places(passage: Passage) -> list[str]:
        if not owners or any(_is_about(question.tables, passage, owner) for owner in owners):
            return [passage.text]
        lines = re.split(r"\n\n|\n(?=\s*[-*|])", passage.result.text)
        return [line for line in lines if any(spells_entity(line, owner) for owner in owners)]

    return [passage for passage in passages if any(map(states_it, places(passage)))]


def _unknown_thing(question: Question) -> tuple[str, str] | None:
    """Of a question about "the login service" alone, which is no entity: "login" and "login service"."""
    left = question.unexplained()
    if question.in_names or not left or left[-1] - left[0] >= len(left):
        return None
    kind = next((cue for cue in question.cues if cue.start == left[-1] + 1 and KIND in cue.meanings), None)
    is_listing = any(question.means(at, "list") for at in range(left[0]))
    if not kind or is_listing or any(token.code_like for token in question.at(left)):
        return None
    opened = question.language == "zh" or not left[0] or question.word(left[0] - 1) in question.wording.determiners
    if not opened or (len(left) > 1 and question.language != "zh") or "how" in question.meanings():
        return None
    return question.span(left[0], kind.start), question.span(left[0], kind.end)


def _holds(text: str, token: Token) -> bool:
    return spells(text, token.text) if token.code_like else token.occurs_in(terms_of(text))


def _is_about(tables: Tables, passage: Passage, entity: Entity) -> bool:
    """Whether it is on the entity's own page, or in a section that describes it."""
    subject = tables.get(Document, passage.result.doc_id).subject
    return any(
        claim.section_id == passage.section_id or (claim.doc_id, claim.subject) == (passage.result.doc_id, subject)
        for claim in tables.where(Claim, entity_id=entity.entity_id)
    )

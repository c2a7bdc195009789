"""Answers from the kinds of claim that are known by their declaration alone."""

from collections.abc import Sequence

from wiki_pipeline.link.names import key
from wiki_pipeline.query.ask.reply import Reply, filled, is_retired, one_line
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import FILLER, KIND, Token, share, terms_of
from wiki_pipeline.render.inputs.facts import Fact, fold_declared
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.vocabulary.kinds import Declaration, declared, in_language


def answer(question: Question, reply: Reply) -> None:
    """When the question holds one name, a kind's words, and at most words that pick among its claims."""
    kinds, meanings = declared(reply.vocabulary), question.meanings()
    asked = [name for name, kind in kinds.items() if kind.is_generic and name in meanings]
    if not asked or len(question.sure_names) != 1:
        return
    if any(cue.meanings.isdisjoint((*asked, FILLER, KIND, "pages", "list")) for cue in question.cues):
        return
    left = question.at(question.unexplained(question.in_names))
    if is_agent(question):
        for name in () if left else asked:
            _whose_value_is(reply, kinds[name], question.sure_names[0].entities[0])
        return
    for name in dict.fromkeys(other for one in asked for other in (one, *kinds[one].answered_with)):
        if name in kinds:
            say(reply, kinds[name], question.sure_names[0].entities[0], left)


def head_lines(reply: Reply, entity: Entity) -> None:
    """The facts that a page shows under its title."""
    for kind in declared(reply.vocabulary).values():
        if kind.shown == "fact":
            say(reply, kind, entity)


def is_agent(question: Question) -> bool:
    """Whether its name is the value of the claims that it asks for, as in "What does Finance own?"."""
    at = question.sure_names[0].start - 1
    return question.word(at - (question.word(at) in question.wording.determiners)) in ("by", "does", "do")


def _whose_value_is(reply: Reply, kind: Declaration, agent: Entity) -> None:
    names = set(map(key, (agent.name, *agent.aliases)))
    claims = [claim for claim in reply.tables.where(Claim, kind=kind.name) if key(claim.value) in names]
    for entity_id in dict.fromkeys(claim.entity_id for claim in claims if not is_retired(reply.tables, claim.doc_id)):
        say(reply, kind, reply.tables.get(Entity, entity_id))


def say(reply: Reply, kind: Declaration, entity: Entity, left: Sequence[Token] = ()) -> None:
    def item(fact: Fact) -> str:
        claim = fact.claims[0]
        value, *others = kind.stated(claim.value, claim.qualifiers).items()
        details = separator.join(f"{field.replace('_', ' ')}{colon}{one_line(words)}" for field, words in others)
        return one_line(value[1]) + (f" ({details})" if details else "")

    separator, colon = reply.labels("separator"), reply.labels("colon")
    claims = reply.tables.where(Claim, entity_id=entity.entity_id)
    found = fold_declared(reply.tables, kind, claims, reply.language)
    found = [fact for fact in found if not left or share(left, terms_of(fact.text)) == 1]
    if found:
        values = {"entity": reply.about(entity), "value": separator.join(map(item, found))}
        if own := in_language(kind.answer, reply.language):
            sentence = filled(own, values, "kinds")
        else:
            sentence = reply.phrase("declared", title=literal(kind.title_in(reply.language)), **values)
        reply.say(f"{sentence} {reply.cite(claim for fact in found for claim in fact.claims)}")

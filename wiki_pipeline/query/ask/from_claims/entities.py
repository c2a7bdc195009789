"""Answers about an entity as a whole: what it is, and its aliases, parameters, endpoints and warnings."""

from wiki_pipeline.query.ask.from_claims import page_head, parameter_names, parameters
from wiki_pipeline.query.ask.reply import Reply, one_line
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import FILLER, KIND, share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.render.writing.escaping import code
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity

_MOST_NAMESAKES = 3
#: The cues of a question that asks only what something is.
_DEFINING = {FILLER, KIND, "meaning", "compare", "category", "type", "section:alert"}


def answer(question: Question, reply: Reply) -> None:
    """Only when the question holds nothing but names and cues."""
    names = question.names if question.in_names else question.names[:1]
    named = {at for name in names for at in name.positions}
    meanings = question.meanings(named)
    left = question.at(question.unexplained(named))
    categories = " ".join(name.entities[0].category or "" for name in names)
    if not names or (left and share(left, terms_of(categories)) < 1):
        return
    one_within_other = len(names) == 2 and question.word(names[0].end) in question.wording.prepositions
    if "default" in meanings and (one_within_other or parameter_names.after_default(question)):
        return  # one parameter is asked for, and the entity has none of that name
    if one_within_other and question.word(names[0].start - 1) in question.wording.words["indefinite"]:
        names = names[:1]  # "What is a shard in Searchlight?"
    for name in names:
        for entity in name.entities[:_MOST_NAMESAKES]:
            if "warnings" in meanings:
                _warnings(reply, entity)
            elif "aliases" in meanings:
                page_head.aliases(reply, entity)
            elif "endpoints" in meanings:
                _endpoints(reply, entity)
            elif not meanings.isdisjoint(("parameters", "parameter", "required", "default")):
                parameters.all_of(question, reply, entity)
            elif _asks_definition(question, named) and (len(names) == 1 or "compare" in meanings):
                page_head.tell(reply, entity, with_category=not meanings.isdisjoint(("category", "type")))
    if reply.paragraphs:
        reply.warn()


def _asks_definition(question: Question, named: set[int]) -> bool:
    if question.is_reworded:  # "Who calls payments?" is about the Payment Service. "What are payments?" need not be.
        return False
    cues = question.wording.cues(question.tokens, named)
    comparing = {"path"} if "compare" in question.meanings() else set()
    asks_more = "open" in question.meanings() or (
        "list" in question.meanings() and "compare" not in question.meanings()
    )
    return not asks_more and all(cue.meanings & (_DEFINING | comparing) for cue in cues)


def _warnings(reply: Reply, entity: Entity) -> None:
    for fact in facts.warnings(reply.tables, entity.entity_id, reply.language):
        reply.about(entity)
        reply.warning(fact)


def _endpoints(reply: Reply, entity: Entity) -> None:
    found = facts.facts(reply.tables, entity.entity_id, [Kind.ENDPOINT], reply.language)
    _list_endpoints(reply, entity, found)


def endpoint(question: Question, reply: Reply) -> None:
    """What one endpoint does, when the question gives its path."""
    paths = [token for token in question.tokens if token.text.startswith("/")]
    if not paths or not question.meanings().isdisjoint(("how", "why", "warnings")):
        return
    claims = [claim for claim in reply.tables.where(Claim, value=paths[0].text) if claim.kind == Kind.ENDPOINT]
    methods = {claim.qualifiers.get("method", "").casefold() for claim in claims}
    left = [token for token in question.at(question.unexplained(question.in_names)) if token != paths[0]]
    if any(token.folded not in methods for token in left):
        return
    for entity_id in dict.fromkeys(claim.entity_id for claim in claims):
        found = [
            fact
            for fact in facts.facts(reply.tables, entity_id, [Kind.ENDPOINT], reply.language)
            if fact.claims[0].value == paths[0].text
            and (not left or any(token.folded in fact.text.casefold().split() for token in left))
        ]
        _list_endpoints(reply, reply.tables.get(Entity, entity_id), found)
    reply.warn()


def _list_endpoints(reply: Reply, entity: Entity, found: list[facts.Fact]) -> None:
    def item(fact: facts.Fact) -> str:
        claim = next((claim for claim in fact.claims if "effect" in claim.qualifiers), fact.claims[0])
        effect = one_line(claim.qualifiers.get("effect", ""))
        return f"{code(fact.text)}{reply.labels('colon') if effect else ''}{effect} {reply.cite([claim])}"

    if found:
        reply.say(reply.phrase("endpoints", entity=reply.about(entity)))
        reply.list_items(map(item, found), len(found))

"""Answers that list a category."""

from collections import defaultdict
from collections.abc import Mapping

from wiki_pipeline.link.categories import normalise
from wiki_pipeline.query.ask.question import Question
from wiki_pipeline.query.ask.reply import Reply, is_archived
from wiki_pipeline.query.ask.wording import Token, share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary


def category(question: Question, reply: Reply) -> None:
    """Every category whose name holds all that the question says: "services" lists each kind of service."""
    called = {at for at in range(len(question.tokens)) if question.means(at, "category")}
    asked = question.content(called)
    if not asked or not _wants_list(question, asked) or not question.meanings().isdisjoint(("how", "why")):
        return
    spoken = question.text[asked[0].start : asked[-1].end]
    translated = terms_of(normalise(spoken, reply.vocabulary))
    categories = reply.tables.memo(_members, reply.vocabulary)
    for name, members in categories.items():
        wordings = terms_of(" ".join({name, *(claim.value for claim in members.values())}))
        if share(asked, wordings) == 1 or (translated and translated <= terms_of(name)):
            entities = [reply.tables.get(Entity, entity_id) for entity_id in members]
            entities.sort(
                key=lambda e: (is_archived(reply.tables, members[e.entity_id].doc_id), e.name.casefold())
            )
            reply.say(reply.phrase("members", name=literal(name)))
            items = (f"{literal(e.name)} {reply.cite([members[e.entity_id]])}" for e in entities)
            reply.list_items(items, len(entities))


def _wants_list(question: Question, asked: list[Token]) -> bool:
    return not question.meanings().isdisjoint(("list", "category")) or asked[-1].folded.endswith("s")


def _members(tables: Tables, vocabulary: Vocabulary) -> Mapping[str, Mapping[str, Claim]]:
    """For each category, its entities and the claim that puts each there."""
    members: dict[str, dict[str, Claim]] = defaultdict(dict)
    for claim in tables.where(Claim, kind=Kind.CATEGORY):
        members[normalise(claim.value, vocabulary)].setdefault(claim.entity_id, claim)
    return dict(sorted(members.items()))

"""The answer to "what is X?": what the head of its page says."""

import re

from wiki_pipeline import markup
from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.link.concepts.copies import near_copies
from wiki_pipeline.link.concepts.statements import precedence
from wiki_pipeline.link.names import key
from wiki_pipeline.query.ask.from_claims import declared
from wiki_pipeline.query.ask.reply import LOOSE, Reply, cleaned, is_retired, one_line, with_inline_links
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.render.inputs.definitions import best_first
from wiki_pipeline.render.parts import disputes
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity

_MOST_DEFINITIONS, _MOST_STATEMENTS = 2, 3


def tell(reply: Reply, entity: Entity, with_category: bool) -> None:
    before = len(reply.paragraphs)
    for fact in _facts(reply, entity, Kind.CATEGORY) if with_category else ():
        sentence = reply.phrase("category", entity=reply.about(entity), value=literal(fact.text))
        reply.say(f"{sentence} {reply.cite(fact.claims)}")
    if not (_definitions(reply, entity) or _opening(reply, entity) or _statements(reply, entity)):
        reply.confidence = LOOSE
    if len(reply.paragraphs) > before:
        reply.about(entity)
        declared.head_lines(reply, entity)
        for dispute in reply.tables.memo(disputes.by_entity).get(entity.entity_id, ()):
            reply.dispute(dispute)


def aliases(reply: Reply, entity: Entity) -> None:
    claims = reply.tables.where(Claim, entity_id=entity.entity_id)
    naming = [claim for claim in claims if claim.kind in (Kind.ALIAS, Kind.NAME)]
    others: dict[str, Claim] = {}
    for claim in sorted(naming, key=lambda claim: claim.kind != Kind.ALIAS):
        for name in (claim.value, claim.subject):
            if name != entity.name and (claim.kind == Kind.ALIAS or key(name) != key(entity.name)):
                others.setdefault(name, claim)
    if others:
        names = (f"{literal(name)} {reply.cite([claim])}" for name, claim in others.items())
        reply.say(reply.phrase("aliases", entity=reply.about(entity), value=reply.labels("separator").join(names)))


def _facts(reply: Reply, entity: Entity, kind: str) -> list[facts.Fact]:
    return facts.facts(reply.tables, entity.entity_id, [kind], reply.language)


def _current(reply: Reply, entity: Entity, kind: str) -> list[Claim]:
    """Retired documents speak only where no other does."""
    claims = [claim for fact in _facts(reply, entity, kind) for claim in fact.claims]
    return [claim for claim in claims if not is_retired(reply.tables, claim.doc_id)] or claims


def _definitions(reply: Reply, entity: Entity) -> bool:
    claims = _current(reply, entity, Kind.DEFINITION)
    for fact in best_first(reply.tables, claims, reader(reply.home))[:_MOST_DEFINITIONS]:
        claim = fact.claims[0]
        is_prose = not re.match(r"\s*\||\w+:", claim.quote)
        reply.quote(_quote(reply, claim) if is_prose else one_line(claim.value), reply.cite(fact.claims))
    return bool(claims)


def _opening(reply: Reply, entity: Entity) -> bool:
    """What a page with no defining sentence begins with. A search may well find better."""
    for fact in _facts(reply, entity, Kind.PASSAGE):
        if fact.claims[0].qualifiers.get("modality", "text") == "text":
            reply.quote(fact.claims[0].quote, reply.cite(fact.claims[:1]))
            reply.confidence = LOOSE
            return True
    return False


def _statements(reply: Reply, entity: Entity) -> bool:
    claims = sorted(_current(reply, entity, Kind.STATEMENT), key=precedence)
    if lines := near_copies(claims, lambda claim: markup.plain(claim.value))[:_MOST_STATEMENTS]:
        aliases(reply, entity)  # a long form may be all that the asker wants
        reply.say(reply.phrase("undefined", entity=reply.about(entity)))
        items = (f"{one_line(cleaned(_quote(reply, line[0])))} {reply.cite(line)}" for line in lines)
        reply.list_items(items, len(lines))
    return bool(lines)


def _quote(reply: Reply, claim: Claim) -> str:
    if claim.is_reworded:
        return claim.value
    return with_inline_links(reply.tables.get(Document, claim.doc_id).text, claim.char_start, claim.char_end)

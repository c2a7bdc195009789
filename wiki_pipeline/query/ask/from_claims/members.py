"""Answers to "which plugins do rate limiting?": the members of a category whose definitions say so."""

from wiki_pipeline.query.ask.from_claims import browse
from wiki_pipeline.query.ask.from_prose.reading import Evidence
from wiki_pipeline.query.ask.reply import LOOSE, Reply, cleaned, one_line
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import share, terms_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs import facts
from wiki_pipeline.store.tables.knowledge import Entity

_MOST_READ = 20
#: A definition must hold this share of what is asked for, and the reader must not find it this far below the best.
_MOSTLY, _MARGIN = 0.66, 6.0


def answer(question: Question, reply: Reply, evidence: Evidence) -> None:
    if not question.meanings().isdisjoint(("how", "why", "denial")):
        return
    members, after = browse.category_asked_for(question, reply)
    asked = question.content(range(after))
    defined = []
    for entity_id in members if asked else ():
        definitions = facts.facts(reply.tables, entity_id, [Kind.DEFINITION], reply.language)
        for fact in definitions[:1]:
            if (held := share(asked, terms_of(fact.text))) >= _MOSTLY:
                defined.append((held, reply.tables.get(Entity, entity_id), fact))
    defined = sorted(defined, key=lambda found: (-found[0], found[1].name.casefold()))[:_MOST_READ]
    if defined and evidence.reading.has_model:
        scores = evidence.reading.reader.scores(question.text, [fact.text for _, _, fact in defined])
        ranked = sorted(zip(scores, defined, strict=True), key=lambda pair: -pair[0])
        defined = [found for score, found in ranked if score >= max(max(scores) - _MARGIN, 0)]
    if len(defined) > 1:
        reply.confidence = max(evidence.confidence, LOOSE)
        items = (
            f"{reply.about(entity)}{reply.labels('colon')}{one_line(cleaned(fact.text))} {reply.cite(fact.claims[:1])}"
            for _, entity, fact in defined
        )
        reply.list_items(items, len(defined))

"""Answers from the graph: what relates to an entity, what its failure reaches, and paths."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from wiki_pipeline.query import graph
from wiki_pipeline.query.ask.from_claims import browse
from wiki_pipeline.query.ask.reply import LOOSE, MOST_LISTED, Reply, is_retired
from wiki_pipeline.query.ask.understanding.question import Named, Question
from wiki_pipeline.query.ask.understanding.wording import Cue, is_relation
from wiki_pipeline.records import Kind
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Conflict, Entity
from wiki_pipeline.store.tableset import Tables

#: Unexplained words that a question about relations may hold, such as "tonight".
_LOOSE_WORDS = 2
_CLAIMS_CITED = 3
_OTHER_MATTERS = ("compare", "default", "idioms", "parameter", "parameters", "range", "endpoints", "section:example")


def answer(question: Question, reply: Reply) -> None:
    if any(_is_verb(question, cue) and _is_denied(question, cue) for cue in question.cues) and _unrelated(
        question, reply
    ):
        return
    names = question.sure_names
    left = question.unexplained(question.in_names)
    if not names or any(map(question.is_name_like, left)):
        return
    if any(question.modifiers(name.start, name.end) for name in names if name.strength < 2):
        return
    meanings = question.meanings()
    loose = sum(token.weight for token in question.at(left))
    verbs = [cue for cue in question.cues if _is_verb(question, cue)]
    seeks_remedy = not meanings.isdisjoint(("how", "section:mitigation", "section:diagnosis", "section:response"))
    # An edge does not say why it is there; the sentence that states it may.
    if "why" in meanings or not meanings.isdisjoint(_OTHER_MATTERS) or loose > _LOOSE_WORDS:
        return
    if not seeks_remedy and ("impact" in meanings or "failure" in meanings):
        if not loose or _asks_what_follows(question):
            _failure(question, reply, names)
    elif len(names) > 1 and verbs and not loose:
        _stated_between(question, reply, names, verbs[0])
    elif len(names) > 1 and not loose and ("path" in meanings or "open" in meanings):
        _path(question, reply, names[0].entities[0], names[-1].entities[0])
    elif verbs and not loose and not seeks_remedy and len(names) == 1 and not _is_denied(question, verbs[0]):
        # "What should I use instead of X?" is about replacing, which is the more telling of its two cues.
        verb = max(verbs, key=lambda cue: (_predicate(cue) != "depends_on", cue.end - cue.start))
        _related(question, reply, names[0], verb)
    elif "path" in meanings and not loose:
        _around(reply, names[0].entities[0])
    if loose:
        reply.confidence = LOOSE
    if reply.paragraphs:
        _cycles(reply)
        reply.warn()


def _asks_what_follows(question: Question) -> bool:
    """Wordings like "what happens when it fails" and "what breaks if I restart it" leave no doubt."""
    first = {meaning: cue.start for cue in reversed(question.cues) for meaning in cue.meanings}
    if "failure" in first:
        return "impact" in first or "outcome" in first
    return first["impact"] < first.get("condition", -1)


def _is_denied(question: Question, verb: Cue) -> bool:
    before = verb.start - 1 - any(question.means(verb.start - 1, meaning) for meaning in ("direct", "indirect"))
    return question.means(before, "denial")


def _unrelated(question: Question, reply: Reply) -> bool:
    """The members of a category that no stated relation ties to a name. That is all that the graph can deny."""
    members, after = browse.category_asked_for(question, reply)
    names = [name for name in question.sure_names if name.start >= after]
    if not members or len(names) != 1 or question.unexplained({*range(after), *question.in_names}):
        return False
    verb = next(cue for cue in question.cues if _is_verb(question, cue) and _is_denied(question, cue))
    entity, direction = names[0].entities[0], _direction(question, names[0], verb)
    reached = graph.walk(reply.tables, entity.entity_id, direction, _predicates(question, verb), inferred=False)
    tied = {entity_id for depth, entity_id, _ in reached if depth == 1 or _goes_onward(question, verb)}
    others = {key: claim for key, claim in members.items() if key not in (*tied, entity.entity_id)}
    if others:
        category = literal(next(iter(others.values())).value)
        browse.list_members(reply, reply.phrase("unrelated", name=category, entity=reply.about(entity)), others)
    return bool(reply.paragraphs)


def _goes_onward(question: Question, verb: Cue) -> bool:
    meanings = question.meanings()
    return "indirect" in meanings or (_predicate(verb) == "depends_on" and "direct" not in meanings)


def _is_verb(question: Question, cue: Cue) -> bool:
    return any(map(is_relation, cue.meanings)) and question.word(cue.start - 1) not in question.wording.people


def _predicate(cue: Cue) -> str:
    return min(meaning.partition(":")[2] for meaning in cue.meanings if is_relation(meaning))


def _predicates(question: Question, cue: Cue) -> Collection[str]:
    return question.wording.needs if _predicate(cue) == "depends_on" else [_predicate(cue)]


def _direction(question: Question, name: Named, cue: Cue) -> graph.Direction:
    """Whether the name is the relation's subject ("out") or its object ("in")."""
    roles = {meaning.partition(":")[0] for meaning in cue.meanings if is_relation(meaning)}
    if roles.isdisjoint(("forward", "backward")):
        return "out" if "headings" in roles else "in"
    before = name.start < cue.start
    passive = any(question.means(at, "passive") for at in range(name.end, cue.start))
    return "out" if (before and not passive) == ("forward" in roles) else "in"


def _related(question: Question, reply: Reply, name: Named, verb: Cue) -> None:
    onward = _goes_onward(question, verb)
    _spread(reply, name.entities[0], _direction(question, name, verb), _predicates(question, verb), onward)


def _failure(question: Question, reply: Reply, names: Sequence[Named]) -> None:
    needs = question.wording.needs
    if len(names) == 1:
        entity = names[0].entities[0]
        if graph.edges(reply.tables, entity.entity_id, "in", needs):
            reply.say(reply.phrase("affected", entity=reply.about(entity)))
            _spread(reply, entity, "in", needs, onward="direct" not in question.meanings())
        return
    signs = [cue.start for cue in question.cues if "failure" in cue.meanings]
    failing = min(names, key=lambda name: abs(signs[-1] - name.end)) if signs else names[0]
    other = next(name for name in names if name is not failing)
    _chain(reply, other.entities[0], failing.entities[0], needs, "out")


def _spread(
    reply: Reply, entity: Entity, direction: graph.Direction, predicates: Collection[str], onward: bool
) -> None:
    near = graph.edges(reply.tables, entity.entity_id, direction, predicates)
    far = []
    if onward:
        # Each further entity is shown by the stated edge that reaches it, so inferred ones add nothing.
        reached = list(graph.walk(reply.tables, entity.entity_id, direction, predicates, inferred=False))
        far = [edge for depth, _, edge in reached if depth > 1]
        known = {entity_id for _, entity_id, _ in reached}
        near = [edge for edge in near if not edge.is_derived or edge.other(entity.entity_id) not in known]
    else:
        near = [edge for edge in near if not edge.is_derived]
    near, far = (
        [
            edge
            for edge in edges
            if reply.excluded.isdisjoint([edge.subject_id if direction == "in" else edge.object_id])
        ]
        for edges in (near, far)
    )
    if near:
        reply.about(entity)
        _list(reply, near)
    if far:
        reply.say(reply.phrase("indirectly"))
        reply.list_items((_sentence(reply, edge) for edge in far), len(far))


def _stated_between(question: Question, reply: Reply, names: Sequence[Named], verb: Cue) -> None:
    on_one_side = len({name.start < verb.start for name in names}) == 1
    if on_one_side and "passive" not in question.meanings():
        for name in names:  # "What do A and B depend on?"
            _related(question, reply, name, verb)
        return
    first, last = names[0].entities[0], names[-1].entities[0]
    if _direction(question, names[0], verb) == "in":
        first, last = last, first
    predicates = _predicates(question, verb)
    if not _chain(reply, first, last, predicates, "out"):
        _chain(reply, last, first, predicates, "out", lead="reverse")


def _path(question: Question, reply: Reply, first: Entity, last: Entity) -> None:
    """A chain that runs one way explains most, and one of mere links least."""
    stated = set(reply.vocabulary.load("relations")["predicates"]) - set(question.wording.words["graph"]["ignored"])
    attempts: list[tuple[Collection[str] | None, graph.Direction]] = [(stated, "out"), (stated, "in")]
    attempts += [(stated, "both"), (None, "both")] if "path" in question.meanings() else []
    any(_chain(reply, first, last, predicates, direction) for predicates, direction in attempts)


def _chain(
    reply: Reply,
    first: Entity,
    last: Entity,
    predicates: Collection[str] | None,
    direction: graph.Direction,
    lead: str = "path",
) -> bool:
    edges = graph.path(reply.tables, first.entity_id, last.entity_id, predicates, direction)
    if edges:
        ends = {"first": reply.about(first), "last": reply.about(last)}
        if len(edges) > 1 or lead != "path":
            reply.say(reply.phrase(lead, **ends))
        reply.list_items((_sentence(reply, edge) for edge in edges), len(edges))
    return bool(edges)


def _around(reply: Reply, entity: Entity) -> None:
    """All of an entity's stated relations."""
    edges = [edge for edge in graph.edges(reply.tables, entity.entity_id) if not edge.is_derived]
    if edges:
        reply.about(entity)
        _list(reply, edges)


def _list(reply: Reply, edges: Sequence[graph.Edge]) -> None:
    def only_archived(edge: graph.Edge) -> bool:
        return all(is_retired(reply.tables, claim.doc_id) for claim in _claims(reply, edge))

    listed = sorted(edges[:MOST_LISTED], key=only_archived)
    reply.list_items((_sentence(reply, edge) for edge in listed), len(edges))


def _claims(reply: Reply, edge: graph.Edge) -> Iterable[Claim]:
    return (reply.tables.memo(_relation_claim, claim_id) for claim_id in edge.claim_ids)


def _relation_claim(tables: Tables, claim_id: str) -> Claim:
    """Read together: looking each up would load a shard of claims for it."""
    return tables.memo(_relation_claims).get(claim_id) or tables.get(Claim, claim_id)


def _relation_claims(tables: Tables) -> dict[str, Claim]:
    return {claim.claim_id: claim for claim in tables.where(Claim, kind=Kind.RELATION)}


def _sentence(reply: Reply, edge: graph.Edge) -> str:
    subject, other = (reply.name(reply.tables.get(Entity, end)) for end in (edge.subject_id, edge.object_id))
    marks = reply.cite(islice(_claims(reply, edge), _CLAIMS_CITED))
    support = marks or f"({reply.labels('by_hand' if edge.by_hand else 'inferred')})"
    return f"{reply.statement(subject, edge.predicate, other)} {support}"


def _cycles(reply: Reply) -> None:
    for conflict in reply.tables.rows(Conflict):
        if conflict.kind == "cycle" and not reply.entities.keys().isdisjoint(conflict.entity_ids):
            names = (reply.name(reply.tables.get(Entity, entity_id)) for entity_id in conflict.entity_ids)
            marks = reply.cite(reply.tables.get(Claim, claim_id) for claim_id in conflict.claim_ids)
            reply.say(f"{reply.phrase('cycle', value=reply.labels('separator').join(names))} {marks}")

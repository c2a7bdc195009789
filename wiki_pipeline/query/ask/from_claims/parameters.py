"""Answers about parameters: one fact, one parameter, or all of an entity's."""

import re
from collections.abc import Sequence

from wiki_pipeline.extract.words import sentences
from wiki_pipeline.markup import table
from wiki_pipeline.query.ask.from_claims import parameter_names
from wiki_pipeline.query.ask.from_claims.parameter_names import FIELDS, AskedParameters
from wiki_pipeline.query.ask.reply import LACKING, LOOSE, Reply, is_retired, one_line
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.reading.windows import section_of
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.facts import Parameter, disputes, unescaped
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.review import WithdrawnClaim

_MOST_OWNERS = 3
_COLUMNS = ("type", "required", "default", "range", "effect")
_CONDITION = "column:Required"
_EXAMPLE = "column:Example"


def by_name(question: Question, reply: Reply) -> None:
    _answer(question, reply, parameter_names.named(question))


def _asks_value(question: Question, meant: AskedParameters) -> bool:
    """ "What is the admin port?" is after a number too, and not what the port is for."""
    meanings = question.meanings(meant.positions)
    is_compound = any(name.end == meant.positions[0] for name in question.names)
    is_plain = not any(token.code_like for token in question.at(meant.positions)) and question.language != "zh"
    return "default" in meanings or (
        is_compound and is_plain and meanings.isdisjoint((*FIELDS, "meaning", "parameter"))
    )


def _may_be_in_prose(question: Question, meant: AskedParameters) -> bool:
    """Whether a sentence about its entity speaks of a default, and has a number just after the parameter's name."""
    name, says_default = re.escape(meant.parameters[0].name.rpartition(".")[2]), question.wording.says_default
    valued = re.compile(rf"(?<![\w-]){name}`?(?: \w+){{0,2}} `?\d", re.IGNORECASE)
    claims = question.tables.where(Claim, entity_id=meant.entity.entity_id)
    prose = (claim.quote for claim in claims if claim.kind != Kind.PARAMETER and says_default(claim.quote))
    said = (quote[start:end] for quote in prose for start, end in sentences(quote))
    return any(says_default(one) and valued.search(one) and not one.startswith(("|", "`" * 3)) for one in said)


def by_description(question: Question, reply: Reply) -> None:
    if question.meanings().isdisjoint(("how", "why", "failure")):
        reply.confidence = LOOSE
        _answer(question, reply, parameter_names.described(question), guessed=True)


def of_any_entity(question: Question, reply: Reply) -> None:
    found = parameter_names.ownerless(question)
    if not all(question.tokens[meant.positions[0]].code_like for meant in found):
        reply.confidence = LOOSE
    if len(found) <= _MOST_OWNERS and "list" not in question.meanings():
        _answer(question, reply, found)
    elif found:
        reply.route = "browse"
        reply.say(reply.phrase("owners", name=code(found[0].parameters[0].name)))
        items = (f"{reply.name(m.entity)}{_brief(reply, m.parameters[0])}" for m in found)
        reply.list_items(items, len(found))


def _brief(reply: Reply, parameter: Parameter) -> str:
    if not parameter.defaults:
        return f" {reply.cite(parameter.claims[:1])}"
    return f"{reply.labels('colon')}{reply.labels('columns.default')} {_defaults(reply, parameter)}"


def _answer(question: Question, reply: Reply, found: Sequence[AskedParameters], guessed: bool = False) -> None:
    if not found:
        return
    meanings = question.meanings({at for meant in found for at in meant.positions})
    fields = [field for field in FIELDS if field in meanings]
    if not fields and "meaning" in meanings:
        fields = ["effect"]
    pairs = [(meant.entity, parameter) for meant in found for parameter in meant.parameters]
    pairs.sort(key=lambda pair: all(is_retired(reply.tables, claim.doc_id) for claim in pair[1].claims))
    # A namesake that lacks the fact adds nothing beside one that has it.
    stating = {(e.entity_id, p.name) for e, p in pairs if any(p.field(field) for field in fields)}
    for entity, parameter in pairs:
        if (entity.entity_id, parameter.name) in stating and not any(map(parameter.field, fields)):
            continue
        subject = _subject(reply, entity, parameter)
        for field in fields:
            _fact(reply, subject, parameter, field)
        if not fields:
            _whole(reply, subject, parameter)
        elif (
            "effect" not in fields and parameter.field("effect") and (guessed or not all(map(parameter.field, fields)))
        ):
            # The description shows which parameter was taken, and may say what no column does.
            reply.say(_stated(reply, parameter, "effect"))
    is_lacking = all(_asks_value(question, meant) for meant in found) and not any(one.defaults for _, one in pairs)
    if is_lacking and (reply.confidence == LOOSE or any(_may_be_in_prose(question, meant) for meant in found)):
        reply.confidence = LACKING
    reply.warn(first=pairs[0][1].name)


def _subject(reply: Reply, entity: Entity, parameter: Parameter) -> str:
    return reply.phrase("subject", name=_name(reply, parameter), entity=reply.about(entity))


def _name(reply: Reply, parameter: Parameter) -> str:
    name = code(parameter.name)
    if not parameter.scope or parameter.scope.startswith("#"):  # a mere number of a table
        return name
    return reply.phrase("scoped", name=name, scope=literal(parameter.scope))


def _fact(reply: Reply, subject: str, parameter: Parameter, field: str) -> None:
    if field == "default" and len(parameter.defaults) > 1:
        _dispute(reply, subject, parameter)
        return
    withdrawn = (
        old for claim in parameter.claims for old in reply.tables.where(WithdrawnClaim, claim_id=claim.claim_id)
    )
    if not parameter.field(field) and (old := next((old for old in withdrawn if old.qualifiers.get(field)), None)):
        mark = reply.cite_span(section_of(reply.tables, old), old.char_start, old.char_end)
        reply.say(f"{reply.phrase('overruled', subject=subject)} {mark}")
        return
    if field == "required" and not parameter.field(field) and parameter.field(_CONDITION):
        field, phrase = _CONDITION, "conditional"
    elif field == "required" and parameter.field(field):
        phrase = "required" if parameter.field(field) == "true" else "optional"
    else:
        phrase = field if parameter.field(field) else f"no_{field}"
    sentence = reply.phrase(phrase, subject=subject, value=_value(reply, parameter, field))
    reply.say(f"{sentence} {reply.cite(_saying(parameter, field) or parameter.claims[:1])}")
    for past in parameter.past_defaults if field == "default" else ():
        value = _literal_value(past.claims[0], past.text)
        reply.say(f"{reply.phrase('past_default', value=value)} {reply.cite(past.claims)}")
    if phrase == "no_default" and (example := parameter.field(_EXAMPLE)):
        claim = _saying(parameter, _EXAMPLE)[0]
        reply.say(f"{reply.phrase('example', value=_literal_value(claim, example))} {reply.cite([claim])}")


def disputes_in_passages(reply: Reply) -> None:
    """A passage that gives one side of a disputed default is followed by both."""
    for claim_id in reply.tables.memo(disputes):
        claim = reply.tables.get(Claim, claim_id)
        if reply.has_quoted(claim.doc_id, claim.char_start, claim.char_end):
            entity = reply.tables.get(Entity, claim.entity_id)
            for parameter in parameter_names.of_entity(reply.tables, claim.entity_id, reply.language):
                subject = reply.phrase("subject", name=_name(reply, parameter), entity=reply.name(entity))
                is_new = reply.phrase("disputed", subject=subject) not in reply.paragraphs
                if claim in parameter.claims and len(parameter.defaults) > 1 and is_new:
                    _dispute(reply, subject, parameter)


def _dispute(reply: Reply, subject: str, parameter: Parameter) -> None:
    items = []
    for default in parameter.defaults:
        stating = (claim for claim in default.claims if claim.extractor != "decision")
        paths = dict.fromkeys(reply.tables.get(Document, claim.doc_id).path for claim in stating)
        sources = reply.labels("separator").join(map(literal, paths))
        value = _literal_value(default.claims[0], default.text)
        item = reply.phrase("disputed_value", value=value, path=sources) if paths else value
        items.append(f"{item} {reply.cite(default.claims)}")
    reply.say(reply.phrase("disputed", subject=subject))
    reply.list_items(items, len(items))


def _whole(reply: Reply, subject: str, parameter: Parameter) -> None:
    _fact(reply, subject, parameter, "effect")
    given = [field for field in FIELDS if parameter.field(field)]
    items = (
        f"{reply.labels(f'columns.{field}')}{reply.labels('colon')}{_stated(reply, parameter, field)}"
        for field in given
    )
    reply.list_items(items, len(given))


def _stated(reply: Reply, parameter: Parameter, field: str) -> str:
    if field == "default":
        return _defaults(reply, parameter)
    return f"{_value(reply, parameter, field)} {reply.cite(_saying(parameter, field)[:1])}"


def _defaults(reply: Reply, parameter: Parameter) -> str:
    defaults = parameter.defaults
    cited = (f"{_literal_value(fact.claims[0], fact.text)} {reply.cite(fact.claims)}" for fact in defaults)
    values = reply.labels("alternative").join(cited)
    return f"{values} ({reply.labels('disagreement')})" if len(defaults) > 1 else values


def _saying(parameter: Parameter, field: str) -> list[Claim]:
    value = parameter.field(field)
    return [claim for claim in parameter.claims if value and claim.qualifiers.get(field) == value]


def _value(reply: Reply, parameter: Parameter, field: str) -> str:
    value = parameter.field(field) or ""
    if field == "required":
        return reply.labels(value) if value else one_line(parameter.field(_CONDITION) or "")
    if value and field in ("default", "type"):
        return _literal_value(_saying(parameter, field)[0], value)
    return one_line(value)


def _literal_value(claim: Claim, value: str) -> str:
    """As code, unless it holds code or a link of its own."""
    return one_line(value) if "`" in value or "](" in value else code(one_line(unescaped(claim, value)))


def all_of(question: Question, reply: Reply, entity: Entity) -> None:
    """As a table. The question may ask only for the required, the optional or those with a default."""
    meanings = question.meanings()
    found = parameter_names.of_entity(reply.tables, entity.entity_id, reply.language)
    if "required" in meanings:
        wanted = "optional" not in meanings
        found = [parameter for parameter in found if (parameter.field("required") == "true") == wanted]
    elif "default" in meanings:
        found = [parameter for parameter in found if parameter.defaults]
    if not found:
        return
    columns = [field for field in _COLUMNS if any(parameter.field(field) for parameter in found)]
    rows = [
        [f"{_name(reply, parameter)} {reply.cite(parameter.claims[:1])}"]
        + [_cell(reply, parameter, field) for field in columns]
        for parameter in found
    ]
    header = [reply.labels(f"columns.{column}") for column in ("name", *columns)]
    reply.say(reply.phrase("parameters", entity=reply.about(entity)), table(header, rows))


def _cell(reply: Reply, parameter: Parameter, field: str) -> str:
    if field == "default" and len(parameter.defaults) > 1:
        return _defaults(reply, parameter)
    saying = _saying(parameter, field)[:1]
    from_elsewhere = [claim for claim in saying if claim is not parameter.claims[0]]
    return f"{_value(reply, parameter, field)} {reply.cite(from_elsewhere)}".strip()

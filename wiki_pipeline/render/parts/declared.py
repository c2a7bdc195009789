"""The kinds of claim that a page knows by their declaration alone: a line in its head, or a table."""

from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.render.inputs.facts import Fact, fold_declared
from wiki_pipeline.render.model import Labelled, Part
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.vocabulary.kinds import Declaration, Place


def fact_lines(draft: Draft) -> list[Labelled]:
    def item(kind: Declaration, fact: Fact) -> str:
        value, *others = _cells(draft, kind, fact).values()
        return value + (f" ({draft.labels('separator').join(others)})" if others else "") + draft.cite(*fact.claims)

    return [Labelled(title, [item(kind, fact) for fact in facts]) for kind, title, facts in _found(draft, "fact")]


def tables(draft: Draft) -> list[Part]:
    parts = []
    for kind, title, facts in _found(draft, "table"):
        rows = [_cells(draft, kind, fact) for fact in facts]
        for row, fact in zip(rows, facts, strict=True):
            row[kind.value_field] += draft.cite(*fact.claims)
        fields = [field for field in dict.fromkeys([*kind.fields, *kind.labels]) if any(field in row for row in rows)]
        header = [draft.labels.get(f"columns.{field}") or field.replace("_", " ").capitalize() for field in fields]
        parts.append(Part(title, markdown=markup.table(header, [[row.get(f, "") for f in fields] for row in rows])))
    return parts


def _found(draft: Draft, place: Place) -> Iterator[tuple[Declaration, str, list[Fact]]]:
    language = draft.language
    for kind in draft.kinds.values():
        if kind.shown == place and (facts := fold_declared(draft.tables, kind, draft.claims, language)):
            yield kind, literal(kind.title_in(language)), facts


def _cells(draft: Draft, kind: Declaration, fact: Fact) -> dict[str, str]:
    claim = fact.claims[0]
    stated = kind.stated(claim.value, claim.qualifiers)
    return {field: draft.inline(" ".join(words.split()), draft.document(claim)) for field, words in stated.items()}

""" "Apache Kafka" is Kafka: the last word must be a name in its own right, and documents must bear that out."""

from collections.abc import Iterator

from wiki_pipeline.extract.rules import names
from wiki_pipeline.link.concepts.spots import Form, Term
from wiki_pipeline.link.concepts.weighing import Accepted, Usage
from wiki_pipeline.link.concepts.words import is_common, lexicon_in
from wiki_pipeline.link.counts import outweighs
from wiki_pipeline.link.inputs import Placed
from wiki_pipeline.link.names import is_acronym, key
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tableset import Tables

_WITNESSES = 3


class _Longer(Interim):
    short_key: str
    long_key: str
    name: str


class WithMaker(Interim):
    """A document that shows a name with its maker's to mean the thing."""

    long_key: str
    short: str
    long: str
    doc_id: str


def name_of(tables: Tables, name_key: str) -> Term | None:
    return row.term if (row := tables.one(Accepted, key=name_key)) else None


@step((Accepted, "key"), _Longer)
def longer_names(tables: Tables, name_key: str) -> Iterator[_Longer]:
    term, lexicon = name_of(tables, name_key), lexicon_in(tables)
    if term and (rest := term.name.partition(" ")[2]) and (short := name_of(tables, key(rest))):
        is_of_another_maker = lexicon.lists("linking.makers", rest.partition(" ")[0])
        if not is_of_another_maker and Form.OPENING in short.forms and names.kind_of(rest, lexicon) != rest:
            yield _Longer(key(rest), name_key, term.name)


@step((_Longer, "short_key"), WithMaker)
def with_makers(tables: Tables, short_key: str) -> Iterator[WithMaker]:
    """A first word that is common in lower case is no maker."""
    lexicon, short = lexicon_in(tables), tables.get(Accepted, short_key).term
    found = [(row, row.name.partition(" ")[0]) for row in tables.where(_Longer, short_key=short_key)]
    brands = lexicon.entry("linking.brands")
    makers = {brands.get(one.lower(), one.lower()) for _, one in found if lexicon.lists("linking.makers", one)}
    if len(makers) > 1:  # each makes its own
        return
    named = (row.doc_ids for row in tables.where(Usage, key=short_key) if row.form in (Form.NAME, Form.OPENING))
    alone = set[str]().union(*named)
    for long, maker in found:
        usages = tables.where(Usage, key=long.long_key)
        written = {doc_id for row in usages if row.written == long.name for doc_id in row.doc_ids}
        in_both = written & alone
        # Two kinds of one thing, such as "Sales CRM" and "Support CRM", are not it.
        is_sole = len(found) == 1 and not (is_acronym(maker) or name_of(tables, key(maker)) or short.is_ordinary)
        is_borne_out = is_sole and outweighs(2 * len(in_both), len(written)) and not is_common(tables, maker.lower())
        if lexicon.lists("linking.makers", maker) or is_borne_out:
            first = sorted(in_both or written, key=lambda doc_id: tables.get(Placed, doc_id).place)[:_WITNESSES]
            yield from (WithMaker(long.long_key, short.name, long.name, doc_id) for doc_id in first)

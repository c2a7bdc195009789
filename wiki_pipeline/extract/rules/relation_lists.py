"""Relations that a label, a list or a table states: "Depends on: A, B"."""

import re
from collections.abc import Iterator

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.mentions import Mention, mentions_from
from wiki_pipeline.extract.rules.reading import Reading, bare
from wiki_pipeline.extract.rules.relations import AFTER_OBJECT, SELF, actors_of, claim, is_supposed
from wiki_pipeline.extract.words import after_decoration
from wiki_pipeline.markup import Block, Cell
from wiki_pipeline.records import Statement

_LABEL = re.compile(r"[*_]{0,2}([\w ]{2,24})[*_]{0,2}[:：][*_]{0,2}[ \t]*")
_LONE_WORD = re.compile(r"[a-z]{3,}(?=\Z|[:：]|\s[(–—-])")


def find(reading: Reading) -> Iterator[Statement]:
    if is_supposed(reading):
        return
    for paragraph, _ in reading.paragraphs:
        yield from _labelled(reading, paragraph)
    yield from _enumerated(reading)
    for block, lead_in in reading.introduced("list"):
        yield from _list(reading, block, lead_in)
    for table, _ in reading.introduced("table"):
        yield from _table(reading, table)


def _announced(reading: Reading, label: str) -> tuple[str, bool] | None:
    """The relation that a heading or label such as "Dependencies" announces, and whether it points back."""
    label = label[after_decoration(label) :]
    for predicate in reading.lexicon.relations.predicates:
        for key, backward in (("headings", False), ("inverse_headings", True)):
            if reading.lexicon.lists(f"relations.predicates.{predicate}.{key}", label):
                return predicate, backward
    return None


def _listed(reading: Reading, start: int, end: int) -> Iterator[Mention]:
    """The names that open an item or fill a cell, where little else can be meant."""
    follows = reading.lexicon.regex(AFTER_OBJECT)
    start = after_decoration(reading.text, start, end)
    words, lexicon = reading.text[start:end], reading.lexicon
    if lexicon.lists("relations.sentence.denials", words) or lexicon.occurs("relations.sentence.retired", words):
        return
    word = _LONE_WORD.match(words)
    if word and names.is_name(word[0], lexicon) and not lexicon.lists("relations.sentence.denials", word[0]):
        yield Mention(word[0], start + word.end(), False)
        return
    for mention in mentions_from(reading.text, start, end, reading.lexicon):
        if follows.match(reading.text, mention.end, end) and not reading.lexicon.lists(
            "relations.sentence.denials", mention.name
        ):
            yield mention


def _labelled(reading: Reading, paragraph: Block) -> Iterator[Statement]:
    """ "Depends on: A, B"."""
    start = paragraph.start
    for line in reading.source(paragraph).split("\n"):
        end = start + len(line)
        label = _LABEL.match(reading.text, after_decoration(reading.text, start, end), end)
        if label and (relation := _announced(reading, label[1])):
            for target in _listed(reading, label.end(), end):
                yield from claim(reading, SELF, *relation, target, (start, end))
        start = end + 1


def _enumerated(reading: Reading) -> Iterator[Statement]:
    """A paragraph of nothing but names under "Dependencies"."""
    relation = _announced(reading, reading.title)
    for block in reading.body[:1] if relation else ():
        targets = list(_listed(reading, block.start, block.end)) if block.kind == "paragraph" else []
        if relation and targets and not reading.text[targets[-1].end : block.end].strip(".。"):
            for target in targets:
                yield from claim(reading, SELF, *relation, target, (block.start, block.end))


def _list(reading: Reading, block: Block, lead_in: str) -> Iterator[Statement]:
    """The items under "Dependencies", or after "Checkout depends on:"."""
    phrases, actors = reading.lexicon.relations, [SELF]
    lead_in = lead_in[after_decoration(lead_in) :]
    relation = _announced(reading, lead_in)
    is_top = any(block is other for other in reading.body[:3])
    verbs = phrases.verbs(lead_in) if lead_in.endswith((":", "：")) else []
    if verbs and reading.lexicon.regex(r"\s*(?:@{relations.sentence.list_openers}[\w ]{0,20})?[:：]").fullmatch(
        lead_in, verbs[-1].end
    ):
        verb = verbs[-1]
        is_loose = reading.lexicon.lists("relations.sentence.loose_verbs", lead_in[verb.start : verb.end])
        lists_components = reading.lexicon.closes("subjects.components", lead_in.rstrip("s:："))
        if phrases.denied(lead_in, verb, len(lead_in)) or (is_loose and not lists_components):
            return
        relation, actors = (verb.predicate, verb.backward), actors_of(reading, lead_in, verb, [SELF])
    elif not relation and is_top and not reading.lexicon.occurs("relations.sentence.denials", lead_in):
        relation = _announced(reading, reading.title)
    for item in block.children if relation else ():
        for opening in item.children[:1]:
            for target in _listed(reading, opening.start, opening.end):
                for actor in actors:
                    if relation:
                        yield from claim(reading, actor, *relation, target, (item.start, opening.end))


def _table(reading: Reading, table: Block) -> Iterator[Statement]:
    """A column such as "Depends on" beside the names of services, or a table under "Dependencies"."""
    columns = [(at, relation) for at, cell in enumerate(table.header) if (relation := _announced(reading, cell.text))]
    if not columns and (relation := _announced(reading, reading.title)):
        named = [
            at for at, cell in enumerate(table.header) if reading.lexicon.lists("subjects.component_columns", cell.text)
        ]
        for row in table.rows:
            yield from _cell(reading, SELF, relation, row, named[0] if named else 0)
    for row in table.rows:
        if len(row) == 2 and (relation := _announced(reading, row[0].text)):  # a row of a table of facts
            yield from _cell(reading, SELF, relation, row, 1)
        name = bare(reading.source(row[0]))
        for at, relation in columns:
            if not at or (
                names.is_name(name, reading.lexicon)
                and not reading.lexicon.lists("parameters.columns.parameter", table.header[0].text)
            ):
                yield from _cell(reading, Mention(name, 0, True) if at else SELF, relation, row, at)


def _cell(
    reading: Reading, actor: Mention, relation: tuple[str, bool], row: tuple[Cell, ...], at: int
) -> Iterator[Statement]:
    for target in _listed(reading, row[at].start, row[at].end):
        yield from claim(reading, actor, *relation, target, reading.row_span(row))

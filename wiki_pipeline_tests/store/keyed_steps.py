"""A few steps that ask every kind of question."""

from wiki_pipeline.store.steps import Interim, Step, connected, step, value
from wiki_pipeline.store.tables.row import Row


class Text(Interim):
    name: str
    words: str


class Word(Interim):
    word: str
    name: str
    follows: str


class Twice(Interim):
    phrase: str


class Report(Row, frozen=True):
    table, key = "reports", ("name",)

    name: str
    text: str


texts = Step(lambda tables, name: tables.where(Text, name=name), (Text, "name"), (Text,))


@step((Text, "name"), Word)
def words(tables, name):
    found = tables.get(Text, name).words.split()
    return [Word(word, name, before) for before, word in zip(["", *found], found, strict=False)]


@step((Word, "word"), Twice)
def twice(tables, word):
    return [Twice(word)] if len(tables.where(Word, word=word)) == 2 else []


@value((Word, "word"))
def chain(tables, word) -> list[str]:
    return connected(word, lambda one: [row.follows for row in tables.where(Word, word=one) if row.follows])


@step((Text, "name"), Report)
def reports(tables, name):
    text = tables.get(Text, name).words
    held = sorted(row.phrase for row in tables.occurring(Twice, text))
    said = held, tables.has(Word, word=text[:2]), chain(tables, text[-2:]), tables.setting(str)
    said += tuple(row.name for row in tables.between(Word, "word", text[:2], text[-2:]))
    return [Report(name, repr(said))] * ("z" not in text)


@step(None, Report)
def totals(tables, _):
    return [Report("", repr((tables.keys(Word, "word"), len(tables.rows(Twice)))))]


class Phrase(Interim):
    phrase: str


@step((Text, "name"), Report)
def holders(tables, name):
    return [Report(name, row.phrase) for row in tables.occurring(Phrase, tables.get(Text, name).words)]

"""The owners and contacts that sentences and the rows of tables give for things that the corpus knows."""

import re
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.rules import names, parties
from wiki_pipeline.link.concepts import ownership
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.names import is_identifier, key
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tables.corpus import Claim, Sentence
from wiki_pipeline.store.tableset import Tables

_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")


class _Described(Interim):
    key: str


@step(EACH_DOCUMENT, _Described)
def described(tables: Tables, doc_id: str) -> list[_Described]:
    corpus = Corpus(tables, doc_id)
    found = {one.subject for one in corpus.claims} | {one.value for one in corpus.claims if one.kind == Kind.RELATION}
    return [_Described(key(name)) for name in sorted(found) if names.is_name(name, corpus.lexicon)]


def find(corpus: Corpus) -> list[Claim]:
    return stated_owners(corpus.tables, corpus.doc_id)


@value(EACH_DOCUMENT)
def stated_owners(tables: Tables, doc_id: str) -> list[Claim]:
    return list(_stated(Corpus(tables, doc_id)))


def _stated(corpus: Corpus) -> Iterator[Claim]:
    yield from _in_sentences(corpus)
    for passage in corpus.claims:
        if passage.kind == Kind.PASSAGE and passage.qualifiers.get("modality") == "table":
            header = passage.quote.partition("\n")[0].split("|")
            if any(parties.kind_of(cell.strip(), corpus.lexicon) for cell in header):
                for table in markup.blocks(passage.quote):
                    yield from _in_rows(corpus, passage, table)


def _thing(corpus: Corpus, words: str, sentence: Sentence, before: Sentence | None) -> str | None:
    """What words name. Only the whole of a name counts: the owner of "the Ledger database" does not own Ledger."""
    lexicon, path = corpus.lexicon, corpus.sections[sentence.section_id].heading_path
    if lexicon.lists("owners.sentences.itself", words):
        # Further down a page, "this tool" is whichever was named last.
        subject = corpus.subject_of(sentence)
        lists = ("headings", "help_headings", "labels.owner")
        is_at_top = not path or key(path[-1]) in (key(subject), key(corpus.document.title))
        return subject if is_at_top or any(parties.has_label(one, path[-1], lexicon) for one in lists) else None
    if not words:
        is_for_page = path and len(path) <= 2 and lexicon.lists("owners.help_headings", path[-1])
        return corpus.subject_of(sentence) if is_for_page else None
    if lexicon.lists("owners.sentences.pronouns", words):
        subject = corpus.subject_of(sentence)
        opening = rf"(?:the )?`?{re.escape(subject)}`?(?![A-Za-z0-9'’-]| (?-i:[A-Z]))"
        follows = before and before.section_id == sentence.section_id and before.place != "heading"
        return subject if before and follows and re.match(opening, before.words, re.I) else None
    whole = _ASIDE.sub("", words).replace("`", "").strip()
    for name in dict.fromkeys([whole, lexicon.regex(r" ?@{owners.sentences.nouns}\Z").sub("", whole)]):
        if key(name) == key(corpus.subject_of(sentence)):
            return corpus.subject_of(sentence)
        for spot in corpus.by_sentence.get(sentence, ()):
            if key(name) in (spot.key, f"{spot.key}s"):
                return spot.written
        if corpus.tables.has(_Described, key=key(name)) and (is_identifier(name) or "`" in words or not name.islower()):
            return name
    return None


def _in_sentences(corpus: Corpus) -> Iterator[Claim]:
    for before, sentence in zip([None, *corpus.sentences], corpus.sentences, strict=False):
        for said in ownership.read(sentence.words, corpus.lexicon) if sentence.place in ("paragraph", "item") else ():
            if subject := _thing(corpus, said.thing, sentence, before):
                yield from _claims(corpus, said.kind, subject, said.parties, sentence)


def _in_rows(corpus: Corpus, passage: Claim, table: Block) -> Iterator[Claim]:
    lexicon, header = corpus.lexicon, [markup.inline(cell.text) for cell in table.header]
    kinds = {at: kind for at, label in enumerate(header) if (kind := parties.kind_of(label, lexicon))}
    named = next((at for at, label in enumerate(header) if lexicon.lists("owners.tables.things", label)), 0)
    if named in kinds or any(lexicon.lists("owners.tables.others", label) for label in header):
        return
    for row in table.rows:
        subject = _ASIDE.sub("", markup.inline(row[named].text))
        if subject and (corpus.tables.has(_Described, key=key(subject)) or key(subject) in corpus.terms):
            start = passage.quote.rfind("\n", 0, row[named].start) + 1
            line = passage.quote[start:].partition("\n")[0].rstrip()
            start += passage.char_start
            place = Sentence(passage.doc_id, passage.section_id, "cell", start, start + len(line), "")
            for at, kind in kinds.items():
                yield from _claims(corpus, kind, subject, list(parties.listed(row[at].text, lexicon)), place)


def _claims(corpus: Corpus, kind: Kind, subject: str, named: list[str], sentence: Sentence) -> Iterator[Claim]:
    quote = corpus.quote(sentence)
    for party in named:
        # A link often holds a team's name without its last word.
        shorter = corpus.lexicon.regex(r" @{owners.parties.bodies}\Z").sub("", party)
        written = parties.as_written(party, quote) or parties.as_written(shorter, quote)
        if written and key(written) != key(subject):
            yield from corpus.claim(kind, subject, written, sentence)

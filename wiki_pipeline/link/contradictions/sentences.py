"""The sentences and cells of current documents that may give a value, each with what it leans on."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from wiki_pipeline import markup
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.contradictions.remarks import Remark, remarks_in
from wiki_pipeline.link.contradictions.wording import Wording
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document, Section, Sentence
from wiki_pipeline.store.tables.review import Decision

_LOWER_WORD = re.compile(r"(?<![\w./@#-])[a-z]{2,}\b(?![.@][a-z])")
_DATED = re.compile(r"(?:19|20)\d\d[-/年][01]?\d")
_CAPITALISED = re.compile("[A-ZÀ-Þ][A-Za-zÀ-ÿ]+")
_LONGEST_LABEL = 80


class Remarks:
    def __init__(self, corpus: Corpus, wording: Wording) -> None:
        self._corpus, self._lexicon = corpus, corpus.lexicon
        text = " ".join(sentence.words for sentence in corpus.tables.rows(Sentence))
        #: The words that the corpus writes in lower case.
        self.ordinary = set(_LOWER_WORD.findall(text))
        named = {
            word for term in corpus.terms.by_key.values() if " " not in term.name for word in term.name.lower().split()
        }
        self._no_people = self.ordinary | named | wording.light
        kinds = (*corpus.lexicon.entry("kinds").items(), *corpus.lexicon.entry("extraction.schemas").items())
        self._compared_kinds = {name for name, kind in kinds if kind and kind.get("conflict")} - {Kind.DISPUTED}
        self._withdrawn: dict[str, list[str]] = {}
        for cited in (cited for row in corpus.tables.rows(Decision) for cited in row.data.get("withdraw", ())):
            if cited["kind"] in self._compared_kinds:
                self._withdrawn.setdefault(cited["path"], []).append(cited["quote"])

    def of(self, document: Document) -> Iterator[Remark]:
        return chain.from_iterable(self._corpus.readings.each(remarks_in, self._sentences(document)))

    def _sentences(self, document: Document) -> Iterator[tuple[Sentence, str, str, set[str]]]:
        if document.is_retired or _DATED.search(f"{document.path} {document.title}"):
            return
        tables = self._corpus.tables
        by_section: dict[str, list[Sentence]] = {}
        for sentence in tables.where(Sentence, doc_id=document.doc_id):
            by_section.setdefault(sentence.section_id, []).append(sentence)
        for section_id, sentences in by_section.items():
            section = tables.get(Section, section_id)
            headings = " | ".join([document.title, *section.heading_path])
            if _DATED.search(headings) or self._lexicon.occurs("contradictions.clauses.occasions", headings):
                continue
            taken = self._compared(section_id, document)
            has_table = any(one.place == "cell" and not _overlaps(one, taken) for one in sentences)
            rows = _cells(document, section) if has_table else ()
            for sentence, lead in (*_with_leads(sentences), *rows):
                if not _overlaps(sentence, taken):
                    capitalised = map(str.lower, _CAPITALISED.findall(sentence.words))
                    yield sentence, lead, headings, self._no_people.intersection(capitalised)

    def _compared(self, section_id: str, document: Document) -> list[tuple[int, int]]:
        """The spans of claims whose kind has a comparison of its own, also of those that lost it."""
        claims = self._corpus.tables.where(Claim, section_id=section_id)
        spans = [(claim.char_start, claim.char_end) for claim in claims if claim.kind in self._compared_kinds]
        found = ((document.text.find(quote), quote) for quote in self._withdrawn.get(document.path, ()))
        return spans + [(start, start + len(quote)) for start, quote in found if start >= 0]


def _overlaps(sentence: Sentence, spans: Sequence[tuple[int, int]]) -> bool:
    return any(start < sentence.char_end and sentence.char_start < end for start, end in spans)


def _with_leads(sentences: Sequence[Sentence]) -> Iterator[tuple[Sentence, str]]:
    """Each with the sentence before it or, in a list, the one that introduces the list."""
    lead = ""
    for sentence in sentences:
        if sentence.place not in ("heading", "cell"):
            yield sentence, lead
        if sentence.place == "paragraph":
            lead = sentence.words


def _cells(document: Document, section: Section) -> Iterator[tuple[Sentence, str]]:
    """A cell reads as a sentence after its row's first cell and its column's header. Its span is the row."""
    offset = section.char_start
    for table in markup.walk(markup.blocks(document.text[offset : section.char_end])):
        header = [markup.inline(cell.text) for cell in table.header]
        for row in (row for row in table.rows if 0 < len(row[0].text) <= _LONGEST_LABEL):
            label = markup.inline(row[0].text)
            start, end = offset + row[0].start, offset + max(cell.end for cell in row)
            for column, cell in zip(header[1:], row[1:], strict=False):
                words = (
                    f"{label}, {column.lower()}: {markup.inline(cell.text)}"
                    if column
                    else f"{label}: {markup.inline(cell.text)}"
                )
                yield Sentence(document.doc_id, section.section_id, "cell", start, end, words), header[0]

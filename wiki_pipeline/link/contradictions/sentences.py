"""The sentences and cells of current documents that may give a value, each with what it leans on."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.terms import Sense
from wiki_pipeline.link.concepts.words import is_common
from wiki_pipeline.link.contradictions.remarks import Remark, RemarkReader
from wiki_pipeline.link.inputs import EACH_DOCUMENT
from wiki_pipeline.link.review.outcomes import InForce
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Document, Section, Sentence
from wiki_pipeline.store.tableset import Tables, grouped

_DATED = re.compile(r"(?:19|20)\d\d[-/年][01]?\d")
_LONGEST_LABEL = 80


class Remarks(Interim):
    """A document's. In place of its span each sentence has its number in `Spans`, which most edits leave as it is."""

    has_sets = True

    doc_id: str
    remarks: list[Remark]


class Spans(Interim):
    doc_id: str
    spans: list[tuple[int, int]]


class _Overruled(Interim):
    path: str
    kind: str
    quote: str


@step(None, _Overruled)
def overruled(tables: Tables, _: str) -> list[_Overruled]:
    withdrawn = (cited for row in tables.rows(InForce) for cited in row.decision.data.get("withdraw", ()))
    return [_Overruled(cited["path"], cited["kind"], cited["quote"]) for cited in withdrawn]


@step(EACH_DOCUMENT, Remarks, Spans)
def remarks(tables: Tables, doc_id: str) -> list[Interim]:
    corpus = Corpus(tables, doc_id)
    reader, spans, found = RemarkReader(corpus.lexicon), dict[tuple[int, int], int](), []

    def is_ordinary(word: str) -> bool:
        return word in reader.wording.light or is_common(tables, word) or tables.has(Sense, lowered=word)

    for sentence, lead, headings in _sentences(corpus):
        for remark in reader.read(sentence, lead, headings, is_ordinary):
            number = spans.setdefault((sentence.char_start, sentence.char_end), len(spans))
            found.append(replace(remark, sentence=replace(sentence, char_start=number, char_end=number)))
    return [Remarks(doc_id, found), Spans(doc_id, list(spans))] if found else []


def _sentences(corpus: Corpus) -> Iterator[tuple[Sentence, str, str]]:
    document, lexicon = corpus.document, corpus.lexicon
    if document.is_retired or _DATED.search(f"{document.path} {document.title}"):
        return
    # Kinds that have a comparison of their own. So do the claims that lost it.
    kinds = (*lexicon.entry("kinds").items(), *lexicon.entry("extraction.schemas").items())
    compared = {name for name, kind in kinds if kind and kind.get("conflict")} - {Kind.DISPUTED}
    quotes = (row.quote for row in corpus.tables.where(_Overruled, path=document.path) if row.kind in compared)
    lost = [(start, start + len(quote)) for quote in quotes if (start := document.text.find(quote)) >= 0]
    for section_id, sentences in grouped(corpus.sentences, "section_id").items():
        section = corpus.sections[section_id]
        headings = " | ".join([document.title, *section.heading_path])
        if _DATED.search(headings) or lexicon.occurs("contradictions.clauses.occasions", headings):
            continue
        claims = corpus.by_section.get(section_id, ())
        spans = sorted([(claim.char_start, claim.char_end) for claim in claims if claim.kind in compared] + lost)
        taken = [start for start, _ in spans], list(accumulate((end for _, end in spans), max, initial=0))
        has_table = any(one.place == "cell" and not _overlaps(one, *taken) for one in sentences)
        for sentence, lead in (*_with_leads(sentences), *(_cells(document, section) if has_table else ())):
            if not _overlaps(sentence, *taken):
                yield sentence, lead, headings


def _overlaps(sentence: Sentence, starts: list[int], furthest: list[int]) -> bool:
    """`furthest` has the last end among the spans before each start."""
    return furthest[bisect_left(starts, sentence.char_end)] > sentence.char_start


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

"""Each value that a current document gives, with the clause that says what it is of, and the words around that."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.contradictions.reading import ValueReader
from wiki_pipeline.link.contradictions.values import Value
from wiki_pipeline.link.contradictions.wording import Word, Wording, weight
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document, Section, Sentence
from wiki_pipeline.store.tables.review import Decision

#: Stands for the value among a clause's words.
VALUE = "="
_LOWER_WORD = re.compile(r"(?<![\w./@#-])[a-z]{2,}\b(?![.@][a-z])")
_DATED = re.compile(r"(?:19|20)\d\d[-/年][01]?\d")
_OPEN = ("?", "？", ":", "：")
#: A longer clause has too many parts for its words alone to say what its value is of.
_MOST_WORDS = 13
_LONGEST, _LONGEST_LABEL = 400, 80


class Remark(Struct, gc=False):
    sentence: Sentence
    value: Value
    #: Where its clause is in the sentence's words.
    clause: tuple[int, int]
    words: list[Word]
    stems: frozenset[str]
    #: Of its document's title and its headings.
    headings: frozenset[str]
    #: Those, the rest of its sentence, and what a pronoun or a list's item leans on.
    context: frozenset[str]
    #: False if it is a denial, an example, or one of several choices. It may still agree with another.
    is_firm: bool

    @property
    def written(self) -> str:
        return self.sentence.words[self.value.start : self.value.end].strip()

    @property
    def frame(self) -> tuple[str, str]:
        """Its clause, before and after the value."""
        words, (start, end) = self.sentence.words, self.clause
        return words[start : self.value.start], words[self.value.end : end]


class Remarks:
    def __init__(self, corpus: Corpus, wording: Wording) -> None:
        self._corpus, self._lexicon, self._wording = corpus, corpus.lexicon, wording
        text = " ".join(sentence.words for sentence in corpus.tables.rows(Sentence))
        #: The words that the corpus writes in lower case.
        self.ordinary = set(_LOWER_WORD.findall(text))
        named = {
            word for term in corpus.terms.by_key.values() if " " not in term.name for word in term.name.lower().split()
        }
        self._reader = ValueReader(corpus.lexicon, self.ordinary | named | wording.light)
        self._stems = cache(wording.stems)
        kinds = (*corpus.lexicon.entry("kinds").items(), *corpus.lexicon.entry("extraction.schemas").items())
        self._compared_kinds = {name for name, kind in kinds if kind and kind.get("conflict")} - {Kind.DISPUTED}
        self._withdrawn: dict[str, list[str]] = {}
        for cited in (cited for row in corpus.tables.rows(Decision) for cited in row.data.get("withdraw", ())):
            if cited["kind"] in self._compared_kinds:
                self._withdrawn.setdefault(cited["path"], []).append(cited["quote"])
        self._breaks, self._joints = (
            re.compile("|".join(map(re.escape, corpus.lexicon.entry(f"contradictions.clauses.{name}"))) or "(?!)")
            for name in ("breaks", "joints")
        )

    def of(self, document: Document) -> Iterator[Remark]:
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
                    yield from self._in_sentence(sentence, lead, headings)

    def _compared(self, section_id: str, document: Document) -> list[tuple[int, int]]:
        """The spans of claims whose kind has a comparison of its own, also of those that lost it."""
        claims = self._corpus.tables.where(Claim, section_id=section_id)
        spans = [(claim.char_start, claim.char_end) for claim in claims if claim.kind in self._compared_kinds]
        found = ((document.text.find(quote), quote) for quote in self._withdrawn.get(document.path, ()))
        return spans + [(start, start + len(quote)) for start, quote in found if start >= 0]

    def _in_sentence(self, sentence: Sentence, lead: str, headings: str) -> Iterator[Remark]:
        text, lexicon = sentence.words, self._lexicon
        values = self._reader.read(text) if len(text) <= _LONGEST else []
        if all(value.sort == "name" for value in values):
            return
        masked = _masked(text, values)
        words = self._words(masked, values)
        above = self._stems(headings) - self._wording.of_headings
        is_leaning = sentence.place != "paragraph" or lexicon.occurs("contradictions.clauses.pronouns", masked)
        context = above | {word.stem for word in words} | (self._stems(lead) if is_leaning else set())
        is_stated = not (text.endswith(_OPEN) or lexicon.occurs("contradictions.clauses.illustrations", masked))
        for start, end in self._clauses(masked, values, words):
            inside = [value for value in values if start <= value.start < end and value.sort != "name"]
            said = [word for word in words if start <= word.start < end]
            is_firm = (
                bool(inside)
                and is_stated
                and sum(weight(word.stem) for word in said) <= _MOST_WORDS
                and self._holds_now(masked[start:end], said)
            )
            for value in inside:
                own = [replace(word, stem=VALUE) if word.start == value.start else word for word in said]
                stems = frozenset(word.stem for word in own) - {VALUE}
                is_alone = sum((other.sort, other.per) == (value.sort, value.per) for other in inside) == 1
                is_label = (not value.parts and text.startswith((":", "："), value.end)) or (
                    sentence.place == "cell" and ": " in text[value.end :]
                )
                yield Remark(
                    sentence, value, (start, end), own, stems, above, context, is_firm and is_alone and not is_label
                )

    def _holds_now(self, clause: str, words: Sequence[Word]) -> bool:
        is_limit = any(word.stem in self._wording.bounds for word in words)
        is_denied = not is_limit and self._lexicon.occurs("contradictions.clauses.denials", clause)
        return not (is_denied or self._lexicon.occurs("contradictions.clauses.past", clause))

    def _words(self, masked: str, values: Sequence[Value]) -> list[Word]:
        """A value is one word, so two clauses with different ones besides are about different cases."""
        starts = {value.start: value for value in values}
        words = list(self._wording.words(masked))
        for word in words:
            if value := starts.get(word.start):
                word.stem, word.is_name = value.identity, value.sort == "name"
        return words

    def _clauses(self, text: str, values: Sequence[Value], words: Sequence[Word]) -> Iterator[tuple[int, int]]:
        """What comes before a value may say what it is of. What a break parts from it afterwards does not."""
        if self._lexicon.occurs("contradictions.clauses.conditions", text):
            return iter([(0, len(text))])
        cuts = {0, *(found.start() for found in self._breaks.finditer(text))}
        for one, other in pairwise(values):
            joints = list(self._joints.finditer(text, one.end, other.start))
            if joints and any(joints[-1].end() <= word.start < other.start for word in words):
                cuts.add(joints[-1].start())
        places = {value.start for value in values}
        edges = [0]
        for start, end in pairwise([*sorted(cuts), len(text)]):
            follows_value = any(edges[-1] <= place < start for place in places)
            if follows_value and any(start <= word.start < end and word.start not in places for word in words):
                edges.append(start)
        return pairwise([*edges, len(text)])


def _overlaps(sentence: Sentence, spans: Sequence[tuple[int, int]]) -> bool:
    return any(start < sentence.char_end and sentence.char_start < end for start, end in spans)


def _masked(text: str, values: Sequence[Value]) -> str:
    """Each value as one digit, and blanks for its rate, so that the words in them say nothing else."""
    for value in values:
        for (start, end), mark in (((value.start, value.end), "0"), (value.rate, "")):
            text = text[:start] + mark.ljust(end - start) + text[end:]
    return text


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

"""The index as one reader sees it. Every statistic counts only what that reader may read."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wiki_pipeline.index.passages import chunk_holding, summaries
from wiki_pipeline.index.snapshot import Rows, Snapshot
from wiki_pipeline.index.terms import is_unspaced, words
from wiki_pipeline.query.search.endings import Endings
from wiki_pipeline.store.tables.corpus import RETIRED, Chunk, Claim, Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

# BM25's constants.
_SATURATION, _LENGTH_NORM = 1.2, 0.6
# A one-line chunk is no better an answer for being short, nor a table a worse one for having many rows.
_RELATIVE_LENGTHS = 0.8, 3.0
_CHARACTERS_OF_A_FRAGMENT, _CHARACTERS_OF_A_LABEL = 100, 20
_CHUNKS_READ_FOR_A_PHRASE = 12
_UNSPACED_LANGUAGES = ("zh", "ja", "ko", "th")


class Header(NamedTuple):
    """The columns of a document that names and filters need."""

    doc_id: str
    path: str
    title: str
    subject: str
    language: str
    status: str
    source: str
    tags: tuple[str, ...]
    modified_at: datetime | None
    manual: str | None
    replaced_by: str | None


class Corpus:
    """A chunk is known here by its place in reading order, so ties never fall to ids.

    Only arrays are held of all chunks. The rows and the text are looked up for those that a question leads to.
    """

    def __init__(self, tables: Tables, snapshot: Snapshot, vocabulary: Vocabulary) -> None:
        self.tables, self.snapshot = tables, snapshot
        self.documents = list(map(Header._make, tables.select(Document, *Header._fields)))
        chunks = tables.arrow(Chunk, "chunk_id", "section_id", "doc_id", "modality", "char_start", "char_end")
        self.size = len(chunks)
        self._chunk_ids, self.section_ids, self.doc_ids, self.modalities = chunks.columns[:4]
        self.document_of = places(self.doc_ids, [document.doc_id for document in self.documents])
        self._by_document = np.argsort(self.document_of, kind="stable")
        self._starts = np.searchsorted(self.document_of[self._by_document], np.arange(len(self.documents) + 1))
        self.section_of = places(self.section_ids, self.section_ids.unique())
        unspaced = [document.language in _UNSPACED_LANGUAGES for document in self.documents]
        self.is_unspaced = np.array(unspaced, bool)[self.document_of]
        self.traits = self._find_traits(chunks["char_end"].to_numpy() - chunks["char_start"].to_numpy())
        self.archived = np.array([d.status in RETIRED for d in self.documents], bool)[self.document_of]

        #: For each row of the index, its chunk; -1 for a summary and for what this reader may not read.
        self.chunk_at = places(snapshot.item_ids, self._chunk_ids)
        self._chunk_of_own_row = np.where(snapshot.is_chunk, self.chunk_at, -1)
        own_rows = np.flatnonzero(self._chunk_of_own_row >= 0)
        self.row_of = np.zeros(self.size, np.intp)
        self.row_of[self.chunk_at[own_rows]] = own_rows
        self.cited_by_summaries = self._find_cited(np.flatnonzero(snapshot.is_summary))

        self.frequency = snapshot.frequency(np.concatenate([own_rows, np.fromiter(self.cited_by_summaries, np.intp)]))
        languages = np.array([document.language for document in self.documents], object)[self.document_of]
        self.endings = Endings(snapshot, self.row_of, languages, vocabulary.load("search")["stemmers"])
        self.idf = self._idf(self.frequency)
        self.highest_idf = float(self._idf(np.ones(1))[0])
        lengths = snapshot.lengths[self.row_of]
        relative = np.clip(snapshot.lengths / (lengths.mean() if lengths.any() else 1), *_RELATIVE_LENGTHS)
        self._damping = (_SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * relative)).astype(np.float32)

    def term_id(self, term: str) -> int | None:
        number = self.snapshot.term_ids.get(term)
        return number if number is not None and self.frequency[number] else None

    def term_ids(self, terms: Iterable[str]) -> list[int]:
        """Each known term once, in order."""
        return [number for term in dict.fromkeys(terms) if (number := self.term_id(term)) is not None]

    def forms_of(self, term_id: int) -> list[int]:
        """The term and its other endings."""
        return list(dict.fromkeys([term_id, *self.endings.forms(self.snapshot.terms[term_id])]))

    def chunks_with(self, term_ids: Rows) -> tuple[Rows, Rows]:
        """Each chunk that holds one of these terms, beside that term's place among them."""
        counts = self.snapshot.counts
        starts = counts.indptr[term_ids]
        sizes = counts.indptr[term_ids + 1] - starts
        terms = np.repeat(np.arange(len(term_ids)), sizes)
        entries = np.arange(len(terms)) + (starts - (np.cumsum(sizes) - sizes))[terms]
        chunks = self._chunk_of_own_row[counts.indices[entries]]
        return chunks[chunks >= 0], terms[chunks >= 0]

    def may_hold_phrase(self, phrase: Sequence[str]) -> bool:
        """False if no chunk has these words in a row. It is taken on trust where many hold them all."""
        term_ids = np.array(self.term_ids(phrase), np.intp)
        chunks = np.flatnonzero(np.bincount(self.chunks_with(term_ids)[0]) == len(term_ids))
        if len(chunks) > _CHUNKS_READ_FOR_A_PHRASE:
            return True
        texts = (f"{self.documents[self.document_of[chunk]].title} {self.text(chunk)}" for chunk in chunks.tolist())
        return any(f" {' '.join(phrase)} " in f" {' '.join(words(text))} " for text in texts)

    def idf_of(self, name: Sequence[str]) -> float:
        """From 0 for a name made of everyday words to 1 for one that could mean nothing else."""
        term_ids = self.term_ids(name)
        unseen = len(set(name)) - len(term_ids)
        return min((float(self.idf[term_ids].sum()) / self.highest_idf + unseen) / 2, 1)

    def strengths(self, rows: Rows, term_ids: Sequence[int]) -> Scores:
        """Rows by terms: BM25's weight of a count, from 0 towards 1."""
        counts = self.snapshot.counts
        needles = rows.astype(counts.indices.dtype)
        found = np.zeros((len(term_ids), len(rows)), np.float32)
        for column, term_id in enumerate(term_ids):
            for form in self.forms_of(term_id):
                start, last = counts.indptr[form], counts.indptr[form + 1] - 1
                at = start + counts.indices[start:last].searchsorted(needles)
                found[column] += counts.data[at] * (counts.indices[at] == needles)
        return (found / (found + self._damping[rows])).T

    def chunks_of(self, document: int) -> Rows:
        return self._by_document[self._starts[document] : self._starts[document + 1]]

    def chunk(self, number: int) -> Chunk:
        document = self.document_of[number]
        rows = self.tables.where(Chunk, doc_id=self.documents[document].doc_id)
        return rows[int(self.chunks_of(document).searchsorted(number))]

    def text(self, chunk: int) -> str:
        row = self.chunk(chunk)
        return self.tables.get(Document, row.doc_id).text[row.char_start : row.char_end]

    @cached_property
    def chunk_numbers(self) -> dict[str, int]:
        return dict(zip(self._chunk_ids.to_pylist(), range(self.size), strict=True))

    def _find_cited(self, summary_rows: Rows) -> dict[int, list[int]]:
        """For the row of each summary that this reader may read, the chunks that it cites."""
        cited = {}
        for row in summary_rows.tolist():
            sentences = self.tables.memo(summaries).get(self.snapshot.item_ids[row].as_py(), ())
            claims = [self.tables.one(Claim, claim_id=c) for sentence in sentences for c in sentence.claim_ids]
            chunks = [chunk for claim in claims if claim and (chunk := chunk_holding(self.tables, claim))]
            if chunks:
                cited[row] = list(dict.fromkeys(self.chunk_numbers[chunk.chunk_id] for chunk in chunks))
        return cited

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The terms by first character, commonest first. A pair of Chinese characters is under both."""
        terms = self.snapshot.terms
        known = sorted(np.flatnonzero(self.frequency).tolist(), key=lambda n: (-self.frequency[n], terms[n]))
        groups: dict[str, list[str]] = {}
        for term in (terms[number] for number in known):
            for character in set(term) if is_unspaced(term) else term[:1]:
                groups.setdefault(character, []).append(term)
        return groups

    def _find_traits(self, lengths: NDArray[np.int64]) -> dict[str, Scores]:
        """What makes a chunk a likelier answer to any question."""
        sizes = lengths * (1 + 2 * self.is_unspaced)
        has_company = np.bincount(self.section_of)[self.section_of] > 1
        traits = {
            "code": places(self.modalities, ["code", "image"]) >= 0,
            "fragment": (np.exp(-sizes / _CHARACTERS_OF_A_FRAGMENT) + (sizes < _CHARACTERS_OF_A_LABEL)) * has_company,
            "opens_section": _opens(self.section_of),
            "opens_document": _opens(self.document_of),
        }
        return {name: np.array(values, np.float32) for name, values in traits.items()}

    def _idf(self, frequency: NDArray[np.number]) -> Scores:
        return np.log1p((np.maximum(self.size - frequency, 0) + 0.5) / (frequency + 0.5)).astype(np.float32)


def places(texts: Any, among: Any) -> Rows:
    """The place of each of an Arrow column's texts among some others, or -1."""
    among = pa.array(among, pa.string()) if isinstance(among, list) else among
    found: Rows = pc.index_in(texts, among).fill_null(-1).to_numpy().astype(np.intp)
    return found


def _opens(groups: Rows) -> Mask:
    """Which places begin a run of equal numbers."""
    return np.diff(groups, prepend=-1) != 0

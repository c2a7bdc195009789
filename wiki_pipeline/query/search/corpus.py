"""The index as one reader sees it. Every statistic counts only what that reader may read."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wiki_pipeline.index.passages import chunk_holding, summaries
from wiki_pipeline.index.snapshot import Rows, Snapshot
from wiki_pipeline.index.terms import is_unspaced
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document
from wiki_pipeline.store.tableset import Tables

Scores = NDArray[np.float32]
Mask = NDArray[np.bool_]

# BM25's constants.
_SATURATION, _LENGTH_NORM = 1.2, 0.6


class Corpus:
    """A chunk is known here by its place in `chunks`, which is reading order, so ties never fall to ids."""

    def __init__(self, tables: Tables, snapshot: Snapshot) -> None:
        self.tables, self.snapshot = tables, snapshot
        self.documents = tables.rows(Document)
        self.chunks = tables.rows(Chunk)
        self.document_numbers = {document.doc_id: n for n, document in enumerate(self.documents)}
        self.chunk_numbers = {chunk.chunk_id: n for n, chunk in enumerate(self.chunks)}
        self.document_of = np.array([self.document_numbers[c.doc_id] for c in self.chunks], np.intp)
        self.languages = np.array([document.language for document in self.documents])[self.document_of]
        self.archived = np.array([d.status == "archived" for d in self.documents], bool)[self.document_of]

        #: For each row of the index, its chunk; -1 for a summary and for what this reader may not read.
        self.chunk_at = np.array([self.chunk_numbers.get(item, -1) for item in snapshot.item_ids], np.intp)
        kinds = np.array(snapshot.kinds, object)
        own_rows = np.flatnonzero((kinds == "chunk") & (self.chunk_at >= 0))
        self.row_of = np.zeros(len(self.chunks), np.intp)
        self.row_of[self.chunk_at[own_rows]] = own_rows
        self.summary_rows = np.flatnonzero(kinds == "summary")
        self._chunk_of_own_row = np.where(kinds == "chunk", self.chunk_at, -1)

        self.frequency = (snapshot.counts > 0).T @ (self._chunk_of_own_row >= 0).astype(np.int32)
        self.rarity = self._rarity(self.frequency)
        self.highest_rarity = float(self._rarity(np.ones(1))[0])
        lengths = snapshot.lengths[self.row_of]
        relative = snapshot.lengths / (lengths.mean() if lengths.any() else 1)
        self._damping = (_SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * relative)).astype(np.float32)

    def term_id(self, term: str) -> int | None:
        number = self.snapshot.term_ids.get(term)
        return number if number is not None and self.frequency[number] else None

    def term_ids(self, terms: Iterable[str]) -> list[int]:
        """Each known term once, in order."""
        return [number for term in dict.fromkeys(terms) if (number := self.term_id(term)) is not None]

    def holding(self, term_id: int) -> Rows:
        """The chunks that hold a term."""
        counts = self.snapshot.counts
        chunks = self._chunk_of_own_row[counts.indices[counts.indptr[term_id] : counts.indptr[term_id + 1]]]
        return chunks[chunks >= 0]

    def strengths(self, rows: Rows, term_ids: Sequence[int]) -> Scores:
        """Rows by terms: BM25's weight of a count, from 0 towards 1."""
        counts = self.snapshot.counts
        found = np.zeros((len(rows), len(term_ids)), np.float32)
        for column, term_id in enumerate(term_ids):
            start, end = counts.indptr[term_id : term_id + 2]
            places = start + counts.indices[start : end - 1].searchsorted(rows.astype(counts.indices.dtype))
            found[:, column] = counts.data[places] * (counts.indices[places] == rows)
        return found / (found + self._damping[rows, None])

    def text(self, chunk: int) -> str:
        row = self.chunks[chunk]
        return self.documents[self.document_of[chunk]].text[row.char_start : row.char_end]

    @cached_property
    def cited_by_summaries(self) -> dict[int, list[int]]:
        """For the row of each summary that this reader may read, the chunks that it cites."""
        cited = {}
        for row in self.summary_rows.tolist():
            sentences = self.tables.memo(summaries).get(self.snapshot.item_ids[row], ())
            claims = [
                self.tables.one(Claim, claim_id=c) for sentence in sentences for c in sentence.claim_ids
            ]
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

    def _rarity(self, frequency: NDArray[np.number]) -> Scores:
        return np.log1p((max(len(self.chunks), 1) - frequency + 0.5) / (frequency + 0.5)).astype(np.float32)

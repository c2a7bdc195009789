"""The index as one reader sees it. Every statistic counts only what that reader may read."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wiki_pipeline.index.passages import chunk_holding, summaries
from wiki_pipeline.index.snapshot import Rows, Snapshot
from wiki_pipeline.index.terms import is_unspaced, words
from wiki_pipeline.query.search.endings import Endings
from wiki_pipeline.records import MODALITIES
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
_OF_A_DOCUMENT = ("doc_id", "path", "title", "subject", "language", "status", "manual")
_UNSPACED_LANGUAGES = ("zh", "ja", "ko", "th")
_FREQUENCIES_KEPT, _POSTINGS_KEPT, _SPELLINGS_KEPT, _CHUNKS_KEPT = 65_536, 8192, 256, 16_384


class Corpus:
    """A chunk is known here by its place in reading order, so ties never fall to ids.

    Only arrays are held of all chunks. Terms, rows and text are looked up for those that a question leads to.
    """

    def __init__(self, tables: Tables, snapshot: Snapshot, vocabulary: Vocabulary) -> None:
        self.tables, self.snapshot = tables, snapshot
        self.documents = documents = tables.arrow(Document, *_OF_A_DOCUMENT)
        self._chunks = chunks = tables.arrow(Chunk, *Chunk.__struct_fields__)
        self.size = len(chunks)
        self.titles: list[str] = documents["title"].to_pylist()
        self._chunk_ids, section_ids, doc_ids, modalities = chunks.columns[:4]
        self.modality_of = places(modalities, list(MODALITIES))
        self.document_of = places(doc_ids, documents["doc_id"])
        self._by_document = np.argsort(self.document_of, kind="stable")
        self._starts = np.searchsorted(self.document_of[self._by_document], np.arange(len(documents) + 1))
        opens_section = np.append(True, pc.not_equal(section_ids[1:], section_ids[:-1]).to_numpy())[: self.size]
        #: Those that have chunks, and each chunk's place among them.
        self.section_ids, self.section_of = section_ids.filter(opens_section), opens_section.cumsum() - 1
        self.is_unspaced = self.of_documents("language", _UNSPACED_LANGUAGES)
        self.archived = self.of_documents("status", RETIRED)
        self.traits = self._find_traits(chunks["char_end"].to_numpy() - chunks["char_start"].to_numpy())

        #: For each row of the index, its chunk; -1 for a summary and for what this reader may not read.
        self.chunk_at = places(snapshot.item_ids, self._chunk_ids)
        is_counted = snapshot.is_chunk & (self.chunk_at >= 0)
        self.row_of = np.zeros(self.size, np.intp)
        self.row_of[self.chunk_at[is_counted]] = np.flatnonzero(is_counted)
        #: The rows of the summaries that this reader may read.
        self.summary_rows = np.flatnonzero(places(snapshot.item_ids, list(tables.memo(summaries))) >= 0)
        is_counted[self.summary_rows] = True
        self._frequencies = snapshot.among(is_counted)

        #: How many rows hold a term.
        self.frequency = lru_cache(_FREQUENCIES_KEPT)(self._frequencies.of)
        self._holding = lru_cache(_POSTINGS_KEPT)(snapshot.holding)
        self.chunk = lru_cache(_CHUNKS_KEPT)(self._chunk)
        self.idf_of = lru_cache(_FREQUENCIES_KEPT)(self._idf_of)
        self.cited_by = cache(self._cited_by)
        self.spellings = lru_cache(_SPELLINGS_KEPT)(self._spellings)
        languages = documents["language"].unique().to_pylist()
        self.endings = Endings(languages, self._terms_in, vocabulary.load("search")["stemmers"])
        self.highest_idf = float(np.float32(self._idf(1)))
        lengths = snapshot.lengths[self.row_of]
        relative = np.clip(snapshot.lengths / (lengths.mean() if lengths.any() else 1), *_RELATIVE_LENGTHS)
        self._damping = (_SATURATION * (1 - _LENGTH_NORM + _LENGTH_NORM * relative)).astype(np.float32)

    def known(self, terms: Iterable[str]) -> list[str]:
        """Each known term once, in order."""
        return list(filter(self.frequency, dict.fromkeys(terms)))

    def idf(self, terms: Iterable[str]) -> Scores:
        return np.array([self._idf(self.frequency(term)) for term in terms], np.float32)

    def forms_of(self, term: str) -> list[str]:
        """The term and its other endings."""
        return list(dict.fromkeys([term, *self.endings.forms(term)]))

    def chunks_with(self, terms: Sequence[str]) -> tuple[Rows, Rows]:
        """Each chunk that holds one of these terms, beside that term's place among them."""
        each = [self._holding(term)[0] for term in terms]
        rows = np.concatenate([np.zeros(0, np.intp), *each])
        chunks = np.where(self.snapshot.is_chunk[rows], self.chunk_at[rows], -1)
        return chunks[chunks >= 0], np.repeat(np.arange(len(each)), list(map(len, each)))[chunks >= 0]

    def may_hold_phrase(self, phrase: Sequence[str]) -> bool:
        """False if no chunk has these words in a row. It is taken on trust where many hold them all."""
        terms = self.known(phrase)
        chunks = np.flatnonzero(np.bincount(self.chunks_with(terms)[0]) == len(terms))
        if len(chunks) > _CHUNKS_READ_FOR_A_PHRASE:
            return True
        texts = (f"{self.titles[self.document_of[chunk]]} {self.text(chunk)}" for chunk in chunks.tolist())
        return any(f" {' '.join(phrase)} " in f" {' '.join(words(text))} " for text in texts)

    def _idf_of(self, name: tuple[str, ...]) -> float:
        """From 0 for a name made of everyday words to 1 for one that could mean nothing else."""
        terms = self.known(name)
        unseen = len(set(name)) - len(terms)
        return min((float(self.idf(terms).sum()) / self.highest_idf + unseen) / 2, 1)

    def strengths(self, rows: Rows, terms: Sequence[str]) -> Scores:
        """Rows by terms: BM25's weight of a count, from 0 towards 1."""
        needles = rows.astype(np.int32)
        found = np.zeros((len(terms), len(rows)), np.float32)
        for column, term in enumerate(terms):
            for holders, counts in map(self._holding, self.forms_of(term)):
                at = holders[:-1].searchsorted(needles)
                found[column] += counts[at] * (holders[at] == needles)
        return (found / (found + self._damping[rows])).T

    def of_documents(self, column: str, values: Sequence[str]) -> Mask:
        """The chunks whose document has one of these values."""
        return (places(self.documents[column], list(values)) >= 0)[self.document_of]

    def chunks_of(self, document: int) -> Rows:
        return self._by_document[self._starts[document] : self._starts[document + 1]]

    def numbers(self, chunk_ids: list[str]) -> Rows:
        """Of these chunks, in reading order."""
        return np.flatnonzero(places(self._chunk_ids, chunk_ids) >= 0)

    def _chunk(self, number: int) -> Chunk:
        return Chunk(**self._chunks.slice(number, 1).to_pylist()[0])

    def text(self, chunk: int) -> str:
        row = self.chunk(chunk)
        return self.tables.get(Document, row.doc_id).text[row.char_start : row.char_end]

    def _cited_by(self, row: int) -> list[int]:
        """The chunks that a row cites, if it is a summary that this reader may read."""
        sentences = self.tables.memo(summaries).get(str(self.snapshot.item_ids[row]), ())
        claims = [self.tables.one(Claim, claim_id=one) for sentence in sentences for one in sentence.claim_ids]
        chunks = [chunk for claim in claims if claim and (chunk := chunk_holding(self.tables, claim))]
        return list(dict.fromkeys(self._chunk_numbers[chunk.chunk_id] for chunk in chunks))

    @cached_property
    def _chunk_numbers(self) -> dict[str, int]:
        return dict(zip(self._chunk_ids.to_pylist(), range(self.size), strict=True))

    def _spellings(self, start: str) -> list[str]:
        """The terms that begin so, commonest first. A pair of Chinese characters may also end so."""
        if is_unspaced(start):
            found = {term: count for term, count in self._unspaced_terms.items() if start in term}
        else:
            found = self._frequencies.beginning(start)
        return sorted(found, key=lambda term: (-found[term], term))

    @cached_property
    def _unspaced_terms(self) -> dict[str, int]:
        return {term: count for term, count in self._frequencies.beginning("").items() if is_unspaced(term)}

    def _terms_in(self, languages: Sequence[str]) -> Iterable[str]:
        chosen = np.zeros(self.snapshot.size, bool)
        chosen[self.row_of[self.of_documents("language", languages)]] = True
        return self.snapshot.among(chosen).beginning("")

    def _find_traits(self, lengths: NDArray[np.int64]) -> dict[str, Scores]:
        """What makes a chunk a likelier answer to any question."""
        sizes = lengths * (1 + 2 * self.is_unspaced)
        has_company = np.bincount(self.section_of)[self.section_of] > 1
        traits = {
            "code": np.isin(MODALITIES, ["code", "image"])[self.modality_of],
            "fragment": (np.exp(-sizes / _CHARACTERS_OF_A_FRAGMENT) + (sizes < _CHARACTERS_OF_A_LABEL)) * has_company,
            "opens_section": _opens(self.section_of),
            "opens_document": _opens(self.document_of),
        }
        return {name: np.array(values, np.float32) for name, values in traits.items()}

    def _idf(self, frequency: int) -> float:
        return math.log1p((max(self.size - frequency, 0) + 0.5) / (frequency + 0.5))


def places(texts: Any, among: Any) -> Rows:
    """The place of each of an Arrow column's texts among some others, or -1."""
    among = pa.array(among, pa.string()) if isinstance(among, list) else among
    found: Rows = pc.index_in(texts, among).fill_null(-1).to_numpy().astype(np.intp)
    return found


def _opens(groups: Rows) -> Mask:
    """Which places begin a run of equal numbers."""
    return np.diff(groups, prepend=-1) != 0

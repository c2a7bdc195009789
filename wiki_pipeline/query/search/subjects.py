"""What each chunk is about: its document's subject, and any subject that a heading above it names."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.query.search.corpus import Corpus, places
from wiki_pipeline.store.tables.corpus import Section
from wiki_pipeline.store.tables.knowledge import Subject


class Subjects:
    def __init__(self, corpus: Corpus) -> None:
        sections = corpus.tables.arrow(Section, "section_id", "heading_path")
        headings = sections["heading_path"].take(places(corpus.section_ids, sections["section_id"]))
        own = pa.array([document.subject for document in corpus.documents], pa.string()).take(corpus.document_of)
        # Each chunk beside each name above it, the outer names first.
        chunks = np.concatenate([np.arange(corpus.size), pc.list_parent_indices(headings).to_numpy()])
        names = pa.chunked_array([own, *pc.list_flatten(headings).chunks])

        subjects = corpus.tables.arrow(Subject, "doc_id", "name", "entity_id")
        said = pc.binary_join_element_wise(corpus.doc_ids.take(chunks), names, " ")
        rows = places(said, pc.binary_join_element_wise(subjects["doc_id"], subjects["name"], " "))
        chunks, rows = chunks[rows >= 0], rows[rows >= 0]
        firsts = np.sort(np.unique(chunks * len(subjects) + rows, return_index=True)[1])
        chunks, entities = chunks[firsts], subjects["entity_id"].take(rows[firsts]).combine_chunks().dictionary_encode()

        self._ids: list[str] = entities.dictionary.to_pylist()
        self._numbers = {entity_id: number for number, entity_id in enumerate(self._ids)}
        numbers = entities.indices.to_numpy()
        last = np.full(corpus.size, -1)
        np.maximum.at(last, chunks, np.arange(len(chunks)))
        self._innermost = np.append(numbers, -1)[last]
        order = np.lexsort((chunks, numbers))
        self._chunks, self._starts = chunks[order], np.searchsorted(numbers[order], np.arange(len(self._ids) + 1))

    def __contains__(self, entity_id: str) -> bool:
        return entity_id in self._numbers

    def about(self, entity_id: str) -> Rows:
        """In reading order, a chunk once for each of the entity's names above it."""
        number = self._numbers.get(entity_id)
        return self._chunks[:0] if number is None else self._chunks[self._starts[number] : self._starts[number + 1]]

    def innermost(self, chunk: int) -> str | None:
        return self._ids[number] if (number := self._innermost[chunk]) >= 0 else None

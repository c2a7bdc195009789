"""What each chunk is about: its document's subject, and any subject that a heading above it names."""

from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wiki_pipeline.index.snapshot import Rows
from wiki_pipeline.query.search.corpus import Corpus, places
from wiki_pipeline.store.tables.corpus import Section
from wiki_pipeline.store.tables.knowledge import Subject

_ENTITIES_KEPT = 16_384


class Subjects:
    def __init__(self, corpus: Corpus) -> None:
        subjects = corpus.tables.arrow(Subject, "doc_id", "name", "entity_id")
        names, entities = (subjects[column].combine_chunks().dictionary_encode() for column in ("name", "entity_id"))
        sections = corpus.tables.arrow(Section, "section_id", "heading_path")
        headings = sections["heading_path"].take(places(corpus.section_ids, sections["section_id"]))
        documents = np.zeros(len(headings), np.intp)
        documents[corpus.section_of] = corpus.document_of
        # Each section beside each name above it, the outer names first.
        under = np.concatenate([np.arange(len(headings)), pc.list_parent_indices(headings).to_numpy()])
        own = places(corpus.documents["subject"], names.dictionary)[documents]
        said = np.concatenate([own, places(pc.list_flatten(headings), names.dictionary)])
        under, said, width = under[said >= 0], said[said >= 0], len(names.dictionary)

        pairs = places(subjects["doc_id"], corpus.documents["doc_id"]) * width + names.indices.to_numpy()
        rows = places(documents[under] * width + said, pa.array(pairs))
        under, rows = under[rows >= 0], rows[rows >= 0]
        firsts = np.sort(np.unique(under * len(subjects) + rows, return_index=True)[1])
        self._sections, self._entities = under[firsts], entities.indices.to_numpy()[rows[firsts]]
        self._ids, self._section_of = entities.dictionary, corpus.section_of
        self._numbers = dict(zip(self._ids.to_pylist(), range(len(self._ids)), strict=True))
        self.about = lru_cache(_ENTITIES_KEPT)(self._about)

    def _about(self, entity_id: str) -> Rows:
        """In reading order, a chunk once for each of the entity's names above it."""
        sections = self._sections[self._entities == self._numbers.get(entity_id, -1)]
        starts, stops = (self._section_of.searchsorted(sections, side).tolist() for side in ("left", "right"))
        return np.array(sorted(chain.from_iterable(map(range, starts, stops))), np.intp)

    def innermost(self, chunk: int) -> str | None:
        entities = self._entities[self._sections == self._section_of[chunk]]
        return str(self._ids[entities[-1]]) if len(entities) else None

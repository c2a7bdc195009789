"""Searching one view."""

from functools import lru_cache
from threading import Lock

import numpy as np

from wiki_pipeline.index.lance import TableLost
from wiki_pipeline.index.snapshot import forget_snapshots, open_snapshot
from wiki_pipeline.query.search.corpus import Corpus
from wiki_pipeline.query.search.matches import Matches
from wiki_pipeline.query.search.names import Names
from wiki_pipeline.query.search.question import Question
from wiki_pipeline.query.search.ranking import Ranked, archived_last, rank
from wiki_pipeline.query.search.results import Filters, SearchResult, SearchResults
from wiki_pipeline.query.search.scope import Scope
from wiki_pipeline.store.tables.corpus import Section
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.store.versions import tables_of
from wiki_pipeline.view import View


class Searcher:
    """What searches of one version by one reader have in common. Safe to share between threads."""

    def __init__(self, _: Tables) -> None:
        # Opened later: that can take seconds, and `Tables.memo` holds a lock that other queries need.
        self._opened: Opened | None = None
        self._opening = Lock()

    def search(self, view: View, text: str, k: int, filters: Filters) -> SearchResults:
        try:
            return self.opened(view).search(text, k, filters)
        except TableLost:  # lance/ was removed under a running server
            forget_snapshots()
            self._opened = None
            return self.opened(view).search(text, k, filters)

    def opened(self, view: View) -> "Opened":
        with self._opening:
            opened = self._opened = self._opened or Opened(view)
        return opened


class Opened:
    def __init__(self, view: View) -> None:
        snapshot = open_snapshot(view.home, view.manifest, lambda: tables_of(view.home.store, view.manifest))
        self._version, self._vocabulary = view.version, view.home.vocabulary
        self.corpus = corpus = Corpus(view.tables, snapshot)
        self._names = names = Names(corpus)
        self._scope = lru_cache(maxsize=32)(lambda filters: Scope(corpus, names, filters))

    def match(self, text: str, k: int, filters: Filters) -> Matches:
        scope = self._scope(filters)
        return Matches(self.corpus, self._names, Question(text, self.corpus, self._names, self._vocabulary), scope, k)

    def search(self, text: str, k: int, filters: Filters) -> SearchResults:
        matches = self.match(text, k, filters)
        ranking = rank(matches, self._vocabulary.load("search"))
        ranked = archived_last(matches, ranking, k)
        chunks = np.array([item.chunk for item in ranked], np.intp)
        measures = matches.coverage(chunks).tolist(), matches.nearness(chunks).tolist()
        return SearchResults(
            query=text,
            results=list(map(self._result, ranked, *measures)),
            relevant=matches.is_relevant(np.array([item.chunk for item in ranking[:3]], np.intp)),
            unknown=matches.question.unknown,
            corrected=matches.question.corrected,
            version=self._version,
        )

    def _result(self, item: Ranked, coverage: float, nearness: float) -> SearchResult:
        corpus = self.corpus
        chunk, document = corpus.chunks[item.chunk], corpus.documents[corpus.document_of[item.chunk]]
        return SearchResult(
            path=document.path,
            heading_path=corpus.tables.get(Section, chunk.section_id).heading_path,
            char_start=chunk.char_start,
            char_end=chunk.char_end,
            text=corpus.text(item.chunk),
            score=float(f"{item.score:.4g}"),
            coverage=round(coverage, 3),
            nearness=round(max(nearness, 0.0), 3),
            via=None if item.via is None else corpus.documents[corpus.document_of[item.via]].title,
            chunk_id=chunk.chunk_id,
            doc_id=document.doc_id,
            source=document.source,
            title=document.title,
            language=document.language,
            status=document.status,
            modality=chunk.modality,
            page=chunk.page,
            url=document.url,
        )

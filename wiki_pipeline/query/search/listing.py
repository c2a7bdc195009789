"""A search's results: ranked chunks, the first few put in order by the reader, each with its best window."""

from collections.abc import Mapping

import numpy as np

from wiki_pipeline.home.view import View
from wiki_pipeline.index.terms import words
from wiki_pipeline.query.reading.windows import section_of
from wiki_pipeline.query.search.corpus import Corpus
from wiki_pipeline.query.search.ranking import Ranked, archived_last, rank
from wiki_pipeline.query.search.reading import Reading, Scored
from wiki_pipeline.query.search.results import Filters, SearchResult, SearchResults
from wiki_pipeline.query.search.searcher import match
from wiki_pipeline.render.parts.review_notes import review_notes
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Document

#: Only these change places. A reader sees no answer in the second hop of a question, and would push it out.
_REREAD, _WINDOWS_READ = 5, 8
#: Names and identifiers are matched best by their words, and may still be being typed.
_WORDS_OF_A_QUESTION = 4


def best_chunks(view: View, text: str, k: int, filters: Filters) -> SearchResults:
    matches = match(view, text, k, filters)
    ranking = rank(matches, view.home.vocabulary.load("search"))
    ranked = archived_last(matches, ranking, max(k, _REREAD))
    reading = Reading(view.home, matches, text)
    unread = reading.windows(np.array([item.chunk for item in ranked], np.intp))
    best = {one.chunk: one for one in reversed(unread)}
    if len(ranked) > 1 and len(words(text)) >= _WORDS_OF_A_QUESTION and reading.has_model:
        first = {item.chunk for item in ranked[:_REREAD] if item.chunk in best}
        others = [one for one in unread if one.chunk in first and one is not best[one.chunk]]
        read = reading.read([*map(best.__getitem__, first), *others][:_WINDOWS_READ])
        best |= {one.chunk: one for one in sorted(read, key=lambda one: one.score)}
        ranked[:_REREAD] = _reordered(matches.corpus, ranked[:_REREAD], best)
    ranked = ranked[:k] if k >= _REREAD else archived_last(matches, ranked, k)
    chunks = np.array([item.chunk for item in ranked], np.intp)
    measures = zip(ranked, matches.coverage(chunks).tolist(), matches.nearness(chunks).tolist(), strict=True)
    return SearchResults(
        query=text,
        results=[_result(view, matches.corpus, item, best.get(item.chunk), *measured) for item, *measured in measures],
        relevant=matches.is_relevant(np.array([item.chunk for item in ranking[:3]], np.intp)),
        unknown=matches.question.unknown,
        corrected=matches.question.corrected,
        version=view.version,
    )


def _reordered(corpus: Corpus, ranked: list[Ranked], best: Mapping[int, Scored]) -> list[Ranked]:
    """Each takes the score of its new place."""

    def place(item: Ranked) -> tuple[bool, float]:
        return bool(corpus.archived[item.chunk]), -best[item.chunk].score if item.chunk in best else np.inf

    return [new._replace(score=old.score) for new, old in zip(sorted(ranked, key=place), ranked, strict=True)]


def _result(
    view: View, corpus: Corpus, item: Ranked, best: Scored | None, coverage: float, nearness: float
) -> SearchResult:
    chunk = corpus.chunk(item.chunk)
    document = corpus.tables.get(Document, chunk.doc_id)
    start, end = best.window.span if best else (chunk.char_start, chunk.char_end)
    labels = Labels(view.home.vocabulary, document.language)
    return SearchResult(
        path=document.path,
        heading_path=section_of(corpus.tables, chunk).heading_path,
        char_start=chunk.char_start,
        char_end=chunk.char_end,
        text=corpus.text(item.chunk),
        score=float(f"{item.score:.4g}"),
        coverage=round(coverage, 3),
        nearness=round(max(nearness, 0.0), 3),
        via=None if item.via is None else corpus.titles[corpus.document_of[item.via]],
        chunk_id=chunk.chunk_id,
        doc_id=document.doc_id,
        source=document.source,
        title=document.title,
        language=document.language,
        status=document.status,
        modality=chunk.modality,
        page=chunk.page,
        url=document.url,
        snippet=document.text[start:end],
        snippet_start=start,
        snippet_end=end,
        review=review_notes(view.tables, chunk.doc_id, chunk.char_start, chunk.char_end, labels),
    )

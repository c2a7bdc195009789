"""Filters and access, as the chunks that a search may look at."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import numpy as np
from lancedb.expr import Expr, col

from wiki_pipeline import link
from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.query.search.corpus import Corpus, Mask, places
from wiki_pipeline.query.search.names import Names
from wiki_pipeline.query.search.results import Filters
from wiki_pipeline.records import MODALITIES
from wiki_pipeline.store.tables.corpus import Document, Section
from wiki_pipeline.text.path_patterns import from_shell, matcher


class Scope:
    def __init__(self, corpus: Corpus, names: Names, filters: Filters) -> None:
        self.allowed: Mask = _documents_passing(corpus, filters)[corpus.document_of]
        if filters.modalities:
            wanted = _folded(filters.modalities)
            if unknown := wanted.difference(MODALITIES):
                raise WikiError(f'There is no modality "{min(unknown)}". Give one of: {", ".join(MODALITIES)}.')
            self.allowed &= np.isin(MODALITIES, list(wanted))[corpus.modality_of]
        if filters.sections:
            self.allowed &= _under_headings(corpus, filters.sections)
        if filters.entities:
            self.allowed &= _naming(corpus, names, filters.entities)
        #: The same for LanceDB, which applies it before it ranks. None if every row passes.
        self.where = _expression(corpus, self.allowed) if self.allowed.any() else None


def _documents_passing(corpus: Corpus, filters: Filters) -> Mask:
    """Reads only the columns that the given filters are about."""
    patterns = list(map(from_shell, filters.paths))
    matches = matcher(patterns, "The path filter")
    tags, sources = _folded(filters.tags), _folded(filters.sources)
    languages = {code.replace("_", "-").partition("-")[0] for code in _folded(filters.languages)}
    since, until = _in_utc(filters.since), _in_utc(filters.until)
    tests: list[tuple[object, tuple[str, ...], Callable[..., object]]] = [
        (patterns, ("path",), lambda path: path in patterns or matches(path)),
        (tags, ("tags",), lambda own: not tags.isdisjoint(_folded(own))),
        (sources, ("source",), lambda source: source.casefold() in sources),
        (languages, ("language",), lambda language: language in languages),
        (since, ("modified_at",), lambda modified: modified and modified >= since),
        (until, ("modified_at",), lambda modified: modified and modified < until),
        (
            not filters.past_versions and corpus.documents["manual"].drop_null().length(),
            ("manual", "replaced_by", "status"),
            lambda manual, successor, status: not (manual and successor and status == "archived"),
        ),
    ]
    passing = np.ones(len(corpus.documents), bool)
    for is_given, columns, passes in tests:
        if is_given:
            passing &= np.array([bool(passes(*row)) for row in corpus.tables.select(Document, *columns)], bool)
    return passing


def _under_headings(corpus: Corpus, wanted: Sequence[str]) -> Mask:
    trails = [[part.strip() for part in trail.split(" > ")] for trail in _folded(wanted)]

    def follows(trail: list[str], heading_path: Sequence[str]) -> bool:
        remaining = iter(heading_path)
        return all(any(part in heading.casefold() for heading in remaining) for part in trail)

    sections = [
        section_id
        for section_id, heading_path in corpus.tables.select(Section, "section_id", "heading_path")
        if any(follows(trail, heading_path) for trail in trails)
    ]
    return (places(corpus.section_ids, sections) >= 0)[corpus.section_of]


def _naming(corpus: Corpus, names: Names, wanted: Sequence[str]) -> Mask:
    found = np.zeros(corpus.size, bool)
    for name in wanted:
        entities = link.find(corpus.tables, name)
        if not entities:
            raise NotFound(f'There is no entity called "{name}".')
        found[names.mentioning(entities[0].entity_id)] = True
    return found


def _expression(corpus: Corpus, allowed: Mask) -> Expr | None:
    """Names whichever is shorter, what passes or what does not, and whole documents where it can."""
    snapshot = corpus.snapshot
    passes = (corpus.chunk_at >= 0) & allowed[corpus.chunk_at]
    rows = corpus.summary_rows
    passes[rows] = allowed.all() or [allowed[corpus.cited_by(row)].any() for row in rows.tolist()]
    if passes.all():
        return None
    excluding = passes.mean() > 0.5
    listed = ~passes if excluding else passes
    is_split = places(snapshot.doc_ids, snapshot.doc_ids.filter(~listed)) >= 0
    documents = snapshot.doc_ids.filter(listed & ~is_split).unique().to_pylist()
    items = snapshot.item_ids.filter(listed & is_split).unique().to_pylist()
    expression = col("doc_id").isin(documents) | col("item_id").isin(items)
    return ~expression if excluding else expression


def _folded(values: Sequence[str]) -> set[str]:
    return {value.casefold() for value in values}


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment.replace(tzinfo=UTC) if moment and moment.tzinfo is None else moment

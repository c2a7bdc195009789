"""A reader's assets as matrices: their words, their schemas, their vectors and the edges between them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np
from scipy import sparse

from wiki_pipeline.discovery.terms import matrices, vectors, words
from wiki_pipeline.discovery.terms.lexicon import Lexicon
from wiki_pipeline.discovery.terms.matrices import Floats, Matrix, Places
from wiki_pipeline.parse.warehouse.families import undated
from wiki_pipeline.store.tables.warehouse import Annotation, Asset, AssetEdge, AssetVector, PastQuery
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:\d\d){0,2}(?!\d)")

_STRING_CONSTANT = re.compile(r"'([^']{1,60})'")
_SAYING_KINDS = ("alias", "use", "entity", "bi", "field", "note")


def said_of(tables: Tables) -> dict[str, list[str]]:
    """What people, dbt and a model say of each asset, beyond its columns and its past queries."""
    said = defaultdict(list)
    for note in tables.rows(Annotation):
        if note.kind in ("metric", "description") or (note.kind in _SAYING_KINDS and note.origin != "drafted"):
            said[note.asset_id].append(note.text)
    return said


class Warehouse:
    def __init__(self, tables: Tables, vocabulary: Vocabulary, without: Collection[str] = ()) -> None:
        self.without = frozenset(without)
        self.assets = assets = tables.rows(Asset)
        self.place = {asset.asset_id: place for place, asset in enumerate(assets)}
        self.queries = [query for query in tables.rows(PastQuery) if query.asset_ids]
        #: The schema and the catalog of each asset, and for each schema a row of its assets.
        self.schema, self.in_schema = _groups(asset.namespace for asset in assets)
        self.schema_sizes = np.bincount(self.schema)
        self.lexicon = Lexicon(tables, vocabulary, without)
        self._count_words(said_of(tables))
        self.reads = matrices.incidence(
            [[self.place[asset_id] for asset_id in query.asset_ids] for query in self.queries], len(assets)
        )
        self.question_vectors = self.lexicon.vectors_of([query.question for query in self.queries])
        self.vectors = None if "vectors" in without else self._vectors(tables)
        self._link(tables)
        self._tell_near_copies_apart()
        years = [[int(year) for year in YEAR.findall(" ".join(each.shards or [self.name(each)]))] for each in assets]
        self.first_year = np.array([min(each, default=0) for each in years])
        self.last_year = np.array([max(each, default=0) for each in years])
        self.column_names = {name.casefold() for asset in assets for name in asset.column_names}
        self.hot = np.array([asset.hot for asset in assets])

    @staticmethod
    def name(asset: Asset) -> str:
        return asset.asset_id.removeprefix(f"{asset.namespace}.")

    def bm25(self, counted: Matrix) -> Matrix:
        return matrices.bm25(counted, "idf" not in self.without)

    def _count_words(self, said: dict[str, list[str]]) -> None:
        lexicon, assets = self.lexicon, self.assets
        names = lexicon.count([[self.name(asset)] for asset in assets]).sign()
        paths = lexicon.count([[asset.namespace] for asset in assets]).sign()
        columns = lexicon.count([asset.column_names for asset in assets])
        comments = lexicon.count([asset.column_comments for asset in assets])
        sayings = lexicon.count([said.get(asset.asset_id, ()) for asset in assets])
        asked = lexicon.count([[query.question, *_STRING_CONSTANT.findall(query.sql)] for query in self.queries])
        spelled: dict[tuple[str, ...], int] = {}
        has_column = matrices.counts(
            [[lexicon.terms(name.rpartition(".")[2]) for name in asset.column_names] for asset in assets],
            spelled,
        )
        column_words = matrices.counts(list(spelled), lexicon.columns).sign()
        lexicon.finish(names, paths, columns, comments, sayings, asked, column_words)

        #: Term counts, with a row for each asset or past query.
        self.own = 3 * names + 2 * paths + columns.sqrt() + sayings.sqrt() + 0.5 * comments.sqrt()
        self.labels = 3 * names + 2 * paths + sayings.sign()
        self.asked = asked.sign()
        #: How surely an asset is about a term that it has, from 0 to 1.
        self.holds = names.maximum(paths).maximum(0.8 * columns.sign()).maximum(0.6 * sayings.sign())
        self.holds = self.holds.maximum(0.5 * comments.sign()).tocsr()
        self.holds_by_term = self.holds.T.tocsr()
        self.own_bm25 = self.bm25(self.own)
        # In a name, a word that the schema's other tables have too tells less.
        cells = names.tocoo()
        sharers = (self.in_schema @ names).tocsr()[self.schema[cells.row], cells.col] if names.nnz else 1
        self.name_shares = _shares(sparse.csr_array((cells.data / np.sqrt(sharers), cells.coords), names.shape))
        idf = matrices.idf(self.in_schema @ self.own)
        self.column_shares = _shares(column_words @ sparse.diags_array(np.sqrt(idf)))
        self.column_lengths = column_words.sum(axis=1)
        self.with_column = has_column.sign().T.tocsr()

    def _vectors(self, tables: Tables) -> Floats | None:
        """Of the documents that describe an asset, the one that says most."""
        rows = sorted((row for row in tables.rows(AssetVector) if row.about), key=lambda row: len(row.text))
        by_name = {undated(row.about): row for row in rows}
        found = {place: by_name.get(undated(asset.asset_id)) for place, asset in enumerate(self.assets)}
        known = {place: row for place, row in found.items() if row}
        return vectors.spread(list(known), list(known.values()), len(self.assets))

    def _link(self, tables: Tables) -> None:
        def edges(*kinds: str) -> Matrix:
            weights: dict[tuple[int, int], float] = {}
            for edge in tables.rows(AssetEdge):
                if edge.kind in kinds and self.assets[self.place[edge.source]].kind == "table":
                    weights[self.place[edge.source], self.place[edge.asset_id]] = min(1, edge.weight)
            places = np.array(list(weights), np.int64).reshape(-1, 2).T
            return sparse.csr_array((list(weights.values()), places), (len(self.assets),) * 2, np.float32)

        # Joins that past queries show are left to `History`, so that a held-out query hides its own.
        joins = edges("joins")
        declared = joins - joins.multiply((self.reads.T @ self.reads).sign())
        self.joinable = edges("may_join").maximum(declared).tocsr()
        lineage = edges("built_from")
        self.lineage = (lineage + lineage.T).tocsr()
        self.feeds = lineage.T.tocsr()
        #: Marts are made for questions, and what they are built from is not.
        self.refined = np.sign(lineage.sum(axis=1)) - np.sign(lineage.sum(axis=0))
        self.copies = edges("copy_of")
        self.resembles = edges("resembles")

    def _tell_near_copies_apart(self) -> None:
        names = [set(words.stems(self.name(asset))) for asset in self.assets]
        self.name_lengths = np.array([max(1, len(name)) for name in names])
        pairs = self.resembles.tocoo(copy=True)
        pairs.data *= self.schema[pairs.row] == self.schema[pairs.col]
        self.near_copies = pairs.tocsr()
        longer = np.array([names[one] > names[other] for one, other in zip(*pairs.coords, strict=True)], bool)
        #: How like an asset is to one whose name it extends, as an archive or a backup does.
        self.variant = matrices.highest(pairs.row, pairs.data * longer, len(names))


def _groups(keys: Iterable[str]) -> tuple[Places, Matrix]:
    members = matrices.counts([[key] for key in keys], {})
    return members.indices.astype(np.int64), members.T.tocsr()


def _shares(weights: Matrix) -> Matrix:
    """Each term's share of each row, with a row for each term."""
    return (sparse.diags_array(1 / np.maximum(weights.sum(axis=1), 1e-9)) @ weights).T.tocsr()

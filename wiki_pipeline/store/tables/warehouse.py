"""Warehouse assets and what is known about using them."""

from typing import Annotated

from wiki_pipeline.store.tables.corpus import DocId
from wiki_pipeline.store.tables.review import Proposal
from wiki_pipeline.store.tables.row import Row, col

AssetId = Annotated[str, col("The asset.")]
ClaimIds = Annotated[tuple[str, ...], col("The claims that it rests on.")]

#: The kinds of annotation in each part of a page, in order.
PARTS = {
    "aliases": ("alias",),
    "entities": ("entity",),
    "use": ("description", "use", "avoid", "note"),
    "sql": ("pattern", "key", "join", "filter", "example"),
    "metrics": ("metric", "aggregate"),
    "bi": ("bi",),
    "lineage": ("lineage", "feeds"),
    "schema": ("field", "column"),
    "differences": ("difference",),
}


class Asset(Row, frozen=True):
    """A table, a family of shards, a BI data set or a dashboard. Rows are in order of id."""

    table, key, access = "assets", ("asset_id",), "derived"

    asset_id: Annotated[str, col("Catalog, schema and name as exported. A family has its first member's.")]
    entity_id: Annotated[str, col("The entity whose page describes it.")]
    kind: Annotated[str, col("table, dashboard or dataset.")]
    namespace: Annotated[str, col("Its id without the name.")]
    description: Annotated[str, col("A person's, else dbt's, else the database's comment.")] = ""
    shards: Annotated[tuple[str, ...], col("The names of a family's members.")] = ()
    column_names: Annotated[tuple[str, ...], col("Its columns.")] = ()
    column_types: Annotated[tuple[str, ...], col("Their types, in the same order.")] = ()
    column_comments: Annotated[tuple[str, ...], col("Their descriptions, in the same order.")] = ()
    exported: Annotated[bool, col("True when a schema export, DDL or a dbt catalog lists it.")] = False
    uses: Annotated[int, col("How many past queries read it.")] = 0
    hot: Annotated[bool, col("True for the 50 most used assets.")] = False
    community: Annotated[str, col("The best-connected asset of its Louvain community.")] = ""
    claim_ids: Annotated[tuple[str, ...], col("The claims that give its description and columns.")] = ()
    doc_ids: Annotated[tuple[str, ...], col("The documents that declare it.")] = ()


class Annotation(Row, frozen=True):
    """One line of an asset's page. An asset's rows are in the order of its page."""

    table, key, access = "annotations", ("asset_id", "number"), "derived"

    asset_id: AssetId
    kind: Annotated[str, col("alias, entity, use, avoid, join, filter, example, metric, bi and so on.")]
    text: Annotated[str, col("Its words, as plain text.")] = ""
    sql: Annotated[str, col("Its SQL, or the column that it describes.")] = ""
    other_id: Annotated[str, col("Another asset that it points to.")] = ""
    origin: Annotated[str, col("written (by a person), drafted (by rule) or model.")] = "drafted"
    patched: Annotated[bool, col("True when an approved drift patch changed it.")] = False
    uses: Annotated[int, col("How many claims say the same.")] = 1
    claim_ids: ClaimIds = ()
    number: Annotated[int, col("Its place among the asset's annotations.")] = 0


class PastQuery(Row, frozen=True):
    """A query of the history, with the assets that it reads. Rows are in reading order."""

    table, key, access = "past_queries", ("section_id",), "derived"

    section_id: Annotated[str, col("The section that holds it.")]
    doc_id: DocId
    question: Annotated[str, col("What it answered; may be empty.")]
    sql: Annotated[str, col("May be empty.")]
    asset_ids: Annotated[tuple[str, ...], col("The assets that it reads.")]
    unknown_tables: Annotated[tuple[str, ...], col("Names in it that match no asset, or several.")] = ()


class AssetEdge(Row, frozen=True):
    """An edge of the graph of assets, documents and concepts."""

    table, key, access = "asset_edges", ("source", "kind", "asset_id"), "derived"

    source: Annotated[str, col("An asset; a document for `describes`; a business entity for `labels`.")]
    kind: Annotated[str, col("joins, may_join, built_from, resembles, copy_of, describes or labels.")]
    asset_id: AssetId
    weight: Annotated[float, col("How often it was seen, or how alike the two are.")] = 1.0
    confidence: Annotated[float, col("1.0 when parsed; less when guessed from names or by a model.")] = 1.0


class AssetVector(Row, frozen=True):
    """The vector of a short text that one document gives: a table, a past question or a word."""

    table, key, access = "asset_vectors", ("doc_id", "about", "text"), "supported"

    doc_id: DocId
    about: Annotated[str, col("The table, as the document names it; empty for a question or a word.")]
    text: Annotated[str, col("What was embedded.")]
    vector: Annotated[str, col("Signed bytes, in Base64.")]


class ModelAnnotation(Row, frozen=True):
    """An annotation that a model drafted and the check passed."""

    table, key, access = "model_annotations", ("asset_id", "kind", "text"), "supported"

    asset_id: AssetId
    kind: Annotated[str, col("alias, entity, use or avoid.")]
    text: Annotated[str, col("Its words.")]
    quote: Annotated[str, col("The words of the cited claim that support it.")]
    claim_id: Annotated[str, col("That claim.")]
    model: Annotated[str, col("The model that wrote it.")]
    doc_ids: Annotated[tuple[str, ...], col("Every document that the model was shown.")]


class DriftItem(Proposal, frozen=True):
    """A change of schema, with patches for the annotations that it outdates. It stays from build to build."""

    table, access = "drift_items", "supported"


class SynonymItem(Proposal, frozen=True):
    """A word of the warehouse whose vector is close to a synonym group."""

    table, access = "synonym_items", "supported"

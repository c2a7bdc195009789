"""dbt's `manifest.json` and `catalog.json`, from manifest v7 on."""

import re
from collections.abc import Iterator
from typing import Any

from wiki_pipeline.errors import Unreadable
from wiki_pipeline.parse.warehouse import families, layout, sql
from wiki_pipeline.parse.warehouse.layout import Column, Table, fact
from wiki_pipeline.records import ParsedDocument

Node = dict[str, Any]

_ARTEFACT = re.compile(r"/dbt/(manifest|catalog)/")
_STORED = ("model", "seed", "snapshot", "source")
# The last argument without a keyword, as a package or a source may come first and a version last.
_REFERRED = re.compile(r"""['"]([^'"]+)['"]\s*(?:,\s*(?:v|version)\s*=\s*['"]?([\w.]+)['"]?\s*)?,?\s*\)""")
_DIMENSION = re.compile(r"""\{\{\s*\w+\(\s*['"](?:\w+__)?(\w+)['"].*?\}\}""")
_AGGREGATES = {
    "count_distinct": "COUNT(DISTINCT {})",
    "average": "AVG({})",
    "derived": "{}",
    "expression": "{}",
}


def read(artefact: Node) -> ParsedDocument | None:
    metadata = artefact.get("metadata")
    match = isinstance(metadata, dict) and _ARTEFACT.search(str(metadata.get("dbt_schema_version")))
    if not match:
        return None
    try:
        tables = _Manifest(artefact).tables() if match[1] == "manifest" else _catalog(artefact)
    except (KeyError, TypeError, AttributeError) as error:
        raise Unreadable(f"it is not a whole dbt {match[1]} ({type(error).__name__}: {error})") from None
    generated = artefact["metadata"].get("generated_at")
    return layout.document(
        "dbt" if match[1] == "manifest" else "schema",
        families.fold(tables),
        title=f"dbt {match[1]}",
        modified_at=generated,
        front_matter={"generated_at": generated} if generated else {},
    )


def _catalog(catalog: Node) -> list[Table]:
    tables = {}
    for node in [*catalog["nodes"].values(), *catalog.get("sources", {}).values()]:
        about = node["metadata"]
        table = Table(
            layout.qualified(about.get("database"), about["schema"], about["name"]),
            "view" if "view" in about.get("type", "").lower() else "table",
            about.get("comment") or "",
        )
        for column in sorted(node["columns"].values(), key=lambda column: column.get("index", 0)):
            table.columns[column["name"]] = Column(column["name"], column["type"], column.get("comment") or "")
        tables[table.id] = table
    return list(tables.values())


class _Manifest:
    def __init__(self, manifest: Node) -> None:
        self.manifest = manifest
        self.nodes: dict[str, Node] = manifest["nodes"] | manifest.get("sources", {})
        self.dialect = manifest["metadata"].get("adapter_type") or ""
        self.by_id: dict[str, Table] = {}
        #: By dbt's own id. A seed and the source that reads it are one table.
        self.by_node: dict[str, Table] = {}

    def tables(self) -> list[Table]:
        for key, node in sorted(self.nodes.items()):
            if node["resource_type"] in _STORED and node.get("config", {}).get("materialized") != "ephemeral":
                self.by_node[key] = self._table(node)
        for key, table in self.by_node.items():
            table.facts += self._lineage(self.nodes[key])
        for _, node in sorted(self.nodes.items()):
            if node.get("test_metadata"):
                self._test(node)
        self._metrics()
        exposures = sorted(self.manifest.get("exposures", {}).items())
        return [*self.by_id.values(), *(self._exposure(node) for _, node in exposures)]

    def _table(self, node: Node) -> Table:
        name = node.get("identifier") or node.get("alias") or node["name"]
        table_id = layout.qualified(node.get("database"), node["schema"], name)
        table = self.by_id.setdefault(table_id, Table(table_id))
        if node.get("config", {}).get("materialized") == "view":
            table.kind = "view"
        table.description = table.description or node.get("description") or ""
        if node["name"] != name:
            table.facts.append(fact("asset_alias", name=layout.qualified(node.get("source_name"), node["name"])))
        for column in node.get("columns", {}).values():
            documented = Column(column["name"], column.get("data_type") or "", column.get("description") or "")
            table.columns[column["name"]] = documented
        if parsed := sql.parse(node.get("compiled_code") or node.get("compiled_sql") or "", self.dialect):
            table.facts += sql.usage(*parsed)[1]
        return table

    def _parents(self, node: Node) -> Iterator[Table]:
        """The tables that a node reads, through ephemeral models, metrics and semantic models."""
        for key in node.get("depends_on", {}).get("nodes") or ():
            if key in self.by_node:
                yield self.by_node[key]
                continue
            for group in ("nodes", "metrics", "semantic_models"):
                if key in self.manifest.get(group, {}):
                    yield from self._parents(self.manifest[group][key])

    def _lineage(self, node: Node) -> list[str]:
        return [fact("relation", table=parent.id) for parent in self._parents(node)]

    def _exposure(self, node: Node) -> Table:
        kind = "dashboard" if node.get("type") == "dashboard" else "exposure"
        table = Table(node["unique_id"], kind, node.get("description") or "", facts=self._lineage(node))
        table.facts.append(fact("asset_alias", name=node.get("label") or node["name"]))
        if node.get("url"):
            table.facts.append(fact("bi_use", url=node["url"]))
        return table

    def _test(self, node: Node) -> None:
        name, given = node["test_metadata"]["name"], node["test_metadata"].get("kwargs", {})
        given = given | given.get("arguments", {})
        table, column = self._referred(node, given.get("model")), given.get("column_name")
        if not table:
            return
        if name == "unique" and column:
            table.facts.append(fact("key", columns=column))
        elif given.get("combination_of_columns"):
            table.facts.append(fact("key", columns=", ".join(given["combination_of_columns"])))
        elif name == "accepted_values" and column and isinstance(given.get("values"), list):
            values = ", ".join(map(repr, given["values"]))
            table.facts.append(fact("filter", "all of its values", sql=f"{column} IN ({values})", table=table.id))
        elif name == "relationships" and column and (other := self._referred(node, given.get("to"))):
            ends = {
                "table": table.id,
                "column": column,
                "other_table": other.id,
                "other_column": given["field"],
            }
            table.facts.append(fact("join", **ends))

    def _referred(self, test: Node, call: str | None) -> Table | None:
        """The table that a `ref(...)` or `source(...)` in a test means."""
        if not (referred := _REFERRED.search(call or "")):
            return None
        name, version = referred.groups()
        keys = [key for key in test["depends_on"].get("nodes", ()) if key in self.by_node]
        named = {str(self.nodes[key].get("version")): key for key in keys if self.nodes[key]["name"] == name}
        if not named:
            return None
        wanted = version or str(self.nodes[next(iter(named.values()))].get("latest_version"))
        return self.by_node[named.get(wanted) or next(iter(named.values()))]

    def _metrics(self) -> None:
        measures = {}
        for _, model in sorted(self.manifest.get("semantic_models", {}).items()):
            for measure in model.get("measures") or ():
                formula = _aggregate(measure["agg"], measure.get("expr") or measure["name"])
                measures[measure["name"]] = formula
                for table in self._parents(model):
                    note = measure.get("description") or ""
                    table.facts.append(fact("metric", note, name=measure["name"], sql=formula))
        for _, metric in sorted(self.manifest.get("metrics", {}).items()):
            note = ": ".join(text for text in (metric.get("label"), metric.get("description")) if text)
            for table in self._parents(metric):
                table.facts.append(fact("metric", note, name=metric["name"], sql=_formula(metric, measures)))


def _aggregate(method: str, expression: str) -> str:
    return _AGGREGATES.get(method, method.upper() + "({})").format(expression)


def _formula(metric: Node, measures: dict[str, str]) -> str:
    given = metric.get("type_params")
    if given is None:  # before the semantic layer of dbt 1.6
        method = metric.get("calculation_method") or metric["type"]
        formula = _aggregate(method, metric.get("expression") or metric.get("sql") or metric["name"])
        conditions = [f"{each['field']} {each['operator']} {each['value']}" for each in metric.get("filters") or ()]
    else:
        if given.get("numerator"):
            formula = f"{given['numerator']['name']} / {given['denominator']['name']}"
        elif given.get("measure"):
            formula = measures.get(given["measure"]["name"], given["measure"]["name"])
        else:
            formula = given.get("expr") or metric["name"]
            if aggregation := given.get("metric_aggregation_params"):
                formula = _aggregate(aggregation["agg"], formula)
        filters = (metric.get("filter") or {}).get("where_filters", ())
        conditions = [_DIMENSION.sub(r"\1", each["where_sql_template"]).strip() for each in filters]
    return f"{formula} WHERE {' AND '.join(conditions)}" if conditions else formula

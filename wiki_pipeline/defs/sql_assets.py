"""The models of `dbt_like_sql/`, ours and the home's, as assets below the tables that they read."""

import re
from collections.abc import Iterator, Sequence

import dagster as dg
import duckdb

from wiki_pipeline.compiler import copies
from wiki_pipeline.defs.lineage import table_key
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.sql import database
from wiki_pipeline.sql.contents import Contents
from wiki_pipeline.sql.models import Model, load_models
from wiki_pipeline.store import lock, versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables import all_tables

_Condition = dg.AutomationCondition
_NEVER_TRIED = _Condition.missing() & ~_Condition.execution_failed() & ~_Condition.in_progress()
# Not `eager`, which passes over what was built before the daemon started, and a change in the tick after its own run.
_WHEN = (_Condition.any_deps_updated() | _NEVER_TRIED.with_label("never tried")) & ~_Condition.any_deps_missing()


def sql_assets(location: Home) -> dg.Definitions:
    specs = _specs(location)

    @dg.multi_asset(specs=specs, can_subset=True)
    def sql_models(context: dg.AssetExecutionContext, home: dg.ResourceParam[Home]) -> Iterator[dg.MaterializeResult]:
        """Brings wiki.duckdb to the current version, unless the build did, and records what each model holds."""
        with lock.writing(home.path):
            if versions.current(home.store) is None:
                return
            copies.update(home)
            with duckdb.connect(home.path / database.FILE, read_only=True) as copy:
                rows = dict(copy.execute("SELECT table_name, estimated_size FROM duckdb_tables()").fetchall())
                columns = _columns(copy)
        for spec in specs:
            if spec.key in context.selected_asset_keys and (name := spec.metadata["dagster/table_name"]) in columns:
                told = {"dagster/column_schema": columns[name], "dagster/row_count": rows.get(name)}
                yield dg.MaterializeResult(asset_key=spec.key, metadata=told)

    automation = dg.AutomationConditionSensorDefinition(
        "sql_model_conditions",
        target=[sql_models],
        description="Materializes the SQL models whose tables have changed.",
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    return dg.Definitions(assets=[sql_models], sensors=[automation])


def _specs(home: Home) -> list[dg.AssetSpec]:
    try:
        models = Contents.of(home).models
        with database.connect(home, Manifest()) as empty:
            columns = _columns(empty)
    except WikiError:  # a build says which of the home's models is broken, and the UI must load to show that
        models, columns = [model for model in load_models() if model.layer != "checks"], {}
    return [
        dg.AssetSpec(
            _key(model.name),
            deps=_parents(model, models),
            description=f"{model.purpose}\n\n```sql\n{model.text}\n```",
            group_name=model.layer,
            kinds={"sql", "duckdb"},
            code_version=fingerprint(model.text)[:12],
            automation_condition=_WHEN,
            skippable=True,
            metadata={"dagster/table_name": model.name, "dagster/column_schema": columns.get(model.name)},
        )
        for model in models
    ]


def _key(model: str) -> dg.AssetKey:
    """A file may have any name, and a step's output only these characters."""
    plain = re.sub(r"[^A-Za-z0-9_]", "_", model)
    return dg.AssetKey(["sql", model if plain == model else f"{plain}_{fingerprint(model)[:6]}"])


def _parents(model: Model, models: Sequence[Model]) -> list[dg.AssetKey]:
    upstream = {other.name for other in models}.intersection(model.refs)
    tables = all_tables().keys() & {*model.stored_tables, *set(model.refs) - upstream}
    return [*map(_key, sorted(upstream)), *map(table_key, sorted(tables))]


def _columns(connection: database.Connection) -> dict[str, dg.TableSchema]:
    query = """
        SELECT table_name, list([column_name, data_type] ORDER BY column_index) FROM duckdb_columns()
        WHERE database_name = current_database() GROUP BY ALL
    """
    found = connection.execute(query).fetchall()
    return {name: dg.TableSchema([dg.TableColumn(*column) for column in columns]) for name, columns in found}

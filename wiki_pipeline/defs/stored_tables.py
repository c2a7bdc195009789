"""Each stored table as an asset below the stage that makes it, and the sensor that records them.

A sensor does it, so that a build does not wait for a record of each table, and so that a rollback counts too.
"""

import inspect

import dagster as dg
import msgspec

from wiki_pipeline.defs import metadata
from wiki_pipeline.defs.lineage import maker, table_key
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import StoredTable
from wiki_pipeline.store.tables import all_tables


def stored_tables(home: Home) -> dg.Definitions:
    specs = [
        dg.AssetSpec(
            table_key(name),
            deps=[maker(name)],
            description=inspect.getdoc(table),
            group_name="store",
            kinds={"parquet"},
            metadata=metadata.schema(table) | {"key": ", ".join(table.key), "access": table.access},
        )
        for name, table in all_tables().items()
    ]

    @dg.sensor(
        minimum_interval_seconds=home.settings.execution.sensor_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def published_tables(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Records each table that the current version changed, with its rows and its data version."""
        manifest = versions.current(Home(home.path).store)
        if manifest is None:
            return dg.SensorResult(skip_reason="Nothing is published yet.")
        recorded = msgspec.json.decode(context.cursor or "{}")
        tables = {name: manifest.tables.get(name, StoredTable((), 0)) for name in all_tables()}
        now = {name: fingerprint(stored) for name, stored in tables.items()}
        changed = [
            dg.AssetMaterialization(
                table_key(name),
                metadata={"dagster/row_count": stored.rows, "version": manifest.version},
                tags={"dagster/data_version": now[name]},
            )
            for name, stored in tables.items()
            if now[name] != recorded.get(name)
        ]
        return dg.SensorResult(asset_events=[*changed], cursor=msgspec.json.encode(now).decode())

    return dg.Definitions(assets=specs, sensors=[published_tables])

"""The few of Dagster's internals that we use. docs/architecture.md says why."""

import re
from pathlib import Path

import dagster as dg
import pytest

import wiki_pipeline
from wiki_pipeline.defs import partitions
from wiki_pipeline.defs.event_log import EventLog
from wiki_pipeline.defs.instance import PlainInstance, open_instance
from wiki_pipeline.defs.jobs import DOCUMENTS_JOB, asset_definitions
from wiki_pipeline.defs.partitions import Batch
from wiki_pipeline.home import Home
from wiki_pipeline_tests.services import wait_until
from wiki_pipeline_tests.wikis import Project

KEYS = ["a", "b", "c"]


@dg.asset(partitions_def=dg.StaticPartitionsDefinition(KEYS), backfill_policy=dg.BackfillPolicy.single_run())
def ranged(context: dg.AssetExecutionContext) -> None:
    for key in context.partition_keys:
        context.add_asset_metadata({"letter": key}, partition_key=key)


@pytest.fixture
def instance(tmp_path):
    with open_instance(Home(tmp_path)) as opened:
        yield opened


def run_in(instance):
    return dg.materialize([ranged], instance=instance, tags=Batch(KEYS, True).tags).run_id


def test_no_other_internal_is_imported():
    code = "".join(path.read_text("utf-8") for path in Path(wiki_pipeline.__file__).parent.rglob("*.py"))
    assert sorted(re.findall(r"(?:from|import) dagster\._\S+ (?:import )?(.*)", code)) == [
        "ConsolidatedSqliteEventLogStorage",
        "InstanceRef",
        "SqlEventLogStorageTable",
        "SqlPollingEventWatcher",
    ]


def test_the_event_log_overrides_only_what_dagster_has():
    own = {"_engine", "_tables", "_watcher"}
    assert {name for name in vars(EventLog) if not hasattr(EventLog.__base__, name)} == own


def test_the_event_log_tells_what_dagsters_own_does(instance):
    def told(instance):
        run = run_in(instance)
        records = instance.fetch_materializations(ranged.key, limit=9).records
        made = {record.partition_key: record.asset_materialization.metadata["letter"].value for record in records}
        (asset,) = instance.get_asset_records([ranged.key])
        is_last = asset.asset_entry.last_materialization_storage_id == records[0].storage_id
        tagged = instance.get_event_tags_for_asset(ranged.key)
        events = sorted(entry.dagster_event_type.value for entry in instance.all_logs(run) if entry.dagster_event)
        return made, is_last, instance.get_materialized_partitions(ranged.key), list(map(sorted, tagged)), events

    assert told(instance) == told(dg.DagsterInstance.ephemeral())


def test_a_run_goes_through_all_partitions_no_more_often_for_more_documents(tmp_path, monkeypatch):
    project = Project(tmp_path, {f"{number}.md": f"# Rota {number}\n" for number in range(9)})
    project.build(dagster=True)
    job = asset_definitions(Home(project.home)).resolve_job_def(DOCUMENTS_JOB)
    listed, ask = [], dg.DynamicPartitionsDefinition.get_partition_keys

    def noted(*given, **named):
        listed.append(ask(*given, **named))
        return listed[-1]

    def whole_listings(documents):
        listed.clear()
        job.execute_in_process(instance=instance, tags=Batch(keys[:documents], True).tags)
        return listed.count(keys)

    monkeypatch.setattr(dg.DynamicPartitionsDefinition, "get_partition_keys", noted)
    with open_instance(Home(project.home)) as instance:
        keys = instance.get_dynamic_partitions(partitions.NAME)
        assert whole_listings(2) == whole_listings(8) > 0


def test_the_ui_can_follow_a_run(instance):
    run, seen = run_in(instance), []
    instance.watch_event_logs(run, None, lambda entry, _: seen.append(entry.dagster_event_type))
    wait_until(lambda: dg.DagsterEventType.RUN_SUCCESS in seen)


def test_plain_dagster_dev_gets_our_instance_class(tmp_path):
    (tmp_path / "dagster.yaml").write_text((Path(__file__).parents[2] / "dagster.yaml").read_text())
    with dg.DagsterInstance.from_config(str(tmp_path)) as plain:
        assert isinstance(plain, PlainInstance) and not plain.telemetry_enabled

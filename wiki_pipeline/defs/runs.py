"""Materializes what a plan makes due, in this process and in the home's instance."""

import dagster as dg
from sqlalchemy.exc import DBAPIError

from wiki_pipeline.compiler import checks
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.extraction import EXTRACTING
from wiki_pipeline.compiler.plan import Plan
from wiki_pipeline.defs import partitions
from wiki_pipeline.defs.instance import open_instance
from wiki_pipeline.defs.jobs import DOCUMENTS_JOB, PUBLISH_JOB, asset_definitions
from wiki_pipeline.defs.resources import BUILD_TAG
from wiki_pipeline.errors import WikiError
from wiki_pipeline.runtime import progress
from wiki_pipeline.store import versions

#: Marks the runs of a process that holds the home's lock from start to end.
LOCKED_TAG = "wiki/holds_lock"

_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def materialize(build: Build, plan: Plan, instance: dg.DagsterInstance | None = None) -> None:
    """The caller holds the home's lock."""
    if instance is None:
        try:
            with open_instance(build.home) as opened:
                return materialize(build, plan, opened)
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        except DBAPIError as error:
            raise WikiError(f"Dagster cannot keep its records: {error.orig}") from None
    close_dead_runs(instance)
    definitions = asset_definitions(build.home, build)
    of_this_build = {BUILD_TAG: build.id, LOCKED_TAG: "true"}

    def run(name: str, tags: dict[str, str], assets: list[dg.AssetKey] | None = None) -> None:
        definitions.resolve_job_def(name).execute_in_process(
            run_config=_QUIET,
            instance=instance,
            tags=of_this_build | tags,
            asset_selection=assets,
        )

    progress.expect("Reading documents", len(plan.to_parse))
    progress.expect(EXTRACTING, len(plan.to_extract))
    batches = partitions.batches(plan, build.home.settings.execution.batch_size)
    if batches:
        partitions.line_up(instance, plan)
    if build.home.settings.execution.cluster:
        from wiki_pipeline.defs.cluster import run_on_workers

        run_on_workers(build.home, instance, batches, of_this_build, _QUIET)
    else:
        for batch in batches:
            with partitions.listing(instance, batch.keys):
                run(DOCUMENTS_JOB, batch.tags, batch.assets)
    try:
        with partitions.listing(instance, instance.get_dynamic_partitions(partitions.NAME)):
            run(PUBLISH_JOB, {})
    except dg.DagsterError:
        if not _was_blocked(instance, build):
            raise
        checks.require_all(build)  # says what the check found
        if not versions.state(build.store).held:
            raise
    if plan.to_extract or plan.removed:
        partitions.register(instance, plan)  # it goes through every file, so it waits until readers have the version
    return None


def _was_blocked(instance: dg.DagsterInstance, build: Build) -> bool:
    """Whether a blocking check failed in the build's publishing run."""
    runs = instance.get_runs(dg.RunsFilter(job_name=PUBLISH_JOB, tags={BUILD_TAG: build.id}))
    checked = dg.DagsterEventType.ASSET_CHECK_EVALUATION
    events = (entry.get_dagster_event() for run in runs for entry in instance.all_logs(run.run_id, checked))
    return any(check.blocking and not check.passed for check in (event.asset_check_evaluation_data for event in events))


def unfinished_runs(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    return list(instance.get_runs(dg.RunsFilter(statuses=_UNFINISHED)))


def close_dead_runs(instance: dg.DagsterInstance) -> None:
    """Call it with the home's lock held or seen to be free: runs that held it were then killed."""
    for run in unfinished_runs(instance):
        if LOCKED_TAG in run.tags:
            instance.report_run_failed(run, "The process that ran this build is gone.")

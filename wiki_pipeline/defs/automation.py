"""The sensor that keeps the wiki current, and the nightly schedule that reconciles everything."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dagster as dg
import msgspec
from msgspec import Struct

from wiki_pipeline.compiler import retention
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.driver import run_build
from wiki_pipeline.compiler.plan import Plan, make_plan
from wiki_pipeline.defs import candidate, partitions, runs
from wiki_pipeline.defs.jobs import DOCUMENTS_JOB, PUBLISH_JOB
from wiki_pipeline.defs.resources import BUILD_TAG
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.store import lock, versions

#: How often the sensor tries the same work before it waits for a change, or for the night.
_MOST_TRIES = 3
_LATEST_BACKFILLS = 10

Tick = dg.SkipReason | list[dg.RunRequest]


class _Cursor(Struct, frozen=True):
    #: Run keys are not used: a key is spent even by a failed run, and would miss an edit from A to B to A.
    build: str | None = None  # the build that is under way
    publishing: bool = False
    plan: str = ""  # the fingerprint of the work that was last tried
    tries: int = 0
    idle_since: str = ""  # the build whose files the partitions are known to match


def tick(context: dg.SensorEvaluationContext, home: Home) -> Tick:
    """One tick launches the documents' runs, and a later one the corpus-wide run, once, after them."""
    instance = context.instance
    if lock.is_being_written(home.path):
        return dg.SkipReason("A build is under way.")
    runs.close_dead_runs(instance)
    candidate.note_release(instance, home)
    # An automation condition launches only the SQL models, which no build has to wait for.
    building = [run for run in runs.unfinished_runs(instance) if "dagster/auto_materialize" not in run.tags]
    if building or _is_backfilling(instance):
        return dg.SkipReason("Runs are under way. Changes are picked up after them.")

    def move_on(cursor: _Cursor, result: Tick) -> Tick:
        context.update_cursor(msgspec.json.encode(cursor).decode())
        return result

    cursor = msgspec.json.decode(context.cursor, type=_Cursor) if context.cursor else _Cursor()
    if cursor.build:
        build = Build(home, cursor.build)
        launched = instance.get_runs(dg.RunsFilter(tags={BUILD_TAG: build.id}))
        if not cursor.publishing and build.is_started and all(run.is_success for run in launched):
            return move_on(msgspec.structs.replace(cursor, publishing=True), [_publish_request(build)])
        with lock.writing(home.path):
            build.finish()
            retention.apply(home)
        cursor = _Cursor(plan=cursor.plan, tries=cursor.tries)

    try:
        plan = make_plan(home)
    except WikiError as error:
        move_on(cursor, [])
        raise dg.Failure(str(error)) from None
    if not (plan.is_empty and cursor.idle_since == plan.follows):
        partitions.register(instance, plan)
    if plan.is_empty:
        return move_on(_Cursor(idle_since=plan.follows), dg.SkipReason("Nothing has changed."))
    if _waits_after_rollback(home, plan):
        return move_on(cursor, dg.SkipReason("The wiki was rolled back, and no source has changed since."))
    tries = cursor.tries if cursor.plan == plan.fingerprint else 0
    if tries >= _MOST_TRIES:
        return move_on(cursor, dg.SkipReason(f"The same work failed {tries} times. Waiting for a change."))

    partitions.line_up(instance, plan)
    build = Build.start(home, plan)
    requests = [
        dg.RunRequest(job_name=DOCUMENTS_JOB, asset_selection=batch.assets, tags=batch.tags | {BUILD_TAG: build.id})
        for batch in partitions.batches(plan, home.settings.execution.batch_size)
    ]
    return move_on(_Cursor(build.id, not requests, plan.fingerprint, tries + 1), requests or [_publish_request(build)])


def _publish_request(build: Build) -> dg.RunRequest:
    return dg.RunRequest(job_name=PUBLISH_JOB, tags={BUILD_TAG: build.id})


def _is_backfilling(instance: dg.DagsterInstance) -> bool:
    return any(backfill.status.name == "REQUESTED" for backfill in instance.get_backfills(limit=_LATEST_BACKFILLS))


def _waits_after_rollback(home: Home, plan: Plan) -> bool:
    return versions.state(home.store).rolled_back and not plan.sources_changed


def reconcile(context: dg.OpExecutionContext, home: Home) -> None:
    """Hashes every file again, retries what failed, publishes any difference and frees the disk."""
    if versions.state(home.store).rolled_back and not make_plan(home, reread=True).sources_changed:
        context.log.info("The wiki was rolled back, and no source has changed since.")
        return
    if versions.state(home.store).dropped and make_plan(home, reread=True).is_empty:
        context.log.info("The last build was dropped, and nothing has changed since.")
        return
    report = run_build(home, partial(runs.materialize, instance=context.instance), reread=True)
    context.log.info(msgspec.json.encode(report).decode())
    if not report.held:
        with lock.writing(home.path):
            retention.collect_garbage(home)


def automation(home: Home, jobs: Sequence[Any]) -> dg.Definitions:
    settings = home.settings.execution

    @dg.sensor(
        jobs=jobs,
        minimum_interval_seconds=settings.sensor_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def source_changes(context: dg.SensorEvaluationContext) -> Tick:
        """Builds what has changed in the sources, the settings and the decisions."""
        return tick(context, Home(home.path))

    @dg.op(description=reconcile.__doc__)
    def reconcile_everything(context: dg.OpExecutionContext) -> None:
        reconcile(context, Home(home.path))

    @dg.job(name="reconcile", description=reconcile.__doc__, executor_def=dg.in_process_executor)
    def reconcile_job() -> None:
        reconcile_everything()

    nightly = dg.ScheduleDefinition(
        name="nightly",
        job=reconcile_job,
        cron_schedule=settings.reconcile,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    return dg.Definitions(sensors=[source_changes], schedules=[nightly])

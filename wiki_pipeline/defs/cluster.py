"""Work on Celery workers. Dagster's executor hands out the per-document steps, and a stage its own dirty keys."""

import multiprocessing
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import dagster as dg
from celery.exceptions import TimeoutError as CeleryTimeout
from dagster_celery import celery_executor
from dagster_celery.defaults import task_default_queue
from dagster_celery.make_app import make_app
from dagster_celery.tasks import create_task

from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.caches import work_for_a_build
from wiki_pipeline.compiler.extraction import EXTRACTING
from wiki_pipeline.compiler.workers import WORKER_HOME, home_for
from wiki_pipeline.defs.jobs import DOCUMENTS_JOB, asset_definitions
from wiki_pipeline.defs.partitions import Batch
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.llm import BudgetExhausted
from wiki_pipeline.runtime import progress

_KEYS_TASK = "wiki_dirty_keys"


def executor(home: Home) -> dg.ExecutorDefinition:
    return celery_executor.configured(lambda _: _celery_config(home), config_schema={})


def _celery_config(home: Home) -> dict[str, Any]:
    cluster = home.settings.execution.cluster
    assert cluster
    url = os.path.expandvars(cluster.redis)
    return {
        "broker": url,
        "backend": url,
        "config_source": {
            # A step stays in the queue until it is finished. Doing one twice is safe, as outputs are named
            # by their content.
            "task_acks_late": True,
            "task_reject_on_worker_lost": True,
            "worker_prefetch_multiplier": 1,
            "broker_transport_options": {
                "visibility_timeout": cluster.redeliver_seconds,
                "unacked_restore_throttle": 1,
                "max_retries": 3,
            },
        },
    }


def documents_job(path: str) -> dg.JobDefinition:
    """Dagster calls this by name, here and again on each worker."""
    return asset_definitions(Home(os.environ.get(WORKER_HOME, path))).resolve_job_def(DOCUMENTS_JOB)


def run_on_workers(
    home: Home,
    instance: dg.DagsterInstance,
    batches: Sequence[Batch],
    tags: dict[str, str],
    config: Mapping[str, Any],
) -> None:
    """A ranged step keeps one worker busy, so several runs are under way at once."""
    assert home.settings.execution.cluster
    # A process for each, since runs in threads of one process deadlock while Dagster sets up their logging.
    pool = ProcessPoolExecutor(home.settings.execution.cluster.runs, multiprocessing.get_context("spawn"))
    try:
        for batch in pool.map(partial(_run, str(home.path), instance.get_ref(), tags, config), batches):
            for _ in batch.keys:
                progress.advance(EXTRACTING)
    finally:
        pool.shutdown(cancel_futures=True)


def _run(home: str, ref: Any, tags: dict[str, str], config: Mapping[str, Any], batch: Batch) -> Batch:
    job = dg.build_reconstructable_job(__name__, documents_job.__name__, (home,))
    with dg.DagsterInstance.from_ref(ref) as instance:
        result = dg.execute_job(job, instance, config, tags | batch.tags, asset_selection=batch.assets)
    if not result.success:
        raise _failure(result)
    return batch


def _failure(result: dg.JobExecutionResult) -> WikiError:
    for event in result.get_step_failure_events():
        if error := event.step_failure_data.error:
            cause = error.cause or error
            message = cause.message.partition(": ")[2].strip()
            return BudgetExhausted(message) if cause.cls_name == BudgetExhausted.__name__ else WikiError(message)
    return WikiError(f"Run {result.run_id} failed outside its steps. `wiki dev` shows its log.")


def run_keys_on_workers(home: Home, build_id: str, tasks: list[str]) -> Iterator[str]:
    """A run for each would take longer to record than its keys take to do. They are all within one asset's step."""
    assert home.settings.execution.cluster
    with _app(home) as app:
        sent = {task: app.send_task(_KEYS_TASK, [build_id, task], queue=task_default_queue) for task in tasks}
        deadline = time.monotonic() + home.settings.execution.cluster.redeliver_seconds
        for task, result in sent.items():
            with suppress(CeleryTimeout):
                result.get(max(0.1, deadline - time.monotonic()), propagate=False)
                deadline = time.monotonic() + home.settings.execution.cluster.redeliver_seconds
            result.forget()
            yield task


def _run_keys(build_id: str, task: str) -> None:
    work_for_a_build(home_for(Build(Home(os.environ[WORKER_HOME]), build_id)), task)


def _app(home: Home) -> Any:
    return make_app(_celery_config(home))


def work(home: Home, processes: int) -> None:
    """Takes steps from the queue until it is stopped."""
    os.environ.update({WORKER_HOME: str(home.path), "WIKI_HOME": str(home.path)})
    app = _app(home)
    create_task(app)
    app.task(name=_KEYS_TASK)(_run_keys)
    app.worker_main(["worker", f"--concurrency={processes}", f"--hostname=wiki-{os.getpid()}@%h", "--loglevel=INFO"])

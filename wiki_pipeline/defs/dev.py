"""Runs the Dagster UI and daemon on a home."""

import logging
import os
import runpy
import sys
import warnings
from typing import NoReturn

from wiki_pipeline.compiler.plan import make_plan
from wiki_pipeline.defs import partitions, runs
from wiki_pipeline.defs.instance import instance_folder, open_instance
from wiki_pipeline.home import Home
from wiki_pipeline.sources.configured import remember, sources_of
from wiki_pipeline.store import lock


def prepare(home: Home, source: str | None = None) -> None:
    """Registers the partitions, so that the UI can materialize them before any build."""
    with lock.writing(home.path), open_instance(home) as instance:
        plan = make_plan(home, source, allow_removal=source is None)
        remember(home, sources_of(home, source))
        for run in runs.unfinished_runs(instance):  # they died with the last daemon, and would stall the sensor
            instance.report_run_failed(run, "Dagster was stopped during this run.")
        partitions.register(instance, plan)


def serve(home: Home, host: str, port: int) -> NoReturn:
    """Becomes `dagster dev`, so that signals reach it."""
    os.environ.update(DAGSTER_HOME=str(instance_folder(home)), WIKI_HOME=str(home.path))
    # Dagster would advise `dg dev`, and say that it passes over the dagster.yaml that is there for plain
    # `dagster dev`. Neither is of use to someone who typed `wiki dev`.
    warnings.filterwarnings("ignore", "Function `dev_command`")
    logging.getLogger("dagster").addFilter(lambda record: "Found a dagster instance" not in record.getMessage())
    sys.argv[1:] = ["dev", "--module-name", "wiki_pipeline.definitions", "--host", host, "--port", str(port)]
    runpy.run_module("dagster", run_name="__main__")
    sys.exit()

"""The home's Dagster instance, which `wiki build` writes to and `wiki dev` shows."""

import re
import shutil
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from dagster._core.instance.ref import InstanceRef

from wiki_pipeline.compiler.workers import check_cluster
from wiki_pipeline.home import Home
from wiki_pipeline.store.files import write_whole

_HEADER = "# Written by wiki-pipeline at each start. Remove this line to keep changes of your own.\n"
#: Present once Dagster has made its databases, which it cannot finish after being killed half-way.
_READY = ".ready"


class PlainInstance(dg.DagsterInstance):
    """For plain `dagster dev`, whose dagster.yaml says why."""

    config_defaults = staticmethod(InstanceRef.config_defaults)

    @classmethod
    def config_schema(cls) -> dict[str, Any]:
        return {}


def instance_folder(home: Home) -> Path:
    return home.path / "dagster"


def open_instance(home: Home) -> dg.DagsterInstance:
    if home.settings.execution.cluster:
        check_cluster(home)
    folder = instance_folder(home)
    file = folder / "dagster.yaml"
    if not file.exists() or file.read_text().startswith(_HEADER):
        write_whole(file, (_HEADER + yaml.safe_dump(_config(home))).encode())
    if not (folder / _READY).exists():
        for databases in ("history", "schedules"):
            shutil.rmtree(folder / databases, ignore_errors=True)
    instance = dg.DagsterInstance.from_config(str(folder))
    (folder / _READY).touch()
    return instance


def _config(home: Home) -> dict[str, Any]:
    cluster = home.settings.execution.cluster
    event_log = {
        "module": "wiki_pipeline.defs.event_log",
        "class": "EventLog",
        "config": {"base_dir": str(instance_folder(home) / "history")},
    }
    postgres = {"storage": {"postgres": {"postgres_url": _with_driver(cluster.postgres)}}} if cluster else None
    return {
        **(postgres or {"event_log_storage": event_log}),
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        # Capturing a step's output takes over the process's own, and so the progress bars and `--json`.
        "compute_logs": {
            "module": "dagster._core.storage.noop_compute_log_manager",
            "class": "NoOpComputeLogManager",
        },
        "concurrency": {"runs": {"max_concurrent_runs": cluster.runs if cluster else 2}},
        "retention": {"sensor": {"purge_after_days": {"skipped": 2, "failure": 30, "success": 30}}},
    }


def _with_driver(url: str) -> str:
    # SQLAlchemy 2.1 takes a bare URL to mean psycopg 3, and dagster-postgres brings psycopg2.
    return re.sub(r"^postgres(?:ql)?://", "postgresql+psycopg2://", url)

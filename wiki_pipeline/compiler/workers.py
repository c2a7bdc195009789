"""What a worker on another machine needs: it shares the store and the sources, and no folder."""

import os
from importlib.util import find_spec

from wiki_pipeline.compiler.build import Build
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.store.files import write_whole

#: Set by `wiki worker` to the worker's own home.
WORKER_HOME = "WIKI_WORKER_HOME"


def is_worker() -> bool:
    return WORKER_HOME in os.environ


def check_cluster(home: Home) -> None:
    settings = home.settings
    if not settings.execution.cluster:
        raise WikiError(f"{home.path / 'wiki.toml'} has no [execution.cluster] table.")
    if not find_spec("dagster_celery"):
        raise WikiError("[execution.cluster] needs the `cluster` extra: uv sync --extra cluster")
    if not settings.store.url:
        raise WikiError("[execution.cluster] needs `store.url`: a bucket that every worker can reach.")
    if (settings.models.extract or settings.models.compile) and not settings.budget.ledger:
        raise WikiError("Set `budget.ledger` to the Redis URL, so that workers share one budget and rate limit.")


def home_for(build: Build) -> Home:
    """A home with the settings that the build began with, so that workers agree on every fingerprint."""
    files = build.store.load(f"{build.folder}/home.json", dict[str, bytes]) or {}
    folder = build.home.path / "settings" / fingerprint(files)
    for name, data in files.items():
        write_whole(folder / name, data)
    return Home(folder)

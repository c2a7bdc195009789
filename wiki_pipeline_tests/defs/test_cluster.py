"""Two real Celery workers with homes of their own, Redis, PostgreSQL and an S3 server."""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import boto3
import psutil
import pytest

from wiki_pipeline.defs.instance import open_instance
from wiki_pipeline.home import Home
from wiki_pipeline.store.keyed import sharing
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.fake_model import FakeModel, nothing
from wiki_pipeline_tests.services import free_port, kill, running, s3_server, wait_until
from wiki_pipeline_tests.wikis import SHARE_EVERY_STEP, Project

pytestmark = pytest.mark.cluster


@contextmanager
def postgres():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert found, "Install PostgreSQL to run this test."
    programs, port = Path(found).resolve().parent, free_port()
    as_user = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}  # PostgreSQL refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if as_user:
            shutil.chown(folder, "nobody")
        setup = [programs / "initdb", "-D", folder, "-U", "wiki", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(setup, check=True, capture_output=True, **as_user)
        server = programs / "postgres", "-D", folder, "-p", port, "-k", folder, "-h", "127.0.0.1", "-F"
        with running(*server, port=port, **as_user):
            ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
            wait_until(lambda: subprocess.run(ready, check=False).returncode == 0)
            yield f"postgresql://wiki@127.0.0.1:{port}/postgres"


def test_two_workers_give_the_same_wiki_as_one_machine_although_one_is_killed(tmp_path, monkeypatch):
    chance = random.Random(0)
    files = {f"doc{n}.md": f"{corpora.document(chance)}\n\nIt is old. A crate is a box of {n}.\n" for n in range(12)}
    called, killed = threading.Event(), threading.Event()

    def answer(request):
        called.set()
        killed.wait(120)  # holds a worker in the middle of its step
        return nothing(request)

    with ExitStack() as stack:
        for name, value in stack.enter_context(s3_server()).items():
            monkeypatch.setenv(name, value)
        bucket = boto3.resource("s3").create_bucket(Bucket="wiki")
        for name, text in files.items():
            bucket.put_object(Key=f"docs/{name}", Body=text)
        port = free_port()
        stack.enter_context(running("redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", port=port))
        model = stack.enter_context(FakeModel(answer))
        shared = f"""
[store]
url = "s3://wiki/store"
[execution]
batch_size = 4
[execution.cluster]
redis = "redis://127.0.0.1:{port}/0"
postgres = "{stack.enter_context(postgres())}"
redeliver_seconds = 40
"""
        workers = []
        for name in ("one", "two"):
            home = Project(tmp_path / name, settings=shared).home
            command = sys.executable, "-m", "wiki_pipeline", "worker", "--home", home
            workers.append(stack.enter_context(running(*command, log=tmp_path / f"{name}.log", cwd=home)))
        wait_until(lambda: all(" ready." in (tmp_path / f"{name}.log").read_text() for name in ("one", "two")))

        def calling_the_model(worker):
            children = psutil.Process(worker.pid).children(recursive=True)
            return any(c.raddr and f":{c.raddr.port}/" in model.url for p in children for c in p.net_connections())

        def kill_a_busy_worker():
            called.wait(300)
            kill(wait_until(lambda: next(filter(calling_the_model, workers), None)))
            killed.set()

        ledger = f'[budget]\nledger = "redis://127.0.0.1:{port}/1"\n'
        cluster = Project(tmp_path / "cluster", settings=shared + ledger + model.toml(concurrency=8))
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        for name, value in SHARE_EVERY_STEP.items():
            monkeypatch.setattr(sharing, name, value)
        monkeypatch.setattr(sharing, "_SLOW_KEY_SECONDS", 0.001)
        report = cluster.wiki().build("s3://wiki/docs")
        assert (report.exit_status, report.documents.added) == (0, 12)
        assert sorted(worker.poll() is None for worker in workers) == [False, True]
        assert 0 < report.model.calls <= len(model.requests)
        with open_instance(Home(cluster.home)) as instance:
            events = [entry.dagster_event for run in instance.get_runs() for entry in instance.all_logs(run.run_id)]
        steps = [event for event in events if event and "in celery worker" in (event.message or "")]
        assert len(steps) > 6  # two for each of three batches, and the one that was done again
        logs = "".join((tmp_path / f"{name}.log").read_text() for name in ("one", "two"))
        assert re.search(r"wiki_dirty_keys\S+ succeeded", logs) and "raised unexpected" not in logs

        alone = Project(tmp_path / "alone", files, model.toml())
        alone.build()
        assert corpora.content(cluster, without=["revision"]) == corpora.content(alone, without=["revision"])

        bucket.put_object(Key="docs/new.md", Body="# vault\n\nIt is old. A safe is a box of keys.\n")
        cluster.configure(shared + ledger + "max_tokens = 10\n" + model.toml(concurrency=8))
        calls = len(model.requests)
        assert cluster.wiki().build().exit_status == 4
        assert len(model.requests) == calls

import errno
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import duckdb
import pytest

from wiki_pipeline import WikiError
from wiki_pipeline.store import lock
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.fake_model import FakeModel
from wiki_pipeline_tests.wikis import Project

#: The full run is `KILLS=50 uv run pytest -m slow -k killed`.
KILLS = int(os.environ.get("KILLS", "12"))


def edition(number):
    """Three documents that all name their edition, so that a mixture shows."""
    return {
        f"{name}.md": f"# {name}\n\nThe {name} is a service of edition{number}x. A slip is a set of {name}{number}.\n"
        for name in ("ledger", "mailer", "vault")
    }


def editions_seen(project):
    """Through the tables, the pages and the index of one view."""
    from wiki_pipeline.query.page import page
    from wiki_pipeline.query.search import search

    view = project.wiki().view()
    texts = [document.text for document in view.tables.rows(Document)]
    found = search(view, "service").results
    assert (len(texts), len(found)) == (3, 3)
    texts += [result.text for result in found] + [page(view, "ledger", None).markdown]
    return {word.strip(".") for text in texts for word in text.split() if word.startswith("edition")}


def assert_equals_a_clean_build(project, tmp_path, settings=""):
    assert project.build(dagster=True).exit_status == 0
    clean = Project(tmp_path / "clean", settings=settings, source=project.source)
    clean.build()
    assert corpora.content(project) == corpora.content(clean)
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as connection:
        texts = [text for (text,) in connection.sql("SELECT text FROM documents ORDER BY path").fetchall()]
    assert texts == clean.column("SELECT text FROM documents ORDER BY path")
    git = ["git", "-C", project.home / "pages"]
    assert subprocess.check_output([*git, "status", "--porcelain"]) == b""
    tags = subprocess.check_output([*git, "tag"], text=True).split()
    assert {f"v{info.version}" for info in project.wiki().log()} <= set(tags)


def _build(project, started):
    started.set()
    project.build(dagster=True)


@pytest.mark.slow
def test_a_build_killed_at_any_moment_leaves_a_whole_version_and_the_next_one_finishes(tmp_path):
    # The fork server imports once, so that the kills land in the build and not in its imports.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        ["wiki_pipeline.defs.runs", "wiki_pipeline.compiler.driver", "openai", "instructor"]
    )

    def start():
        started = processes.Event()
        process = processes.Process(target=_build, args=(project, started))
        process.start()
        assert started.wait(120)
        return process, time.monotonic()

    chance = random.Random(0)
    with FakeModel() as model:
        project = Project(tmp_path, edition(0), model.toml(concurrency=1))
        for number in (0, 1):
            project.write(edition(number))
            process, began = start()
            process.join()
            seconds = time.monotonic() - began
        kills = 0
        while kills < KILLS:
            project.write(edition(number := number + 1))
            process, began = start()
            process.join(chance.uniform(0, seconds))
            if process.is_alive():
                kills += 1
                os.kill(process.pid, signal.SIGKILL if kills % 6 else signal.SIGINT)
            else:
                seconds = time.monotonic() - began  # builds have become quicker, so aim earlier
            process.join()
            assert len(editions_seen(project)) == 1
        project.build()
        sent = [request.user for request in model.requests]
        assert len(sent) - len(set(sent)) <= KILLS // 4  # a call is repeated only if it was killed in flight
        assert_equals_a_clean_build(project, tmp_path, model.toml())


@pytest.mark.parametrize("failing_write", [2, 9, 30, "state.json", "wiki.duckdb", ".md"])
def test_a_full_disk_leaves_a_whole_version_and_the_next_build_finishes(
    build_wiki, tmp_path, monkeypatch, failing_write
):
    project, original, writes = build_wiki(edition(0)), Path.replace, []

    def replace(path, target):
        writes.append(str(target))
        if len(writes) == failing_write or (isinstance(failing_write, str) and writes[-1].endswith(failing_write)):
            raise OSError(errno.ENOSPC, "No space left on device")
        return original(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        try:
            report = project.build(edition(1))
            told, expected = report.notices[0], "edition1x"
        except (OSError, WikiError) as error:
            told, expected = str(error), "edition0x"
    assert "No space" in told
    assert editions_seen(project) == {expected}
    assert project.build().exit_status == 0
    assert editions_seen(project) == {"edition1x"}
    assert all("edition0x" not in path.read_text() for path in (project.home / "pages").rglob("*.md"))


@pytest.mark.slow
def test_readers_get_no_error_and_no_mixed_version_through_ten_publishes(build_wiki):
    project, done, seen = build_wiki(edition(0)), threading.Event(), []

    def read():
        while not done.wait(0.02):
            try:
                seen.append(frozenset(editions_seen(project)))
            except Exception as error:
                seen.append(error)

    readers = [threading.Thread(target=read) for _ in range(4)]
    for reader in readers:
        reader.start()
    try:
        for number in range(1, 11):
            project.build(edition(number))
    finally:
        done.set()
    for reader in readers:
        reader.join()
    assert [one for one in seen if isinstance(one, Exception) or len(one) != 1] == []
    assert len(set(seen)) > 5


def test_a_second_build_says_that_it_waits_and_then_runs(build_wiki):
    project = build_wiki(edition(0))
    command = [sys.executable, "-m", "wiki_pipeline", "build", "--home", project.home]
    with lock.writing(project.home):
        second = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another build" in second.stderr.readline()
    assert "Version 1 stands" in second.communicate()[0]

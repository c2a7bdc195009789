"""Builds that writes and decisions ask for. They run in another process, so readers never wait for one."""

import gc
import importlib
import logging
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct

from wiki_pipeline.api import Wiki
from wiki_pipeline.errors import WikiError
from wiki_pipeline.runtime.process import collect_hardly_ever

_log = logging.getLogger(__name__)


class Outcome(Struct, frozen=True):
    """All but `version` and `published` may name hidden documents."""

    version: int | None = None
    published: bool = False
    #: Why the build failed, or why it is held.
    problem: str | None = None
    #: The source, path and reason of each document that failed.
    failures: list[tuple[str, str, str]] = []


class Rebuilder:
    """One build runs at a time, and the next serves everyone who asked meanwhile.

    The process stays for the next build, because importing Dagster takes longer than publishing a decision.
    """

    def __init__(self, home: Path) -> None:
        self._home = home
        self._worker = ThreadPoolExecutor(1, "rebuilder")
        self._lock = Lock()
        self._latest: Future[Outcome] | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._is_waiting = False
        self._reads_documents = False
        #: Of the last build that ended.
        self.outcome = Outcome()

    @property
    def busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def request(self, *, documents: bool = True) -> Future[Outcome]:
        """Returns at once. The build starts after this call; `documents=False` is for decisions alone."""
        with self._lock:
            self._reads_documents |= documents
            if self._latest is None or not self._is_waiting:
                self._is_waiting = True
                self._latest = self._worker.submit(self._run)
            return self._latest

    def prepare(self) -> None:
        """Starts the process, so that the first build does not wait for its imports."""
        self._worker.submit(self._started)

    def close(self) -> None:
        """Waits for what was asked for, so that no accepted write stays unpublished."""
        self._worker.shutdown()
        if self._process:
            self._process.kill()  # it only waits for work, or is still importing
            self._process.communicate()

    def _started(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__, str(self._home)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        return self._process

    def _run(self) -> Outcome:
        with self._lock:
            scope = "documents" if self._reads_documents else "decisions"
            self._is_waiting = self._reads_documents = False
        process = self._started()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(f"{scope}\n".encode())
        if reply := process.stdout.readline():
            self.outcome = msgspec.json.decode(reply, type=Outcome)
        else:
            process.communicate()
            self.outcome = Outcome(problem="The build crashed. The server's log says why.")
        if self.outcome.problem:
            _log.error("Nothing was published. %s", self.outcome.problem)
        return self.outcome


def _build(home: str, scope: str) -> Outcome:
    try:
        report = Wiki(home).build(documents=scope == "documents")
    except (WikiError, OSError) as error:
        return Outcome(problem=str(error))
    failures = [(failure.source, failure.path, failure.reason) for failure in report.failures]
    return Outcome(report.version, report.published, " ".join(report.held) or None, failures)


def _serve_builds(home: str) -> None:
    """One for each line of input, which ends when the server does."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints goes to the server's log
    collect_hardly_ever()
    for module in ("defs.runs", "link.clusters", "render.files", "index.build"):
        importlib.import_module(f"wiki_pipeline.{module}")
    for scope in sys.stdin:
        replies.write(msgspec.json.encode(_build(home, scope.strip())) + b"\n")
        replies.flush()
        gc.collect()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _serve_builds(sys.argv[1])

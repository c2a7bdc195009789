"""Builds that writes and decisions ask for. They run in another process, so readers never wait for one."""

import logging
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct

from wiki_pipeline.api import Wiki
from wiki_pipeline.errors import WikiError
from wiki_pipeline.process import collect_rarely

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
    """One build runs at a time, and the next serves everyone who asked meanwhile."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._worker = ThreadPoolExecutor(1, "rebuilder")
        self._lock = Lock()
        self._latest: Future[Outcome] | None = None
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

    def close(self) -> None:
        """Waits for what was asked for, so that no accepted write stays unpublished."""
        self._worker.shutdown()

    def _run(self) -> Outcome:
        with self._lock:
            scope = "documents" if self._reads_documents else "decisions"
            self._is_waiting = self._reads_documents = False
        command = [sys.executable, "-P", "-m", __name__, str(self._home), scope]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
        if done.returncode:
            _log.error("%s", done.stderr.decode(errors="replace"))
            self.outcome = Outcome(problem="The build crashed. The server's log says why.")
        else:
            self.outcome = msgspec.json.decode(done.stdout.splitlines()[-1], type=Outcome)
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


if __name__ == "__main__":
    collect_rarely()
    sys.stdout.buffer.write(b"\n" + msgspec.json.encode(_build(*sys.argv[1:])))

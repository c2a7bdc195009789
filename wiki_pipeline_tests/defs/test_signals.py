"""Programs that a script starts in the background, where signals are ignored from the start, still stop on SIGTERM."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from wiki_pipeline_tests.services import free_port, running, wait_until


def ignoring(signals):
    return "sh", "-c", f'trap "" {signals}; exec "$0" "$@"', sys.executable


@pytest.mark.slow
def test_plain_dagster_dev_stops(tmp_path):
    for name in ("dagster.yaml", "workspace.yaml"):
        shutil.copy(Path(__file__).parents[2] / name, tmp_path)
    environment = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
    command, log = (*ignoring("INT"), "-m", "dagster", "dev", "--port", free_port()), tmp_path / "dev.log"
    with running(*command, log=log, cwd=tmp_path, env=environment | {"WIKI_HOME": str(tmp_path / "home")}) as process:
        wait_until(lambda: "Launching Dagster services" in log.read_text())
        process.terminate()
        wait_until(lambda: process.poll() is not None)


def test_a_program_that_has_run_dagster_stops():
    program = """
import os, signal, wiki_pipeline.defs
from dagster._utils.interrupts import capture_interrupts
with capture_interrupts():  # as every run does
    pass
os.kill(os.getpid(), signal.SIGTERM)
print("still running")
"""
    done = subprocess.run([*ignoring("INT"), "-c", program], capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr.splitlines()[-1]) == ("", "KeyboardInterrupt")


def test_serve_stops_as_soon_as_it_has_told_its_address(build_wiki):
    home = build_wiki({"a.md": "# Till\n\nTill is a service.\n"}).home
    command = [*ignoring("INT TERM"), "-m", "wiki_pipeline", "serve", "--home", home, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert b"url" in server.stdout.readline()
            server.terminate()
            assert server.wait(120) == -signal.SIGTERM
        finally:
            server.kill()

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from wiki_pipeline import index
from wiki_pipeline.encoders.reader import reader
from wiki_pipeline_tests.wikis import SAMPLE, Project

pytestmark = pytest.mark.slow

#: A network of its own, with no way out of it.
ISOLATED = ["unshare", "--map-root-user", "--net"]
TRACED = ["strace", "--follow-forks", "--seccomp-bpf", "-qq", "--trace=connect,sendto,sendmsg,sendmmsg"]
#: A look-up of a name asks a server on port 53, or the system's resolver.
OUTWARD = re.compile(r"sa_family=AF_INET|systemd/resolve")


def traced(log, *arguments):
    """The output of Python, and each attempt of it or its children, native code too, to reach an address."""
    # Without the switches that would hide a library's own calls home.
    quieting = re.compile("OFFLINE|TELEMETRY|DO_NOT_TRACK|ANALYTICS|^CI$")
    environment = {name: value for name, value in os.environ.items() if not quieting.search(name)}
    command = [*ISOLATED, *TRACED, "--output", log, sys.executable, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout, [line for line in log.read_text().splitlines() if OUTWARD.search(line)]


def test_once_the_models_are_cached_nothing_leaves_the_machine(tmp_path):
    tools = shutil.which("unshare") and shutil.which("strace")
    if not tools or subprocess.run([*ISOLATED, *TRACED, "true"], check=False).returncode:
        pytest.skip("It needs strace, and leave to make a network namespace.")
    log, project = tmp_path / "calls", Project(tmp_path, settings="[embedding]\n[reader]\n", source=SAMPLE)
    index.embedder(project.wiki().home).embed(["Downloads the model, if it is not cached."])
    assert reader(project.wiki().home).reads("So does this.")

    control = "import socket; s = socket.socket(); s.bind(('', 0)); s.connect_ex(('127.0.0.1', s.getsockname()[1]))"
    assert traced(log, "-c", control)[1], "An attempt to connect must be noticed."

    def wiki(*arguments):
        output, attempts = traced(log, "-m", "wiki_pipeline", *arguments, "--home", project.home, "--json")
        assert attempts == []
        return json.loads(output)

    assert wiki("build", SAMPLE)["chunks_embedded"] > 0
    assert wiki("ask", "What does the auth service depend on?")["citations"]
    assert wiki("search", "people cannot sign in")["results"]
    assert wiki("ask", "Why did logins fail in August?")["route"] == "search"

"""What the benchmarks share: running the real command, and printing tables."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

NO_VECTORS = '[embedding]\nname = "none"\n'
NO_READER = '[reader]\nname = "none"\n'


class Run(NamedTuple):
    output: str
    seconds: float
    peak_megabytes: float

    def json(self) -> Any:
        return json.loads(self.output)


def run(*command: object, accept: Sequence[int] = (0,)) -> Run:
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    assert process.stdout
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in accept:
        raise SystemExit(f"{command} failed: {output}")
    return Run(output, time.perf_counter() - started, usage.ru_maxrss / 1024)


def wiki(home: Path, *arguments: object) -> Run:
    return run(sys.executable, "-m", "wiki_pipeline", *arguments, "--home", home, "--json", accept=(0, 3))


def work_folder(name: str) -> Path:
    """Under $BENCHMARK_WORK, where builds are kept between runs, or else a new temporary folder."""
    folder = Path(os.environ.get("BENCHMARK_WORK") or tempfile.mkdtemp(prefix="wiki-benchmark-")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def fresh(name: str, settings: str | None = None) -> Path:
    shutil.rmtree(work_folder(name))
    folder = work_folder(name)
    if settings is not None:
        (folder / "wiki.toml").write_text(settings)
    return folder


def build(source: Path, name: str, settings: str = "") -> Path:
    """Builds a source with `wiki build`, and gives the home."""
    home = work_folder(name)
    (home / "wiki.toml").write_text(settings)
    wiki(home, "build", source)
    return home


def json_lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in chain([header, ["---"] * len(header)], rows):
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
    print()

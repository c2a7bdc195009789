"""Fifty readers of one server on loopback, while an editor publishes new versions through it.

python -m benchmarks.readers DATA [--seconds 60] [--no-vectors] [--no-reader]
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import quote

import httpx

from benchmarks import harness
from wiki_pipeline.serve.callers import digest

READERS = 50
_PATIENCE = 120
#: Half of the readers hold this token, and a document is hidden from them, so each version is linked again.
_TOKEN = "a-reader-of-this-benchmark"
_SETTINGS = f"""
[[serve.tokens]]
name = "readers"
sha256 = "{digest(_TOKEN)}"

[[access]]
paths = "hidden/**"
visibility = "restricted"
principals = ["group:nobody"]
"""
_PAGE = "# tally-service\n\nThe tally-service is a service that is at edition {}.\n"
_WATCHING = "ask?q=What is the tally-service?"


class Sample(NamedTuple):
    route: str
    seconds: float
    version: int | None
    problem: str | None


@contextmanager
def _serving(home: Path) -> Iterator[str]:
    command = [sys.executable, "-m", "wiki_pipeline", "serve", "--port", "0", "--home", str(home), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout
        try:
            yield json.loads(server.stdout.readline())["url"] + "/api/"
        finally:
            server.terminate()


def _client(url: str, *, with_token: bool = False) -> httpx.Client:
    headers = {"Authorization": f"Bearer {_TOKEN}"} if with_token else {}
    return httpx.Client(base_url=url, headers=headers, timeout=_PATIENCE, trust_env=False)


def _routes(name: str) -> list[str]:
    name = quote(name)
    return [f"ask?q=What is {name}?", f"search?q={name} example", f"pages/{name}", f"neighbourhood/{name}"]


def _read(url: str, number: int, names: list[str], published: list[int], until: float) -> list[Sample]:
    """Asks without pause. `published` grows by each version that the editor has been told of."""
    choices, samples = random.Random(number), []
    with _client(url, with_token=number % 2 == 1) as client:
        while (began := time.monotonic()) < until:
            route = choices.choice([*_routes(choices.choice(names)), _WATCHING])
            confirmed, version, problem = published[-1], None, None
            try:
                reply = client.get(route).raise_for_status().json()
            except httpx.HTTPError as error:
                problem = f"{type(error).__name__}: {error}"
            else:
                version = reply.get("version")
                if version and version < confirmed:
                    problem = "an old version after a newer one was confirmed"
                elif route == _WATCHING and not re.search(rf"edition {version}\b", reply["answer"] or ""):
                    problem = "an answer that is not its version's"
            kind = route.partition("?")[0].partition("/")[0]
            samples.append(Sample(kind, time.monotonic() - began, version, problem))
    return samples


def _publish(url: str, published: list[int], until: float) -> list[float]:
    """Edition N of the page is version N of the wiki. Gives the seconds that each took."""
    took = []
    with _client(url) as client:
        while (began := time.monotonic()) < until:
            edition = published[-1] + 1
            page = _PAGE.format(edition)
            reply = client.put("documents/tally.md?wait=true", content=page, headers={"If-Match": "*"})
            build = reply.raise_for_status().json()["build"]
            if build["version"] != edition:
                raise SystemExit(f"Edition {edition} was not published: {build}")
            published.append(edition)
            took.append(time.monotonic() - began)
    return took


def _prepare(documents: Path, settings: str) -> tuple[Path, list[str]]:
    source = shutil.copytree(documents, harness.fresh("readers") / "source", copy_function=shutil.copyfile)
    for directory in (source, *filter(Path.is_dir, source.rglob("*"))):
        directory.chmod(0o755)
    (source / "tally.md").write_text(_PAGE.format(1))
    (source / "hidden").mkdir()
    (source / "hidden/plan.md").write_text("# Plan\n\nThe tally-service will close.\n")
    home = harness.build(source, "readers/home", _SETTINGS + settings)
    query = "select distinct name from entities join pages using (entity_id) where name <> 'Plan' order by name"
    return home, [row["name"] for row in harness.wiki(home, "sql", query).json()]


def _report(samples: list[Sample], publishes: list[float], seconds: int) -> None:
    by_route = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: sample.seconds):
        by_route[sample.route].append(sample)
    rows = [
        (route, len(of), sum(bool(s.problem) for s in of), median(s.seconds for s in of), of[-1].seconds)
        for route, of in sorted(by_route.items())
    ]
    harness.print_table(["Route", "Requests", "Errors", "Median s", "Slowest s"], rows)
    seen = {sample.version for sample in samples} - {None}
    harness.print_table(
        ["Readers", "Seconds", "Versions that readers saw", "Median s to publish"],
        [(READERS, seconds, len(seen), median(publishes))],
    )
    if problems := Counter(sample.problem for sample in samples if sample.problem):
        raise SystemExit(f"Errors: {problems.most_common(5)}")
    if len(seen) < 2:
        raise SystemExit("No version was published while they read. Give more --seconds.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--documents", type=Path, help="Default: the APISIX manual in DATA.")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--no-vectors", action="store_true")
    parser.add_argument("--no-reader", action="store_true", help="Its model takes most of the server's time.")
    given = parser.parse_args()
    documents = given.documents or given.data / "apisix/docs"
    home, names = _prepare(documents, harness.NO_VECTORS * given.no_vectors + harness.NO_READER * given.no_reader)
    published = [1]
    with _serving(home) as url, ThreadPoolExecutor(READERS + 1) as pool:
        with _client(url, with_token=True) as client:
            client.get("search?q=tally").raise_for_status()
        until = time.monotonic() + given.seconds
        publishing = pool.submit(_publish, url, published, until)
        readers = [pool.submit(_read, url, number, names, published, until) for number in range(READERS)]
        samples = [sample for reader in readers for sample in reader.result()]
        _report(samples, publishing.result(), given.seconds)


if __name__ == "__main__":
    main()

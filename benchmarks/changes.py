"""What one change costs as a wiki of real prose grows.

python -m benchmarks.changes DATA SMALL LARGE [--no-models]

SMALL and LARGE are numbers of documents: the runbooks, copied with other names for their concepts in each copy.
"""

import compileall
import json
import random
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, product
from pathlib import Path

from benchmarks.harness import NO_READER, NO_VECTORS, Run, fresh, print_table, wiki, work_folder
from wiki_pipeline import Wiki
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions

SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aeiou", "lnrx")]


def copies(data: Path) -> Iterator[tuple[Path, str]]:
    corpus = data / "prose" / "moj-runbooks"
    names = [concept["name"] for concept in json.loads((corpus / "concepts.json").read_text())]
    named = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b|(?<=^title: ).*\w", re.IGNORECASE | re.MULTILINE)
    for number in count():
        ending = SYLLABLES[number % len(SYLLABLES)] + SYLLABLES[number // len(SYLLABLES)]
        for path in sorted((corpus / "docs").rglob("*.md")):
            yield ending / path.relative_to(corpus / "docs"), named.sub(rf"\g<0>{ending}", path.read_text())


def changes(source: Path, home: Path) -> dict[str, Callable[[], Run]]:
    one, other, third, *_ = sorted(source.rglob("*.md"))[20::20]

    def building(change: Callable[[], object]) -> Callable[[], Run]:
        def run() -> Run:
            change()
            return wiki(home, "build")

        return run

    (merge,) = wiki(home, "sql", "SELECT item_id FROM review_items WHERE kind = 'merge' LIMIT 1").json()
    links = "".join(f"See [this]({path.relative_to(source)}).\n" for path in (one, other))
    return {
        "a reworded sentence": building(lambda: one.write_text(one.read_text().replace(" the ", " this ", 1))),
        "a new heading": building(lambda: one.write_text(f"{one.read_text()}\n## Going back\n\nUndo each step.\n")),
        "a new document": building(lambda: (source / "first-week.md").write_text(f"# Your first week\n\n{links}")),
        "a rename": building(lambda: other.rename(other.with_stem("moved"))),
        "a deletion": building(third.unlink),
        "a rejected merge": lambda: wiki(home, "review", "reject", merge["item_id"]),
        "a new concept": lambda: wiki(home, "concept", "add", "Kubernetes"),
    }


def timed(change: Callable[[], Run], home: Path) -> tuple[float, Run]:
    """With the seconds until readers have the new version."""
    store = Home(home).store
    before, started = versions.state(store).version, time.perf_counter()
    with ThreadPoolExecutor(1) as aside:
        running = aside.submit(change)
        while versions.state(store).version == before and not running.done():
            time.sleep(0.05)
        return time.perf_counter() - started, running.result()


def new_audience(source: Path, home: Path) -> tuple[float, float]:
    """Seconds to the first page of a reader who may not see 1% of the documents, and how much that slows others."""
    paths = sorted(path.relative_to(source).as_posix() for path in source.rglob("*.md"))
    hidden = [f"/{path}" for path in random.Random(0).sample(paths, len(paths) // 100)]
    with (home / "wiki.toml").open("a") as settings:
        settings.write(f'[[access]]\npaths = {json.dumps(hidden)}\nvisibility = "restricted"\nprincipals = ["staff"]\n')
    staff, newcomer = Wiki(home, principals=["staff"]), Wiki(home, principals=["guest"])

    def latency() -> float:
        time.sleep(0.1)
        started = time.perf_counter()
        staff.search("rotate the cluster's credentials")
        return time.perf_counter() - started

    usual, started, meanwhile = statistics.median(latency() for _ in range(20)), time.perf_counter(), []
    with ThreadPoolExecutor(1) as aside:
        page = aside.submit(newcomer.page, "Kubernetes")
        while not page.done():
            meanwhile.append(latency())
        page.result()
    return time.perf_counter() - started, statistics.median(meanwhile) / usual


def measure(data: Path, size: int, settings: str) -> dict[str, tuple[float, ...]]:
    source, home = fresh(f"changes-source-{size}"), fresh(f"changes-{size}", settings)
    for path, text in islice(copies(data), size):
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_text(text)

    def work() -> Iterator[tuple[str, Callable[[], Run]]]:
        yield "a first build", lambda: wiki(home, "build", source)
        yield "no change", lambda: wiki(home, "build")
        yield from changes(source, home).items()

    found = {}
    for name, change in work():
        published, run = timed(change, home)
        answer = wiki(home, "search", "undo each step")
        found[name] = published, published + answer.seconds, run.seconds, run.peak_megabytes
    return found


if __name__ == "__main__":
    compileall.compile_dir(Path(__file__).parents[1] / "wiki_pipeline", quiet=1)
    settings = NO_VECTORS + NO_READER if "--no-models" in sys.argv else ""
    small, large = (measure(Path(sys.argv[1]), int(size), settings) for size in sys.argv[2:4])
    rows = [
        [name, *(f"{one:.1f}, {two:.1f}: {two / one:.1f}" for one, two in zip(small[name], large[name], strict=True))]
        for name in small
    ]
    print_table(["Change", "Seconds until published", "With a cold search", "Of the command", "Peak MB"], rows)
    # Last, since a command inherits this process's peak of memory.
    for size, found in zip(sys.argv[2:4], (small, large), strict=True):
        seconds, slowing = new_audience(work_folder(f"changes-source-{size}"), work_folder(f"changes-{size}"))
        share = seconds / found["a first build"][2]
        print(f"A new audience among {size}: {seconds:.1f} s, {share:.3f} of a first build. Others: {slowing:.1f}.")

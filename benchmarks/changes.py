"""What one change costs as a wiki of real prose grows.

python -m benchmarks.changes DATA SIZE SIZE... [--no-models]

A size is a number of documents: the runbooks, copied with other names for their concepts in each copy. Ratios are of
the last two.
"""

import compileall
import json
import os
import random
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, product
from pathlib import Path

from benchmarks.harness import NO_READER, NO_VECTORS, Run, fresh, print_table, wiki, work_folder
from wiki_pipeline import Wiki
from wiki_pipeline.home import Home
from wiki_pipeline.runtime.process import collect_rarely
from wiki_pipeline.store import versions

SYLLABLES = ["".join(letters) for letters in product("bdfgklmnprtvz", "aeiou", "lnrx")]
TURNS = 7
#: A third of the documents have this name.
NEW_CONCEPT = "Kubernetes"


def copies(data: Path) -> Iterator[tuple[Path, str]]:
    corpus = data / "prose" / "moj-runbooks"
    names = [concept["name"] for concept in json.loads((corpus / "concepts.json").read_text())]
    named = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b|(?<=^title: ).*\w", re.IGNORECASE | re.MULTILINE)
    for number in count():
        ending = SYLLABLES[number % len(SYLLABLES)] + SYLLABLES[number // len(SYLLABLES)]
        for path in sorted((corpus / "docs").rglob("*.md")):
            yield ending / path.relative_to(corpus / "docs"), named.sub(rf"\g<0>{ending}", path.read_text())


def changes(source: Path, home: Path, turn: int) -> dict[str, Callable[[], Run]]:
    """Each turn takes other documents."""
    one, other, third, *_ = sorted(source.rglob("*.md"))[20 + 3 * turn :: 20]

    def building(change: Callable[[], object]) -> Callable[[], Run]:
        def run() -> Run:
            change()
            return wiki(home, "build")

        return run

    (merge,) = wiki(home, "sql", "SELECT item_id FROM review_items WHERE kind = 'merge' LIMIT 1").json()
    links = "".join(f"See [this]({path.relative_to(source)}).\n" for path in (one, other))
    return {
        "none": lambda: wiki(home, "build"),
        "a reworded sentence": building(lambda: one.write_text(one.read_text().replace(" the ", " this ", 1))),
        "a new heading": building(lambda: one.write_text(f"{one.read_text()}\n## Going back\n\nUndo each step.\n")),
        "a rejected merge": lambda: wiki(home, "review", "reject", merge["item_id"]),
        "a new document": building(lambda: (source / f"week-{turn}.md").write_text(f"# Week {turn}\n\n{links}")),
        "a rename": building(lambda: other.rename(other.with_stem(f"moved-{turn}"))),
        "a deletion": building(third.unlink),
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
    collect_rarely()  # as `wiki serve` and every other command does
    staff, newcomer = Wiki(home, principals=["staff"]), Wiki(home, principals=["guest"])

    def latency() -> float:
        time.sleep(0.1)
        started = time.perf_counter()
        staff.search("rotate the cluster's credentials")
        return time.perf_counter() - started

    usual, started, meanwhile = statistics.median(latency() for _ in range(20)), time.perf_counter(), []
    with ThreadPoolExecutor(1) as aside:
        page = aside.submit(newcomer.page, NEW_CONCEPT)
        while not page.done():
            meanwhile.append(latency())
        page.result()
    return time.perf_counter() - started, statistics.median(meanwhile) / usual


def first_build(data: Path, size: int, settings: str) -> Run:
    source, home = fresh(f"changes-source-{size}"), fresh(f"changes-{size}", settings)
    for path, text in islice(copies(data), size):
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_text(text)
    return wiki(home, "build", source)


def folders(size: int) -> tuple[Path, Path]:
    return work_folder(f"changes-source-{size}"), work_folder(f"changes-{size}")


def measure(sizes: Sequence[int]) -> dict[str, dict[int, list[float]]]:
    """Medians, by change and size. The sizes take turns, so that a slow minute does not fall on one of them."""
    found: dict[str, dict[int, list[tuple[float, ...]]]] = defaultdict(lambda: defaultdict(list))
    for turn, size in product(range(TURNS), sizes):
        source, home = folders(size)
        for name, change in changes(source, home, turn).items():
            published, run = timed(change, home)
            answer = wiki(home, "search", "undo each step")
            found[name][size].append((published, published + answer.seconds, run.seconds, run.peak_megabytes))
    return {
        name: {size: [statistics.median(column) for column in zip(*runs, strict=True)] for size, runs in each.items()}
        for name, each in found.items()
    }


def print_changes(sizes: Sequence[int]) -> None:
    found = measure(sizes)

    def cell(figures: Sequence[float]) -> str:
        return ", ".join(f"{one:.1f}" for one in figures) + f": {figures[-1] / figures[-2]:.2f}"

    rows = [[name, *map(cell, zip(*each.values(), strict=True))] for name, each in found.items()]
    print_table(["Change", "Seconds until published", "With a cold search", "Of the command", "Peak MB"], rows)
    edit, none = (found[name][sizes[0]][2] for name in ("a reworded sentence", "none"))
    print(f"Among {sizes[0]}, an edit takes {edit / none:.2f} times a build with no change.")


if __name__ == "__main__":
    compileall.compile_dir(Path(__file__).parents[1] / "wiki_pipeline", quiet=1)
    os.environ.setdefault("BENCHMARK_WORK", str(work_folder("changes")))
    settings = NO_VECTORS + NO_READER if "--no-models" in sys.argv else ""
    first = {int(size): first_build(Path(sys.argv[1]), int(size), settings) for size in sys.argv[2:] if size.isdigit()}
    print_changes(list(first))
    for size in first:
        print(f"A new concept among {size}: {wiki(folders(size)[1], 'concept', 'add', NEW_CONCEPT).seconds:.1f} s.")
    # Last, since a command inherits this process's peak of memory.
    for size, build in first.items():
        seconds, slowing = new_audience(*folders(size))
        print(
            f"A first build of {size}: {build.seconds:.0f} s, {build.peak_megabytes:.0f} MB. "
            f"A new audience: {seconds:.1f} s, {seconds / build.seconds:.3f} of that. Others: {slowing:.1f}."
        )

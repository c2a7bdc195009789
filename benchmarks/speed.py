"""Build and start-up times, each beside its baseline in one run.

python -m benchmarks.speed DATA [start-up] [first-build] [lightrag] [scale] [growth] [large]

`large` takes about an hour, and runs only if it is named.
"""

import compileall
import random
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import generated
from benchmarks.growth import SHAPES, stage_times
from benchmarks.harness import NO_READER, NO_VECTORS, Run, fresh, print_table, run, wiki
from wiki_pipeline.runtime.process import collect_hardly_ever
from wiki_pipeline_tests.fake_model import FakeModel, nothing

Row = list[object]
PYTHON, WIKI = sys.executable, Path(sys.executable).with_name("wiki")
LIGHTRAG = "lightrag-hku==1.5.7", "openai", "onnxruntime", "tokenizers<1", "huggingface-hub"
CHARACTERS_PER_TOKEN = 4
UPDATES = ("no change", 0, "0.01"), ("one edited section", 1, "0.05"), ("50 scattered edits", 50, "0.10")


def row(work: str, ours: float, baseline: str, theirs: float, target: str) -> Row:
    return [work, f"{ours:.2f} s", baseline, f"{theirs:.2f} s", ours / theirs, target]


def start_up(data: Path) -> Iterator[Row]:
    home = fresh("start-up", NO_VECTORS)
    wiki(home, "build", data / "apisix" / "docs")
    question = "What is the default timeout of http-logger?"
    commands = [(PYTHON, "-c", "import duckdb"), (WIKI, "--help"), (WIKI, "ask", question, "--home", home)]
    rounds = [[run(*command).seconds for command in commands] for _ in range(15)]
    bare, helped, asked = map(statistics.median, zip(*rounds, strict=True))
    yield row("`wiki --help`", helped, "`import duckdb`", bare, "2")
    yield row("a structured `wiki ask`, cold", asked, "`import duckdb`", bare, "5")


def first_build(data: Path) -> Iterator[Row]:
    source = data / "apisix" / "docs"
    ours = wiki(fresh("first-build"), "build", source)
    plain = run(PYTHON, "-m", "benchmarks.plain_indexing", source, fresh("plain"))
    yield row("first build of APISIX", ours.seconds, "plain vector indexing", plain.seconds, "0.5")


def lightrag(data: Path) -> Iterator[Row]:
    source = data / "apisix" / "docs"
    python = ["uv", "run", "--quiet", "--no-project", *(f"--with={name}" for name in LIGHTRAG), "python"]
    run(*python, "-c", "import lightrag")

    def used(server: FakeModel) -> str:
        characters = sum(request.characters for request in server.requests)
        return f"{len(server.requests):,} calls, {characters // CHARACTERS_PER_TOKEN:,} tokens"

    with FakeModel() as ours_stub:
        ours = wiki(fresh("stub", ours_stub.toml()), "build", source)
    with FakeModel(lambda request: nothing(request) if request.schema else "<|COMPLETE|>") as their_stub:
        theirs = run(*python, "-m", "benchmarks.lightrag_indexing", source, fresh("lightrag"), their_stub.url)
    work, baseline = f"APISIX with a stub model ({used(ours_stub)})", f"LightRAG ({used(their_stub)})"
    yield row(work, ours.seconds, baseline, theirs.seconds, "under 1")


def scale(data: Path) -> Iterator[Row]:
    small = wiki(fresh("small"), "build", generated.write(fresh("small-source"), 1_000))
    # A wiki in use has all the versions that it keeps, and each build drops one. With two, that soon holds here.
    home, source = fresh("large", "[retention]\nversions = 2\n"), generated.write(fresh("large-source"), 10_000)
    first = wiki(home, "build", source)
    work = f"first build of 10,000 documents ({first.peak_megabytes:,.0f} MB at most)"
    yield row(work, first.seconds, "1,000 documents", small.seconds, "11")

    def update(edits: int) -> float:
        for number in chance.sample(range(10_000), edits):
            generated.edit(source, number)
        again = wiki(home, "build")
        assert again.json()["sections_extracted"] == edits
        return again.seconds

    chance = random.Random(0)
    # In turns, so that each is timed over minutes as the first build is, and a slow spell falls on all alike.
    rounds = [[update(edits) for _, edits, _ in UPDATES] for _ in range(9)]
    for (work, _, target), times in zip(UPDATES, zip(*rounds, strict=True), strict=True):
        label = f"{work} among 10,000 ({min(times):.1f} to {max(times):.1f} s)"
        yield row(label, statistics.median(times), "that first build", first.seconds, target)


def large(data: Path) -> Iterator[Row]:
    def first(size: int) -> Run:
        source = generated.write(fresh(f"source-{size}"), size)
        return wiki(fresh(f"home-{size}", NO_VECTORS + NO_READER), "build", source)

    # On both sides of the long build, since a machine's speed drifts.
    before, built, after = map(first, (10_000, 100_000, 10_000))
    work = f"first build of 100,000 documents ({built.peak_megabytes:,.0f} MB at most)"
    baseline = f"10,000 documents ({before.seconds:.0f} s and {after.seconds:.0f} s, {after.peak_megabytes:,.0f} MB)"
    yield row(work, built.seconds, baseline, statistics.mean((before.seconds, after.seconds)), "11")


def growth(data: Path) -> Iterator[Row]:
    collect_hardly_ever()  # as `wiki build` does
    for work, (make, size) in SHAPES.items():
        stage_times(make(10))  # imports
        rounds = [(stage_times(make(size // 4)), stage_times(make(size))) for _ in range(3)]
        for stage in rounds[0][0]:
            quarter, whole = (statistics.median(pair[side][stage] for pair in rounds) for side in (0, 1))
            yield row(f"{work.format(size)}: `{stage}`", whole, "a quarter of it", quarter, "about 4")


COMPARISONS = {
    "start-up": start_up,
    "first-build": first_build,
    "lightrag": lightrag,
    "scale": scale,
    "growth": growth,
    "large": large,
}

if __name__ == "__main__":
    # As an installed package is, and the baselines are. With PYTHONDONTWRITEBYTECODE, each run would compile it anew.
    compileall.compile_dir(Path(__file__).parents[1] / "wiki_pipeline", quiet=1)
    names = sys.argv[2:] or [name for name in COMPARISONS if name != "large"]
    rows = (one for name in names for one in COMPARISONS[name](Path(sys.argv[1]).resolve()))
    print_table(["Work", "Time", "Against", "Time", "Ratio", "Target"], rows)

"""Corpora of awkward shapes, and the time that each stage takes on one. `speed.py` compares two sizes of each."""

import time
from collections.abc import Callable

from benchmarks import generated
from benchmarks.harness import NO_VECTORS, fresh
from wiki_pipeline.compiler import corpus, publishing
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.driver import run_build
from wiki_pipeline.compiler.extraction import extract_files
from wiki_pipeline.compiler.parsing import parse_files
from wiki_pipeline.compiler.plan import Plan
from wiki_pipeline.home import Home

Files = dict[str, str]
_HEADER = "| Name | Type | Default | Description |\n|---|---|---|---|\n"


def one_document(size: int) -> Files:
    manuals = (generated.manual(number, size).replace("# ", "## ") for number in range(size))
    return {"handbook.md": "# Handbook\n\n" + "\n".join(manuals)}


def one_section(size: int) -> Files:
    """No heading divides it."""
    pairs = ((generated.name(number), generated.name(number // 2)) for number in range(size))
    paragraphs = (f"{one} is a service that counts orders. {one} depends on {other}.\n" for one, other in pairs)
    return {"notes.md": "# Notes\n\n" + "\n".join(paragraphs)}


def one_table(size: int) -> Files:
    rows = (f"| key_{number} | integer | {number} | Limit {number}. |\n" for number in range(size))
    return {"settings.md": f"# Settings store\n\n{_HEADER}{''.join(rows)}"}


def one_hub(size: int) -> Files:
    """Each document needs the gateway, links to it and disputes its timeout. The gateway calls each in turn."""
    files = {"gateway.md": "# edge-gateway\n\nedge-gateway is a service that routes calls.\n"}
    for number in range(size):
        name = generated.name(number)
        files[f"{name}.md"] = (
            f"# {name}\n\n{name} depends on edge-gateway. edge-gateway calls {name}. See [its page](gateway.md).\n"
        )
        files[f"{name}/gateway.md"] = f"# edge-gateway\n\n{_HEADER}| timeout | integer | {number} | For {name}. |\n"
    return files


SHAPES: dict[str, tuple[Callable[[int], Files], int]] = {
    "one document of {:,} manuals": (one_document, 2_000),
    "one section of {:,} paragraphs": (one_section, 4_000),
    "one table of {:,} rows": (one_table, 20_000),
    "an entity that {:,} services name": (one_hub, 2_000),
}


def stage_times(files: Files) -> dict[str, float]:
    """Without Dagster or vectors, whose costs are plainly linear and would hide the rest."""
    source, seconds = fresh("growth-source"), {}
    for name, text in files.items():
        (source / name).parent.mkdir(exist_ok=True)
        (source / name).write_text(text)

    def materialize(build: Build, plan: Plan) -> None:
        stages: dict[str, Callable[[], object]] = {
            "parsed_docs": lambda: list(parse_files(build, plan.to_parse)),
            "extractions": lambda: list(extract_files(build, plan.to_extract)),
            "entity_clusters": lambda: corpus.cluster_entities(build),
            "relations": lambda: corpus.relate_entities(build),
            "wiki_pages": lambda: corpus.render_pages(build),
            "indexes": lambda: publishing.index_and_publish(build),
        }
        for stage, work in stages.items():
            began = time.perf_counter()
            work()
            seconds[stage] = time.perf_counter() - began

    report = run_build(Home(fresh("growth", NO_VECTORS)), materialize, str(source))
    if report.exit_status:
        raise SystemExit(f"The build failed: {report}")
    return seconds

"""How many planted contradictions the wiki finds, and which ones it reports on real prose.

python -m benchmarks.contradictions planted DATA [--tuning]
python -m benchmarks.contradictions real SOURCE...
"""

import argparse
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

from benchmarks import harness
from wiki_pipeline import Wiki
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Conflict

HOST = "prose/tts-handbook/docs"
SETTINGS = harness.NO_VECTORS + harness.NO_READER


def reported(home: Path) -> Iterator[list[tuple[str, Claim]]]:
    """The path and claim of each side of each contradiction in prose."""
    tables = Wiki(home).view().tables
    for conflict in tables.where(Conflict, kind="prose"):
        claims = (tables.get(Claim, claim_id) for claim_id in conflict.claim_ids)
        yield [(tables.get(Document, claim.doc_id).path, claim) for claim in claims]


def planted(data: Path, name: str) -> None:
    cases = tomllib.loads((Path(__file__).parent / f"data/contradictions_{name}.toml").read_text("utf-8"))
    source = harness.fresh(f"contradictions-{name}-source")
    shutil.copytree(data / HOST, source, dirs_exist_ok=True, copy_function=shutil.copyfile)
    added = dict(case[side] for group in cases.values() for case in group for side in ("one", "other"))
    for path, text in added.items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_text(text + "\n", "utf-8")
    home = harness.build(source, f"contradictions-{name}", SETTINGS)
    found = [{path for path, _ in sides} for sides in reported(home)]
    rows, known = [], []
    for group, members in cases.items():
        pairs = {case["name"]: {case["one"][0], case["other"][0]} for case in members}
        wrong = [case for case, pair in pairs.items() if (pair in found) != (group == "contradictions")]
        rows.append([group, len(pairs), sum(pair in found for pair in pairs.values()), ", ".join(wrong)])
        known += pairs.values()
    strays = [" and ".join(sorted(paths)) for paths in found if paths not in known and paths & added.keys()]
    harness.print_table(
        ["Planted", "Cases", "Reported", "Wrong"], [*rows, ["other pairs", "", len(strays), ", ".join(strays)]]
    )


def real(source: Path) -> None:
    """Lists them, to be judged against the sources."""
    found = list(reported(harness.build(source, f"contradictions-{source.parent.name}", SETTINGS)))
    print(f"## {source}: {len(found)}\n")
    for sides in found:
        print(*(f"- **{claim.value}** {path}: {' '.join(claim.quote.split())}" for path, claim in sides), "", sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["planted", "real"])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--tuning", action="store_true", help="plant the cases that the rule was tuned on")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if arguments.what == "real":
            real(folder)
        else:
            planted(folder, "tuning" if arguments.tuning else "planted")


if __name__ == "__main__":
    main()

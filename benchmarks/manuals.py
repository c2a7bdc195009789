"""Names and defaults of parameters in other projects' manuals, by the readers and the rules alone.

    python -m benchmarks.manuals [--misses]

Each manual of `data/manuals.toml` is fetched with `apt-get download` or `npm pack`, unless its package
already lies unpacked in $BENCHMARK_WORK/packages.
"""

import argparse
import re
import subprocess
import tarfile
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.parameters import comparable
from wiki_pipeline import parse
from wiki_pipeline.compiler.extraction import sections_of
from wiki_pipeline.extract.rules import RuleExtractor
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.vocabulary import Vocabulary

ENOUGH = 0.85


def page(package: str, manual: dict[str, Any]) -> Path:
    folder = harness.work_folder("packages") / package
    if not folder.exists():
        fetch = ["npm", "pack"] if "npm" in manual else ["apt-get", "download"]
        wanted = f"{package}@{manual['npm']}" if "npm" in manual else f"{package}={manual['debian']}"
        subprocess.run([*fetch, wanted], cwd=(download := harness.fresh("download")), check=True, capture_output=True)
        (archive,) = download.iterdir()
        if archive.suffix == ".deb":
            harness.run("dpkg-deb", "--extract", archive, folder)
        else:
            with tarfile.open(archive) as packed:
                packed.extractall(folder, filter="data")
    return next(folder.glob(f"**/{manual['page']}"))


def is_same(found: str, labelled: str) -> bool:
    """A label lists the page's spellings of a value. A number may keep the unit that follows it."""
    return any(
        comparable(spelling) in (comparable(found), comparable(re.sub(r"(?<=\d) \w+$", "", found)))
        for spelling in labelled.split(" | ")
    )


def measure(package: str, manual: dict[str, Any], rules: RuleExtractor, lists_misses: bool) -> list[Any]:
    path = page(package, manual)
    document = parse.read(path.read_bytes(), parse.suffix_of(path.name.replace(".rst.txt", ".rst")), Limits())
    found: dict[str, list[str]] = defaultdict(list)
    for claim in (claim for section in sections_of(document) for claim in rules.extract(section)):
        if claim.kind == "parameter":
            found[claim.value] += filter(None, [claim.qualifiers.get("default")])
    labels = dict(line.partition(" = ")[::2] for line in manual["labels"].strip().split("\n"))
    lost = [name for name in labels if name not in found]
    stated = {name: found.get(name, []) for name, default in labels.items() if default}
    missed = {name: ours for name, ours in stated.items() if not any(is_same(one, labels[name]) for one in ours)}
    counts = [(len(labels) - len(lost), len(labels)), (len(stated) - len(missed), len(stated))]
    passes = all(right >= ENOUGH * total for right, total in counts)
    row = [package, *(f"{right} of {total}" for right, total in counts), sum(map(bool, missed.values())), passes]
    return [*row, f"{lost} {missed}"] if lists_misses else row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the names and defaults that were missed")
    lists_misses, rules = parser.parse_args().misses, RuleExtractor(Vocabulary())
    manuals = tomllib.loads((Path(__file__).parent / "data" / "manuals.toml").read_text("utf-8"))
    rows = [measure(package, manual, rules, lists_misses) for package, manual in manuals.items()]
    harness.print_table(["Manual", "Names", "Defaults", "Other value", "Passes", *["Misses"] * lists_misses], rows)
    print(f"{sum(row[4] for row in rows)} of {len(rows)} reach {ENOUGH:.0%} of names and of defaults.")


if __name__ == "__main__":
    main()

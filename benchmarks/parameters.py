"""Recall of parameters and defaults, exactness of spans, and a seeded sample of claims to read.

    python -m benchmarks.parameters DATA [--sample 100 --seed 1]

Every folder of the data that holds `docs/` and `params.jsonl` is measured.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import harness
from wiki_pipeline import Wiki
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables

SAMPLED_KINDS = ("parameter", "step", "alias", "relation")


def built(folder: Path) -> Tables:
    return Wiki(harness.build(folder / "docs", folder.name, harness.NO_VECTORS)).view().tables


def comparable(value: str) -> str:
    """A default without the quotes, spaces and case in which code and manual differ."""
    return re.sub(r"[\s\"'`]", "", value).casefold()


def measure(folder: Path, tables: Tables) -> list[Any]:
    texts = {document.doc_id: document.text for document in tables.rows(Document)}
    claims = tables.rows(Claim)
    exact = sum(texts[claim.doc_id][claim.char_start : claim.char_end] == claim.quote for claim in claims)
    names = {entity.entity_id: (entity.name, *entity.aliases) for entity in tables.rows(Entity)}
    found: dict[tuple[str, str], set[str]] = defaultdict(set)
    for claim in claims:
        if claim.kind == "parameter":
            for name in names[claim.entity_id]:
                found[name.casefold(), claim.value].add(comparable(claim.qualifiers.get("default", "\0")))
    gold = harness.json_lines(folder / "params.jsonl")
    stated = [found.get((row["entity"].casefold(), row["name"]), set()) for row in gold]
    right = [
        comparable(row["default"]) in defaults
        for row, defaults in zip(gold, stated, strict=True)
        if row["default"] is not None
    ]
    recall = sum(map(bool, stated)) / len(gold)
    return [
        folder.name,
        f"{exact}/{len(claims)}",
        len(gold),
        recall,
        len(right),
        sum(right) / max(len(right), 1),
    ]


def sample(corpora: list[Tables], size: int, seed: int) -> Iterator[dict[str, Any]]:
    """An equal share of each kind. What a rare kind lacks, the others make up."""
    paths = {document.doc_id: document.path for tables in corpora for document in tables.rows(Document)}
    chance = random.Random(seed)
    kinds = {
        kind: [claim for tables in corpora for claim in tables.rows(Claim) if claim.kind == kind]
        for kind in SAMPLED_KINDS
    }
    for done, (kind, claims) in enumerate(sorted(kinds.items(), key=lambda entry: len(entry[1]))):
        share = min(len(claims), size // (len(kinds) - done))
        size -= share
        for claim in chance.sample(claims, share):
            fields = {
                "path": paths[claim.doc_id],
                "kind": kind,
                "subject": claim.subject,
                "value": claim.value,
            }
            yield fields | claim.qualifiers | {"quote": claim.quote}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", type=int, help="print this many claims as JSON Lines instead")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    manuals = sorted(gold.parent for gold in arguments.data.glob("*/params.jsonl"))
    if arguments.sample:
        folders = [*manuals, *arguments.data.glob("runbooks")]
        for claim in sample([built(folder) for folder in folders], arguments.sample, arguments.seed):
            print(json.dumps(claim, ensure_ascii=False))
        return
    header = ["Manual", "Exact spans", "Names", "Found", "Defaults", "Right"]
    harness.print_table(header, [measure(folder, built(folder)) for folder in manuals])


if __name__ == "__main__":
    main()

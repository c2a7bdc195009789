"""Linking with no model: product names, and the ways that people type them.

Every entity and every mention is a page of the same shape, so only the names tell them apart.
Usage: python -m benchmarks.aliases DATA
"""

import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import NO_VECTORS, build, json_lines, print_table, wiki, work_folder
from wiki_pipeline.hashing import fingerprint

_PAGES = "SELECT path, entity_id FROM documents JOIN subjects USING (doc_id) WHERE name = subject"


def write_page(source: Path, label: str, name: str) -> str:
    path = f"{fingerprint(label)[:10]}.md"  # so that the order of files gives nothing away
    (source / path).write_text(f"# {name}\n\nListed in the inventory.\n", "utf-8")
    return path


def own_name(hierarchy: str) -> str:
    return [part for part in hierarchy.split("|") if part != "*"][-1] or hierarchy


def main(data: Path) -> None:
    source = work_folder("aliases-source")
    entities, mentions = (json_lines(data / "tech_aliases" / f"{name}.jsonl") for name in ("entities", "mentions"))
    page_of = {row["id"]: write_page(source, f"entity {row['id']}", own_name(row["name"])) for row in entities}
    gold = {write_page(source, f"mention {n}", row["mention"]): row["entity"] for n, row in enumerate(mentions)}
    home = build(source, "aliases", NO_VECTORS)
    linked = {row["path"]: row["entity_id"] for row in wiki(home, "sql", _PAGES).json()}
    queued = {frozenset(item["entity_ids"]) for item in wiki(home, "review", "list", "--kind", "merge").json()}

    members = defaultdict(list)
    for label, path in page_of.items():
        members[linked[path]].append(label)
    merged = [label in members[linked[path]] for path, label in gold.items() if members[linked[path]]]
    name_of = {row["id"]: own_name(row["name"]) for row in entities}
    confused = sum(len({name_of[label] for label in labels}) > 1 for labels in members.values())
    ends = [frozenset((linked[path], linked[page_of[label]])) for path, label in gold.items() if label]
    found = sum(len(pair) == 1 or pair in queued for pair in ends)
    print_table(
        ["Measure", "Count", "Share"],
        [
            [
                "Mentions merged with the right entity, of those merged",
                f"{sum(merged)} of {len(merged)}",
                sum(merged) / len(merged),
            ],
            ["Merges of listed entities whose names differ", confused, ""],
            [
                "True mentions merged or queued with the right entity",
                f"{found} of {len(ends)}",
                found / len(ends),
            ],
            [
                "Queue length, against the number of mentions",
                f"{len(queued)} of {len(gold)}",
                len(queued) / len(gold),
            ],
        ],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

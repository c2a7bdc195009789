"""Linking with no model: product names, and the ways that people type them.

Every entity and every mention is a page of the same shape, so only the names tell them apart.
The entities are split in two, each half a wiki of its own. Tune on the first, and don't read the second.
Usage: python -m benchmarks.aliases DATA [tuned] [unseen]
"""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import networkx as nx

from benchmarks.harness import NO_VECTORS, build, fresh, json_lines, print_table, wiki
from wiki_pipeline.hashing import fingerprint

HALVES = ("tuned", "unseen")
_PAGES = "SELECT path, entity_id FROM documents JOIN subjects USING (doc_id) WHERE name = subject"


class Page(NamedTuple):
    name: str
    #: The name of the listed entity that it means, if any.
    means: str | None
    is_mention: bool


def half_of(label: str) -> str:
    return HALVES[int(fingerprint(label), 16) % 2]


def own_name(hierarchy: str) -> str:
    return [part for part in hierarchy.split("|") if part != "*"][-1] or hierarchy


def pages_of(data: Path, half: str) -> dict[str, Page]:
    """By path. `X` and `X|*` would be the same page, so they are one entity."""
    entities, mentions = (json_lines(data / "tech_aliases" / f"{name}.jsonl") for name in ("entities", "mentions"))
    name_of = {row["id"]: own_name(row["name"]) for row in entities if half_of(row["id"]) == half}
    pages = [Page(name, name.casefold(), False) for name in name_of.values()]
    for row in mentions:
        if half_of(row["entity"] or row["mention"]) == half:
            pages.append(Page(row["mention"], name_of[row["entity"]].casefold() if row["entity"] else None, True))
    return {f"{fingerprint(*page)[:10]}.md": page for page in pages}  # the order of files gives nothing away


def measure(pages: Mapping[str, Page], linked: Mapping[str, str], queue: Sequence[Sequence[str]]) -> dict[str, str]:
    """`linked` gives each page's entity in the wiki, and `queue` the pairs of them that await review."""
    meanings = defaultdict(list)
    for path, page in pages.items():
        meanings[linked[path]].append(page.means)
    # The labels don't say whether two mentions of nothing listed are one thing.
    groups = [group for group in meanings.values() if any(group)]
    merges = sum(len(group) - 1 for group in groups)
    right = [(one, other) for one, other in queue if set(meanings[one]) & set(meanings[other]) - {None}]
    approved = nx.Graph(right)
    approved.add_nodes_from(meanings)
    listed = {page.means: linked[path] for path, page in pages.items() if not page.is_mention}
    ends = [(linked[path], listed[page.means]) for path, page in pages.items() if page.is_mention and page.means]
    found = defaultdict(list)
    for mention, entity in ends:
        found[entity].append(nx.has_path(approved, mention, entity))
    return {
        "Automatic merges that are right": _share(sum(len(group) - len(set(group)) for group in groups), merges),
        "Aliases merged, or joined by approving the right pairs": _share(sum(map(sum, found.values())), len(ends)),
        "The same, as a mean over entities": f"{mean(map(mean, found.values())):.1%}",
        "Aliases merged, or queued with the listed name itself": _share(
            sum(one == other or approved.has_edge(one, other) for one, other in ends), len(ends)
        ),
        "Queued pairs that the labels call right": _share(len(right), len(queue)),
        "Queued pairs, against mentions": _share(len(queue), sum(page.is_mention for page in pages.values())),
    }


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def run_half(data: Path, half: str) -> dict[str, str]:
    pages, source = pages_of(data, half), fresh(f"aliases-{half}-source")
    for path, page in pages.items():
        (source / path).write_text(f"# {page.name}\n\nListed in the inventory.\n", "utf-8")
    home = build(source, f"aliases-{half}", NO_VECTORS)
    linked = {row["path"]: row["entity_id"] for row in wiki(home, "sql", _PAGES).json()}
    queue = [item["entity_ids"] for item in wiki(home, "review", "list", "--kind", "merge").json()]
    return measure(pages, linked, queue)


def main(data: Path, halves: Sequence[str]) -> None:
    results = [run_half(data, half) for half in halves]
    print_table(["Measure", *halves], [[name, *(result[name] for result in results)] for name in results[0]])


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or HALVES)

"""Whether the things that an organisation speaks of most have pages, and a sample of claims to judge.

python -m benchmarks.concepts DATA                          the figures, for each corpus with a concepts.json
python -m benchmarks.concepts DATA --sample CORPUS KIND...  50 of each kind of claim, or of `concept`
"""

import argparse
import json
import random
from pathlib import Path

from benchmarks import harness
from wiki_pipeline import Wiki, markup
from wiki_pipeline.errors import NotFound
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.knowledge import CONCEPT, Entity

GATHERED_FROM, SAMPLE = 3, 50


def built(corpus: Path) -> Wiki:
    return Wiki(harness.build(corpus / "docs", f"concepts-{corpus.name}", harness.NO_VECTORS))


def sources(wiki: Wiki, names: list[str]) -> int | None:
    """How many documents give a claim, other than a link, to the first page that a name finds."""
    for name in names:
        try:
            claims = wiki.view().tables.where(Claim, entity_id=wiki.page(name).entity_id)
        except NotFound:
            continue
        return len({claim.doc_id for claim in claims if claim.kind != Kind.LINK})
    return None


def figures(corpus: Path) -> list[object]:
    wiki, listed = built(corpus), json.loads((corpus / "concepts.json").read_text("utf-8"))
    tables = wiki.view().tables
    counts = [sources(wiki, [concept["name"], *concept["aliases"]]) for concept in listed]
    return [
        corpus.name,
        f"{sum(count is not None for count in counts)} of {len(listed)}",
        f"{sum((count or 0) >= GATHERED_FROM for count in counts)} of {len(listed)}",
        len(tables.rows(Entity)) / len(tables.rows(Document)),
        *(len(tables.where(Claim, kind=kind)) for kind in (Kind.STATEMENT, Kind.DEFINITION, "owner", Kind.RELATION)),
    ]


def sample(corpus: Path, kinds: list[str], seed: int) -> None:
    tables = built(corpus).view().tables
    for kind in kinds:
        if kind == CONCEPT:
            lines = [f"{row.name} ({len(row.doc_ids)})" for row in tables.where(Entity, kind=CONCEPT)]
        else:
            lines = [_line(tables.get(Entity, row.entity_id), row) for row in tables.where(Claim, kind=kind)]
        print(f"## {kind}: {len(lines)}", *random.Random(seed).sample(lines, min(SAMPLE, len(lines))), sep="\n- ")


def _line(entity: Entity, claim: Claim) -> str:
    stated = "" if claim.kind in (Kind.STATEMENT, Kind.DEFINITION) else claim.value
    head = " ".join(filter(None, (entity.name, claim.qualifiers.get("predicate"), stated)))
    return f"**{head}**: {' '.join(markup.plain(claim.quote).split())[:300]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sample", nargs="+", metavar=("CORPUS", "KIND"))
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.sample:
        sample(arguments.data / "prose" / arguments.sample[0], arguments.sample[1:], arguments.seed)
        return
    header = [
        "Corpus",
        "Have a page",
        "Gathered",
        "Entities a document",
        "Statements",
        "Definitions",
        "Owners",
        "Relations",
    ]
    harness.print_table(header, (figures(path.parent) for path in sorted(arguments.data.glob("prose/*/concepts.json"))))


if __name__ == "__main__":
    main()

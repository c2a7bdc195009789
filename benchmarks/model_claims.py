"""What a real model adds to the rules, on documents of `prose/` drawn by lot.

python -m benchmarks.model_claims DATA URL MODEL [--bytes 30001 200000] [--skip 0] [--list]

Set $BENCHMARK_WORK to keep the replies, so that a rerun costs nothing. `--list` prints each claim with its key, for
`data/model_claims.json`, which says whether it was right when read against its source.
"""

import argparse
import json
import random
import shutil
from itertools import zip_longest
from pathlib import Path
from typing import Any

from benchmarks import harness
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.link.names import key

SETS = ("aws", "moj-runbooks", "tts-handbook", "doc2dial")
SEED, DOCUMENTS = 14, 30
LABELS = Path(__file__).parent / "data/model_claims.json"
CLAIMS = """SELECT documents.path, claims.kind, claims.subject, value, qualifiers, quote, char_start, char_end,
    extractor LIKE 'model:%' AS by_model
    FROM claims JOIN documents USING (doc_id)
    WHERE by_model OR claims.kind IN ('definition', 'owner', 'relation') ORDER BY 1, char_start, value"""
UNACCEPTED = """SELECT kind, subject, value, reason, quote FROM rejected_claims
    UNION ALL SELECT 'relation', subject, value, 'doubtful', quote FROM doubtful_relations"""

Row = dict[str, Any]


def draw(prose: Path, sizes: list[int], skip: int) -> list[Path]:
    """From each set in turn. The check was tuned on the documents of up to 30 kB."""
    pools = []
    for name in SETS:
        files = sorted(path for path in (prose / name / "docs").rglob("*") if path.is_file())
        pools.append([path for path in files if sizes[0] <= path.stat().st_size <= sizes[1]])
        random.Random(SEED).shuffle(pools[-1])
    drawn = [path.relative_to(prose) for turn in zip_longest(*pools) for path in turn if path]
    return drawn[skip:][:DOCUMENTS]


def by_rules(prose: Path, sets: set[str]) -> list[Row]:
    """Each set is built whole, since the corpus-wide finders see more in more documents."""
    found = []
    for name in sorted(sets):
        home = harness.build(prose / name / "docs", f"model-claims-rules-{name}", harness.NO_VECTORS)
        found += [row | {"path": f"{name}/docs/{row['path']}"} for row in harness.wiki(home, "sql", CLAIMS).json()]
    return found


def fact(claim: Row) -> tuple[str, str, str]:
    """Two definitions of one name are one fact."""
    return claim["kind"], key(claim["subject"]), "" if claim["kind"] == "definition" else key(claim["value"])


def is_there(claim: Row, other: Row) -> bool:
    """Whether another claim of its kind rests on the same sentence."""
    overlaps = other["char_start"] < claim["char_end"] and claim["char_start"] < other["char_end"]
    is_same = claim["kind"] != "definition" or fact(claim) == fact(other) or other["char_start"] == claim["char_start"]
    return (other["path"], other["kind"]) == (claim["path"], claim["kind"]) and overlaps and is_same


def label_key(claim: Row) -> str:
    return fingerprint([claim[field] for field in ("kind", "subject", "value", "qualifiers", "quote")])[:12]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "url", "model"):
        parser.add_argument(name)
    parser.add_argument("--bytes", type=int, nargs=2, default=(30_001, 200_000), help="the documents' least and most")
    parser.add_argument("--skip", type=int, default=0, help="how many of the draw to pass over")
    parser.add_argument("--list", action="store_true")
    given = parser.parse_args()

    prose, name = Path(given.data) / "prose", "model-claims-{}-{}-{}".format(*given.bytes, given.skip)
    source = harness.work_folder(f"{name}-source")
    drawn = draw(prose, given.bytes, given.skip)
    for path in drawn:
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(prose / path, source / path)
    model = (
        f'[models.extract]\nbase_url = "{given.url}"\nname = "{given.model}"\nconcurrency = 2\ntimeout_seconds = 1800'
    )
    home = harness.build(source, name, harness.NO_VECTORS + model)
    claims, unaccepted = (harness.wiki(home, "sql", query).json() for query in (CLAIMS, UNACCEPTED))
    accepted = [claim for claim in claims if claim["by_model"]]
    rules = by_rules(prose, {path.parts[0] for path in drawn}) + [claim for claim in claims if not claim["by_model"]]

    labels = json.loads(LABELS.read_text("utf-8"))
    right = [claim for claim in accepted if label_key(claim) in labels["right"]]
    unread = [claim for claim in accepted if label_key(claim) not in labels["right"] + labels["wrong"]]
    counted = [claim for claim in right if claim["kind"] in ("definition", "owner", "relation")]
    new = [claim for claim in counted if not any(is_there(claim, other) for other in rules)]
    for claim in accepted if given.list else unread:
        mark = "?" if claim in unread else "new" if claim in new else "right" if claim in right else "wrong"
        value = [] if claim["kind"] == "definition" else [claim["value"], claim["qualifiers"]]
        print(label_key(claim), mark, claim["kind"], claim["subject"], *value, repr(claim["quote"]), sep=" | ")
    for row in unaccepted if given.list else ():
        print(*row.values(), sep=" | ")
    known = {(other["path"].partition("/")[0], *fact(other)) for other in rules}
    unknown = {(claim["path"].partition("/")[0], *fact(claim)) for claim in new} - known
    header = ("Model", "Proposed", "Accepted", "Right", "Not yet read", "Not in the rules there", "Nor anywhere")
    counts = (accepted + unaccepted, accepted, right, unread, new, unknown)
    harness.print_table(header, [[given.model, *map(len, counts)]])


if __name__ == "__main__":
    main()

"""How `wiki ask` answers questions about APISIX's parameters, and how fast.

python -m benchmarks.answers DATA [--development]
"""

import argparse
import random
import re
import statistics
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import harness, plain_hybrid
from wiki_pipeline import Wiki
from wiki_pipeline.query.ask import Answer
from wiki_pipeline.query.ask.routing import answer_afresh
from wiki_pipeline.store.tables.corpus import Chunk, Document

WORDINGS = tomllib.loads(Path(__file__).with_name("answer_wordings.toml").read_text("utf-8"))
ABSENT_SAMPLE, TIMED, COLD_RUNS, DIMENSIONS = 100, 200, 9, 384


class Case(NamedTuple):
    question: str
    row: dict[str, Any]
    wording: str


def worded(wordings: Sequence[str], rows: Sequence[dict[str, Any]]) -> Iterator[Case]:
    for wording in wordings:
        for row in rows:
            spaced, title = re.sub("[_.]", " ", row["name"]), row["entity"].replace("-", " ").title()
            yield Case(wording.format(**row, spaced=spaced, title=title), row, wording)


def absent(rows: Sequence[dict[str, Any]], pages: Path) -> list[dict[str, Any]]:
    """Invented plugins, invented parameters, and real parameters that the plugin's pages never name."""
    chance = random.Random(0)
    cases = []
    for row in chance.sample(rows, ABSENT_SAMPLE):
        text = "".join((pages / path).read_text("utf-8") for path in row["docs"])
        names = (other["name"] for other in rows if "_" in other["name"])
        borrowed = chance.choice([name for name in names if name.rpartition(".")[2] not in text])
        cases += [
            row | {"entity": f"{chance.choice(['quota', 'tenant', 'edge'])}-{row['entity'].rpartition('-')[2]}"},
            row | {"name": chance.choice(["max_", "burst_", "legacy_"]) + chance.choice(["shards", "jitter"])},
            row | {"name": borrowed},
        ]
    return cases


def is_right(case: Case, answer: Answer, asks_default: bool) -> bool:
    """It cites the parameter on the plugin's own page and, if asked, states the default that the code has."""
    name = case.row["name"].rpartition(".")[2]
    if not any(cited.path in case.row["docs"] and name in cited.quote.replace("\\", "") for cited in answer.citations):
        return False
    if not asks_default:
        return name in (answer.answer or "")

    def bare(text: str) -> str:
        return re.sub(r"[\s`\"'\\]", "", text).lower()

    stated = re.sub(r" (\[\d+\])+", " ", (answer.answer or "").split("**Warning")[0])
    for own_name in (case.row["name"], case.row["entity"]):
        stated = stated.replace(f"`{own_name}`", "", 1)
    values = [bare(value) for value in re.findall(r"`([^`]+)`", stated)]
    wanted = re.escape(bare(case.row["default"]))
    in_prose = re.search(rf"(?<![A-Za-z0-9]){re.escape(case.row['default'])}(?!\d)", stated)
    return any(re.fullmatch(rf"{wanted}(\.0)?(\D.*)?", value) for value in values) or bool(in_prose)


def accuracy(wiki: Wiki, rows: list[dict[str, Any]], part: str, misses: bool) -> Iterator[list[object]]:
    view, wordings = wiki.view(), WORDINGS[part]
    with_default = [row for row in rows if row["default"] is not None]
    for kind, subjects in (("default", with_default), ("parameter", rows)):
        counts: Counter[str] = Counter()
        for case in worded(wordings[kind], subjects):
            answer = answer_afresh(view, case.question)
            structured = answer.answer is not None and answer.route != "search"
            right = structured and is_right(case, answer, kind == "default")
            counts.update(asked=1, structured=structured, right=right)
            if misses and not right:
                print(
                    answer.route,
                    case.question,
                    case.row["default"],
                    repr(answer.answer)[:200],
                    file=sys.stderr,
                    sep=" | ",
                )
        yield [
            part,
            kind,
            counts["asked"],
            counts["structured"] / counts["asked"],
            counts["right"] / counts["structured"],
        ]


def refusals(wiki: Wiki, invented: list[dict[str, Any]], part: str, misses: bool) -> list[object]:
    counts: Counter[str] = Counter()
    for case in worded(WORDINGS[part]["absent"], invented):
        answer = answer_afresh(wiki.view(), case.question)
        outcome = "null" if answer.answer is None else "passages" if answer.route == "search" else "fact"
        counts[outcome] += 1
        if misses and outcome != "null":
            print("absent", outcome, case.question, repr(answer.answer)[:200], file=sys.stderr, sep=" | ")
    return [
        part,
        counts.total(),
        *(counts[outcome] / counts.total() for outcome in ("null", "passages", "fact")),
    ]


def baseline(wiki: Wiki) -> plain_hybrid.Query:
    """Over the same chunks. It embeds no question."""
    tables, vector = wiki.view().tables, np.random.default_rng(0).random(DIMENSIONS, np.float32)
    texts = [tables.get(Document, c.doc_id).text[c.char_start : c.char_end] for c in tables.rows(Chunk)]
    return plain_hybrid.query_over("answers", texts, lambda _: vector)


def speed(wiki: Wiki, rows: list[dict[str, Any]]) -> list[list[object]]:
    questions = [case.question for case in worded(WORDINGS["development"]["default"], rows)]
    questions = random.Random(0).sample(questions, 2 * TIMED)
    # No question is asked twice, so the cache of answers plays no part.
    warm, plain = (plain_hybrid.milliseconds([query], questions, TIMED)[0] for query in (wiki.ask, baseline(wiki)))
    question = WORDINGS["development"]["default"][0].format(**rows[0])
    runs = [
        (
            harness.wiki(wiki.path, "ask", question).seconds,
            harness.run(sys.executable, "-c", "import duckdb").seconds,
        )
        for _ in range(COLD_RUNS)
    ]
    cold, duckdb = (1000 * statistics.median(times) for times in zip(*runs, strict=True))
    return [
        [
            "warm `Wiki.ask`, logged, not cached",
            warm,
            "LanceDB hybrid query",
            plain,
            f"{plain / warm:.1f}x faster",
        ],
        ["cold `wiki ask`", cold, "`import duckdb`", duckdb, f"{cold / duckdb:.1f}x as long"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, help="a home that already holds apisix/docs")
    parser.add_argument("--development", action="store_true", help="list the misses; leave the held-out wordings")
    arguments = parser.parse_args()
    source = arguments.data / "apisix"
    wiki = Wiki(arguments.home or harness.build(source / "docs", "answers", harness.NO_VECTORS))
    rows = [row for row in harness.json_lines(source / "params.jsonl") if row["entity"]]
    parts = ["development"] if arguments.development else list(WORDINGS)
    harness.print_table(
        ["Wordings", "Asked for", "Questions", "From structure", "Of those, right"],
        [line for part in parts for line in accuracy(wiki, rows, part, arguments.development)],
    )
    harness.print_table(
        ["Wordings", "Questions about absent things", "Not found", "Passages", "A fact"],
        [refusals(wiki, absent(rows, source / "docs"), part, arguments.development) for part in parts],
    )
    harness.print_table(["Median", "ms", "Against", "ms", "Ratio"], speed(wiki, rows))


if __name__ == "__main__":
    main()

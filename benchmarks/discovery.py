"""Table discovery on the warehouse sets: quality, the gate, tokens, speed, and each part's worth."""

import argparse
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

from benchmarks import harness, plain_hybrid
from wiki_pipeline import Wiki, index
from wiki_pipeline.discovery.ranking import learning
from wiki_pipeline.discovery.ranking.ranker import Ranker
from wiki_pipeline.discovery.ranking.warehouse import Warehouse
from wiki_pipeline.llm import tokens
from wiki_pipeline.query.scoring import evaluate
from wiki_pipeline.settings.discovery import Part
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tables.warehouse import Asset

SETS = ("spider2_lite", "spider_syn", "bird", "beaver")
MEASURES = ("hit_at_1", "hit_at_3", "hit_at_10", "all_at_10")
TIMED = 100
#: In fitting the starting weights, no history counts for more examples than this.
EXAMPLES_PER_SET = 400


def quality(name: str, home: Path, questions: Path) -> list[list[object]]:
    result = harness.wiki(home, "eval", questions).json()
    return [
        [name, label, scores["questions"], *(scores[measure] for measure in MEASURES)]
        for label, key in (("all", "discovery"), ("seen", "seen"), ("unseen", "unseen"))
        if (scores := result[key])
    ]


def gate_and_tokens(wiki: Wiki, rows: list[dict[str, Any]]) -> list[object]:
    view = wiki.view()
    ranker = view.tables.memo(Ranker, view.home)
    page_tokens = {page.entity_id: tokens.generous(page.markdown) for page in view.tables.rows(Page)}
    passed, scored, handed, whole = [], [], [], []
    for row in rows:
        gold = {ranker.warehouse.place[str(ranker.names.one(ids[0]))] for ids in row["gold"]}
        ranking = ranker.rank(row["question"], 10)
        passed.append((bool(gold & set(ranking.passed)), gold <= set(ranking.passed)))
        scored.append((bool(gold & set(ranking.places)), gold <= set(ranking.places)))
    for row in rows[:TIMED]:
        assets = wiki.discover(row["question"]).assets
        handed.append(sum(asset.tokens for asset in assets))
        whole.append(sum(page_tokens[asset.entity_id] for asset in assets))
    recalls = [statistics.fmean(column) for each in (passed, scored) for column in zip(*each, strict=True)]
    return [*recalls, round(statistics.fmean(handed)), round(statistics.fmean(whole))]


def speed(wiki: Wiki, questions: Sequence[str]) -> list[object]:
    """Against a plain hybrid query over the same tables. Both sides embed the question with the same model."""
    view = wiki.view()
    model = index.embedder(view.home)
    assert model
    texts = [
        " ".join([each.asset_id, each.description, *each.column_names, *each.column_comments])
        for each in view.tables.rows(Asset)
    ]
    queries = wiki.discover, plain_hybrid.query_over("discovery", texts, model.embed_query)
    asked = questions[: 2 * TIMED]
    ours, plain = plain_hybrid.milliseconds(queries, asked, warm_up=len(asked) // 4)
    return [f"{ours:.1f}", f"{plain:.1f}", f"{ours / plain:.2f}"]


def without(home: Path, questions: Path, part: str) -> list[object]:
    """The weights are learned again without the part."""
    settings = home / "wiki.toml"
    before = settings.read_text()
    try:
        settings.write_text(f'{before}\n[discovery]\nwithout = ["{part}"]\n')
        cases = evaluate.read_cases(questions.read_bytes(), questions.name)
        scores = evaluate.evaluate(Wiki(home).view(), cases).discovery
    finally:
        settings.write_text(before)
    assert scores
    return [scores.hit_at_1, scores.hit_at_10, scores.all_at_10]


def starting_weights(wikis: Sequence[Wiki]) -> None:
    """For vocabulary/ranking.toml. Only the histories are read, never the questions."""
    home = wikis[0].home
    start = learning.defaults(home)
    found = [
        list(learning.examples(Warehouse(wiki.view().tables, home.vocabulary), start.first))[:500] for wiki in wikis
    ]
    sets = [(each, min(1, EXAMPLES_PER_SET / len(each))) for each in found]
    first, second = (learning.fit(sets, dict.fromkeys(names, 0.0), learning.LEAD) for names in start[:2])
    contests = [(learning.followers(examples, second), weight) for examples, weight in sets]
    rest = learning.fit(contests, dict.fromkeys(start.rest, 0.0) | second, learning.COMPLETE)
    rows = [[name, first.get(name, ""), second.get(name, ""), rest[name]] for name in rest]
    harness.print_table(["signal", *learning.Passes._fields], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--without", nargs="*", choices=get_args(Part), help="take parts out; default: each in turn")
    parser.add_argument("--fit", action="store_true", help="print starting weights for the signals")
    arguments = parser.parse_args()
    homes, questions, builds = {}, {}, []
    for name in arguments.sets:
        folder = arguments.data / "warehouse" / name
        homes[name], questions[name] = harness.work_folder(name), folder / "questions.jsonl"
        (homes[name] / "wiki.toml").write_text("")
        built = harness.wiki(homes[name], "build", folder / "sources")
        builds.append([name, built.json()["sections_extracted"], round(built.seconds), round(built.peak_megabytes)])
    if arguments.fit:
        starting_weights([Wiki(home) for home in homes.values()])
    elif arguments.without is not None:
        parts = arguments.without or get_args(Part)
        rows = [[name, part, *without(homes[name], questions[name], part)] for name in homes for part in parts]
        harness.print_table(["set", "without", "Hit@1", "Hit@10", "All@10"], rows)
    else:
        harness.print_table(["set", "sections extracted", "seconds", "peak MB"], builds)
        harness.print_table(
            ["set", "questions", "n", "Hit@1", "Hit@3", "Hit@10", "All@10"],
            [row for name in homes for row in quality(name, homes[name], questions[name])],
        )
        asked = {name: harness.json_lines(path) for name, path in questions.items()}
        harness.print_table(
            ["set", "discover, ms", "LanceDB hybrid, ms", "ratio"],
            [[name, *speed(Wiki(homes[name]), [row["question"] for row in asked[name]])] for name in homes],
        )
        harness.print_table(
            [
                "set",
                "gate: any",
                "gate: all",
                "widened: any",
                "widened: all",
                "tokens in slices",
                "in whole pages",
            ],
            [[name, *gate_and_tokens(Wiki(homes[name]), asked[name])] for name in homes],
        )


if __name__ == "__main__":
    main()

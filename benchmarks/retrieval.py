"""How well and how fast `wiki search` finds passages, with default settings and no chat model.

python -m benchmarks.retrieval DATA [SET ...]

`questions/manuals.jsonl` holds model-labelled questions about two manuals: the pages that answer
each, or none where the manual has no answer.
"""

import sys
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from benchmarks import plain_hybrid
from benchmarks.harness import build, json_lines, print_table, work_folder
from wiki_pipeline import Wiki, index
from wiki_pipeline.index.passages import passages

TARGETS = {"2wiki": ".96 / .97", "hotpotqa": ".95 / .93", "musique": ".70 / .45", "cmrc2018": ".99"}
MANUALS = ("apisix", "runbooks")
MANUAL_QUESTIONS = Path(__file__).parent / "questions" / "manuals.jsonl"
TIMED_QUESTIONS = 150


def write_passages(data: Path, name: str) -> Path:
    """One Markdown file for each passage, with its title as the heading."""
    source = work_folder(f"{name}-source")
    for row in json_lines(data / name / "corpus.jsonl"):
        if not (path := source / f"{row['id']}.md").exists():
            path.write_text(f"# {row['title']}\n\n{row['text']}\n", "utf-8")
    return source


def pages_found(wiki: Wiki, question: str, k: int) -> list[str]:
    return [PurePosixPath(result.path).stem for result in wiki.search(question, k).results]


def recall(wiki: Wiki, questions: Sequence[Any]) -> list[str]:
    """For all questions, and for the half that the weights were not fitted on."""
    scores = []
    for row in questions:
        found, gold = pages_found(wiki, row["question"], 8), set(row["gold"])
        scores.append((len(gold.intersection(found[:5])) / len(gold), gold.issubset(found)))
    return [" / ".join(f"{mean:.3f}" for mean in np.mean(part, axis=0)) for part in (scores, scores[1::2])]


def usefulness(wiki: Wiki, questions: Sequence[Any]) -> list[str]:
    answerable = [row for row in questions if row["pages"]]
    others = [row for row in questions if not row["pages"]]
    hits = [[page in row["pages"] for page in pages_found(wiki, row["question"], 5)] for row in answerable]
    return [
        f"{sum(outcomes)} of {len(outcomes)}"
        for outcomes in (
            [any(hit[:1]) for hit in hits],
            [any(hit) for hit in hits],
            [wiki.search(row["question"]).relevant for row in answerable],
            [not wiki.search(row["question"]).relevant for row in others],
        )
    ]


def speed(wiki: Wiki, name: str, questions: Sequence[Any]) -> list[str]:
    """Against a plain hybrid query over the same chunks. Both sides embed the question with the same model."""
    view = wiki.view()
    model = index.embedder(view.home)
    assert model
    texts = [passage.text for passage in passages(view.tables, model) if passage.kind == "chunk"]
    queries = wiki.search, plain_hybrid.query_over(name, texts, model.embed_query, "icu")
    ours, plain = plain_hybrid.milliseconds(queries, [row["question"] for row in questions[:TIMED_QUESTIONS]])
    return [f"{ours:.1f} ms", f"{plain:.1f} ms", f"{ours / plain:.2f}"]


def main(data: Path, names: Sequence[str]) -> None:
    recalls, manuals, speeds = [], [], []
    for name in names:
        if name in MANUALS:
            wiki = Wiki(build(data / name / "docs", name))
            questions = [row for row in json_lines(MANUAL_QUESTIONS) if row["manual"] == name]
        else:
            wiki = Wiki(build(write_passages(data, name), name))
            questions = json_lines(data / name / "questions.jsonl")
        speeds.append([name, *speed(wiki, name, questions)])  # first, while no question has been seen
        if name in MANUALS:
            manuals.append([name, *usefulness(wiki, questions)])
        else:
            recalls.append([name, *recall(wiki, questions), TARGETS[name]])
    print_table(["Set", "Recall@5 / all gold in top 8", "The half not fitted on", "Target"], recalls)
    print_table(["Manual", "Right page first", "In top 5", "Called relevant", "Off-topic refused"], manuals)
    print_table(["Set", "Search", "Plain hybrid query", "Ratio (target: at most 2)"], speeds)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or [*TARGETS, *MANUALS])

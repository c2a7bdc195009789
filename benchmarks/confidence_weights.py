"""Fits the weights of `[confidence]` in vocabulary/ask.toml, by logistic regression.

python -m benchmarks.confidence_weights DATA

It reads the two tuning sets of `prose`, and `questions/confidence.jsonl`: model-labelled questions about
the TTS Handbook, two manuals and the sample, each marked as answered there or absent.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks import answers, harness
from benchmarks.prose import TUNING
from wiki_pipeline import Wiki
from wiki_pipeline.query.ask.from_prose.reading import JUDGED, Evidence
from wiki_pipeline.query.ask.routing import understood

QUESTIONS = Path(__file__).parent / "questions" / "confidence.jsonl"
SAMPLE = Path(__file__).parents[1] / "data" / "sources"
INVENTED, SHRINKAGE = 50, 0.08
#: To refuse a question whose answer was not found anyway costs little, and to answer an absent one much.
WEIGHT_OF_A_MISS, WEIGHT_OF_AN_ABSENT = 0.4, 1.25


def questions(data: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    folders = {name: data / "prose" / name / "docs" for name in TUNING} | {"sample": SAMPLE}
    for name in TUNING:
        for row in harness.json_lines(data / "prose" / name / "questions.jsonl"):
            yield folders[name], row | {"set": name, "absent": not row["answers"]}
    for row in harness.json_lines(QUESTIONS):
        yield folders.get(row["set"], data / row["set"] / "docs"), row
    pages = data / "apisix" / "docs"
    real = [row for row in harness.json_lines(data / "apisix" / "params.jsonl") if row["entity"]]
    invented = list(answers.worded(answers.WORDINGS["development"]["absent"], answers.absent(real, pages)))
    for case in random.Random(1).sample(invented, INVENTED):
        yield pages, {"set": "apisix", "question": case.question, "absent": True}


def fit(data: Path, settings: str) -> dict[str, float]:
    homes: dict[str, Wiki] = {}
    signals, answered, weights = [], [], []
    for source, row in questions(data):
        if row["set"] not in homes:
            homes[row["set"]] = Wiki(harness.build(source, row["set"], settings))
        view = homes[row["set"]].view()
        evidence = Evidence(view, understood(view, row["question"]))
        if (best := evidence.read[:JUDGED]) and all(one.by_model != bool(settings) for one in best):
            signals.append([evidence.judge.signals(one) for one in (best * JUDGED)[:JUDGED]])
            answered.append(not row["absent"])
            is_missed = row.get("paths") and all(one.window.document.path not in row["paths"] for one in best)
            weights.append(WEIGHT_OF_AN_ABSENT if row["absent"] else WEIGHT_OF_A_MISS if is_missed else 1)
    values = np.array([[list(one.values()) for one in windows] for windows in signals], float)

    def loss(guess: np.ndarray) -> float:
        odds = (values @ guess).max(axis=1)
        return weights @ (np.logaddexp(0, odds) - odds * answered) + SHRINKAGE * guess[1:] @ guess[1:]

    start = np.array([0.3 * (name == "reading") for name in signals[0][0]])
    return dict(zip(signals[0][0], minimize(loss, start, method="L-BFGS-B").x, strict=True))


if __name__ == "__main__":
    for table, settings in (("read", ""), ("unread", harness.NO_READER)):
        fitted = fit(Path(sys.argv[1]), settings)
        print(f"[confidence.{table}]", *(f"{name} = {value:.2f}" for name, value in fitted.items()), "", sep="\n")

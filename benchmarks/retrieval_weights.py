"""Fits the weights of `vocabulary/search.toml` on every other multi-hop question, and prints them.

python -m benchmarks.retrieval_weights DATA

These passages are single paragraphs in one language, so they say nothing about the signals for code,
fragments, openings, documents, relations and languages. Those, and how far `[first]` leans on vectors,
are set with the questions about manuals in `retrieval`.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

import numpy as np
from scipy.optimize import minimize

from benchmarks.harness import build, json_lines, print_table
from benchmarks.retrieval import write_passages
from wiki_pipeline import Wiki
from wiki_pipeline.query.search import Filters
from wiki_pipeline.query.search.hops import Hops
from wiki_pipeline.query.search.matches import Matches, Signals
from wiki_pipeline.query.search.ranking import chances
from wiki_pipeline.query.search.searcher import Searcher

SETS = ("2wiki", "hotpotqa", "musique")
SHRINKAGE = 0.1

#: The candidates' signals, and which of them are right.
Example = tuple[Signals, np.ndarray]
#: A question's matches, each chunk's passage, and the gold passages.
Case = tuple[Matches, np.ndarray, list[str]]


def cases(data: Path, name: str) -> Iterator[Case]:
    view = Wiki(build(write_passages(data, name), name)).view()
    opened = view.tables.memo(Searcher).opened(view)
    corpus = opened.corpus
    passage_of = np.array([PurePosixPath(str(path)).stem for path in corpus.documents["path"]])[corpus.document_of]
    for row in json_lines(data / name / "questions.jsonl")[::2]:
        yield opened.match(row["question"], 8, Filters()), passage_of, row["gold"]


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """The weights under which a softmax gives the right candidates the most chance."""
    names = list(examples[0][0])
    tables = [(np.stack([signals[name] for name in names], axis=1), right) for signals, right in examples]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for table, right in tables:
            odds = np.exp(table @ weights - (table @ weights).max())
            total -= np.log(odds[right].sum() / odds.sum())
            slope = slope + (odds / odds.sum() - odds * right / odds[right].sum()) @ table
        return total, slope

    return dict(zip(names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x, strict=True))


def hop_examples(case: Case, first: dict[str, float]) -> Iterator[Example]:
    """Walks a chain of gold passages, taking the one that matches the question best at each step."""
    matches, passage_of, gold = case
    chunks, signals, chain = matches.pool, matches.signals(matches.pool), []
    while (right := np.isin(passage_of[chunks], list(set(gold) - set(passage_of[chain])))).any():
        if chain:
            yield signals, right
        chain.append(int(chunks[(chances(signals, first) * right).argmax()]))
        chunks, signals = Hops(matches).following(chain)


def main(data: Path) -> None:
    known = [case for name in SETS for case in cases(data, name)]
    starts = [(matches.signals(matches.pool), np.isin(of[matches.pool], gold)) for matches, of, gold in known]
    first = fit([(signals, right) for signals, right in starts if right.any()])
    following = fit([example for case in known for example in hop_examples(case, first)])
    print_table(["Signal", "first", "next"], [(name, first.get(name, ""), w) for name, w in following.items()])


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""How well, how fast and in how much memory `wiki ask` answers people's questions on real prose.

python -m benchmarks.prose DATA [--no-reader] [--misses]
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from benchmarks import harness
from wiki_pipeline import Wiki
from wiki_pipeline.home.view import View
from wiki_pipeline.query.ask.routing import answer_afresh
from wiki_pipeline.query.scoring import answer_scores
from wiki_pipeline.query.scoring.answer_scores import Expected, Outcome
from wiki_pipeline.query.search import search

TUNING, UNSEEN = ("tts-handbook", "aws"), ("moj-runbooks", "doc2dial")
STAGES = ("retrieval", "reading", "refusal")
TIMED = 40


def row(name: str, outcomes: Sequence[Outcome]) -> list[object]:
    scores = answer_scores.scores(outcomes)
    lost = Counter(miss.stage for miss in scores.misses if miss.expected)
    shares = ["" if share is None else share for share in (scores.right, scores.refused, scores.absent)]
    return [name, scores.questions, *shares, f"{scores.words:.0f}", " / ".join(str(lost[stage]) for stage in STAGES)]


def views(home: Path) -> Iterator[View]:
    """Without the reader, and with it."""
    for settings in (harness.NO_READER, ""):
        (home / "wiki.toml").write_text(settings)
        yield Wiki(home).view()


def first_results(home: Path, questions: Sequence[Expected]) -> list[object]:
    """For how many the first search result holds the answer."""
    held = [one for one in questions if one.answers]
    firsts = ([(one, search(view, one.question, 5).results[:1]) for one in held] for view in views(home))
    counts = (sum(answer_scores.holds(one, hit.text) for one, hits in each for hit in hits) for each in firsts)
    return [home.name, len(held), *counts]


def speed(home: Path, questions: Sequence[str]) -> list[object]:
    """Each question is timed once in each way, in turns. The first few only warm the process."""
    without, with_reader = views(home)
    ways: list[Callable[[str], object]] = [
        lambda text: answer_afresh(with_reader, text),
        lambda text: search(with_reader, text),
        lambda text: search(without, text),
    ]
    times = [[_seconds(way, text) for way in ways] for text in questions[: TIMED + 5]][5:]
    ask, read, plain = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    return [home.name, *(f"{time:.0f} ms" for time in (ask, read, plain)), f"{ask / read:.1f}", f"{ask / plain:.1f}"]


def _seconds(way: Callable[[str], object], text: str) -> float:
    started = time.perf_counter()
    way(text)
    return time.perf_counter() - started


def memory(home: Path, questions: Path) -> Iterator[float]:
    """The peak of a process that answers all of a set's questions: without the reader, and with it."""
    for settings in (harness.NO_READER, ""):
        (home / "wiki.toml").write_text(settings)
        yield harness.wiki(home, "ask", "--batch", questions).peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-reader", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list the misses of the tuning sets")
    arguments = parser.parse_args()
    sets = {name: arguments.data / "prose" / name for name in (*TUNING, *UNSEEN)}
    homes = {name: harness.build(sets[name] / "docs", name, harness.NO_READER * arguments.no_reader) for name in sets}
    asked = {
        name: [Expected(one["question"], one["answers"], one["kind"]) for one in harness.json_lines(path)]
        for name, path in ((name, folder / "questions.jsonl") for name, folder in sets.items())
    }
    if not arguments.no_reader:  # first, while this process is small: a child's peak starts from its parent's
        without, with_reader = memory(homes[TUNING[0]], sets[TUNING[0]] / "questions.jsonl")
        harness.print_table(["Peak without the reader, MB", "With it"], [[round(without), round(with_reader)]])
        timed = (speed(homes[name], [one.question for one in asked[name]]) for name in (TUNING[0], UNSEEN[0]))
        harness.print_table(["Set", "Answer", "Search", "Search with no reader", "Ratio", "Ratio to that"], timed)
        firsts = (first_results(homes[name], asked[name]) for name in sets)
        harness.print_table(["Set", "Questions", "First result holds it, with no reader", "With it"], firsts)
    outcomes = {name: [answer_scores.outcome(Wiki(homes[name]).view(), one) for one in asked[name]] for name in sets}
    groups = {name: [name] for name in sets} | {"tuned on": TUNING, "unseen": UNSEEN, "pooled": list(sets)}
    harness.print_table(
        ["Set", "Questions", "Right", "Refused", "Absent", "Words", f"Lost in {' / '.join(STAGES)}"],
        (row(group, [one for name in names for one in outcomes[name]]) for group, names in groups.items()),
    )
    for name in TUNING * arguments.misses:
        for miss in answer_scores.scores(outcomes[name]).misses:
            print(miss.stage, miss.question, miss.expected, repr(miss.answer)[:200], sep=" | ", file=sys.stderr)


if __name__ == "__main__":
    main()

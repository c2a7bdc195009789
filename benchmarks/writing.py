"""What a chat model writes and judges, printed beside its sources to be read.

python -m benchmarks.writing answers|absent|summaries|contradictions|merges DATA URL MODEL [--count N] [--tuning]

Replies are kept under $BENCHMARK_WORK, so a rerun sends nothing. A key is read from $WIKI_API_KEY.
"""

import argparse
import json
import os
import random
import statistics
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib import request as http
from urllib.error import HTTPError

from benchmarks import harness
from benchmarks.contradictions import reported
from benchmarks.prose import TUNING, UNSEEN
from wiki_pipeline import Wiki
from wiki_pipeline.errors import NotFound
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.link.merges.verdicts import Judging
from wiki_pipeline.llm import Model, Models
from wiki_pipeline.query.ask import ask
from wiki_pipeline.query.scoring.answer_scores import Expected, is_right, scores
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.review import Verdict
from wiki_pipeline.synthesis import disputes
from wiki_pipeline.synthesis.summaries import Summariser
from wiki_pipeline.synthesis.topics import Topic
from wiki_pipeline_tests.fake_model import FakeModel, Reply, Request
from wiki_pipeline_tests.wikis import Project

T = TypeVar("T")
SEED, PATIENCE = 1, 3600


class Trial(NamedTuple):
    data: Path
    #: The model's table of `wiki.toml`.
    settings: str
    count: int
    is_tuning: bool

    @property
    def corpora(self) -> list[Path]:
        return [self.data / "prose" / name for name in (TUNING if self.is_tuning else UNSEEN)]

    def drawn(self, items: Sequence[T]) -> list[T]:
        """A smaller draw is the start of a larger one."""
        return random.Random(SEED).sample(items, len(items))[: self.count]

    def wiki(self, corpus: Path) -> Wiki:
        """Built by the rules alone."""
        home = harness.work_folder(corpus.name)
        if not (home / "store").exists():
            harness.build(corpus / "docs", corpus.name)
        (home / "wiki.toml").write_text(self.settings)
        return Wiki(home)

    def questions(self, *kinds: str) -> Iterator[tuple[Wiki, Expected]]:
        rows = [(one, row) for one in self.corpora for row in harness.json_lines(one / "questions.jsonl")]
        for corpus, row in self.drawn([(corpus, row) for corpus, row in rows if row["kind"] in kinds]):
            yield self.wiki(corpus), Expected(row["question"], row["answers"], row["kind"])


def keeping(url: str) -> Callable[[Request], Reply]:
    def answer(request: Request) -> Reply:
        kept = harness.work_folder("writing-replies") / f"{fingerprint(request.body)}.json"
        if not kept.exists():
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.getenv('WIKI_API_KEY')}"}
            sent = http.Request(f"{url.rstrip('/')}/chat/completions", json.dumps(request.body).encode(), headers)
            try:
                with http.urlopen(sent, timeout=PATIENCE) as reply:
                    kept.write_text(json.dumps({"request": request.body, "reply": json.load(reply)}))
            except HTTPError as error:
                return Reply(status=error.code, raw=error.read())
        return Reply(raw=json.dumps(json.loads(kept.read_text())["reply"]).encode())

    return answer


def model_of(wiki: Wiki) -> Model:
    model = Models(wiki.home).compile
    assert model
    return model


def answers(trial: Trial) -> dict[str, object]:
    rows, lengths = [], []
    for wiki, expected in trial.questions("fact", "who"):
        quoted, written = (ask(wiki.view(), expected.question, with_model=way) for way in (False, True))
        own = written.answer and written.answer.partition("The closest passage:")[0]
        rows.append([*(is_right(expected, text) for text in (quoted.answer, written.answer, own)), written.written_by])
        if quoted.answer:
            lengths.append([scores([(expected, one, None)]).words or 0 for one in (quoted, written)])
        print(f"## {expected.question}", expected.answers, rows[-1], written.notice or "", written.answer, sep="\n")
        print(*(f"[{n}] {one.quote}" for n, one in enumerate(written.citations, 1)), "", sep="\n", flush=True)
    names = ("Reader right", "With the model", "Without the closest passage", "Written by the model")
    counts = {name: sum(map(bool, column)) for name, column in zip(names, zip(*rows, strict=True), strict=True)}
    medians = " / ".join(f"{statistics.median(column):.0f}" for column in zip(*lengths, strict=True))
    return {"Questions": len(rows), **counts, "Median words, reader / model": medians}


def absent(trial: Trial) -> dict[str, object]:
    """Other wordings must not find an answer that the documents lack."""
    rows = []
    for wiki, expected in trial.questions("absent"):
        before = ask(wiki.view(), expected.question, with_model=False).answer
        after = before or ask(wiki.view(), expected.question).answer
        rows.append((before is None, after is None))
        print(f"## {expected.question}", rows[-1], after, "", sep="\n", flush=True)
    return {"Questions": len(rows), "Not found": sum(row[0] for row in rows), "Still": sum(row[1] for row in rows)}


def summaries(trial: Trial) -> dict[str, object]:
    """Half from each corpus that lists its concepts, of those that have two sentences to write from."""
    total: Counter[str] = Counter()
    for at, name in enumerate(("tts-handbook", "moj-runbooks")):
        wiki, listed = trial.wiki(trial.data / "prose" / name), set()
        for concept in json.loads((trial.data / "prose" / name / "concepts.json").read_text("utf-8")):
            with suppress(NotFound):
                listed.add(wiki.page(concept["name"]).entity_id)
        every = wiki.view().tables.rows(Topic)
        offered = sorted((topic for topic in every if topic.target_id in listed), key=lambda topic: topic.name)
        total.update({"Listed concepts": len(listed), "With two facts": len(offered)})
        total.update(_summarised(wiki, trial.drawn(offered)[: (trial.count + 1 - at) // 2]))
    return dict(total)


def _summarised(wiki: Wiki, chosen: Sequence[Topic]) -> dict[str, int]:
    tables, model = wiki.view().tables, model_of(wiki)
    writer = Summariser(model)
    writer.write(chosen)
    print(*writer.failures, sep="\n")
    for topic in chosen:
        print(f"## {topic.name}")
        for row in (row for row in writer.summaries if row.target_id == topic.target_id):
            print(row.sentence, *(f"    > {tables.get(Claim, key).quote}" for key in row.claim_ids), sep="\n")
        print(
            *(f"REJECTED {row.value} ({row.reason})" for row in writer.rejected if row.subject == topic.name), sep="\n"
        )
    return {
        "Drawn": len(chosen),
        "With two sentences or more": sum(row.number == 2 for row in writer.summaries),
        "Sentences": len(writer.summaries),
        "Rejected": len(writer.rejected),
    }


def contradictions(trial: Trial) -> dict[str, object]:
    """Of the planted pairs that the rules report, those that the model clears."""
    name = "tuning" if trial.is_tuning else "planted"
    cases = tomllib.loads((Path(__file__).parent / f"data/contradictions_{name}.toml").read_text("utf-8"))
    files = dict(case[side] for group in cases.values() for case in group for side in ("one", "other"))
    project = Project(harness.work_folder(f"writing-{name}"), files)
    project.build()
    project.configure(trial.settings)
    tables, figures = project.wiki().view().tables, {}
    alarms, failures = disputes.false_alarms(tables, model_of(project.wiki()))
    cleared = [{tables.get(Document, doc_id).path for doc_id in alarm.doc_ids} for alarm in alarms]
    raised = [{path for path, _ in sides} for sides in reported(project.home)]
    print(*failures, *cleared, "", sep="\n")
    for group, members in cases.items():
        pairs = [pair for case in members if (pair := {case["one"][0], case["other"][0]}) in raised]
        figures[f"Reported {group} that it clears"] = f"{sum(pair in cleared for pair in pairs)} of {len(pairs)}"
    return dict(figures)


def merges(trial: Trial) -> dict[str, object]:
    """The likeliest pairs of a corpus, as a build would put them."""
    trial = trial._replace(settings=f"{trial.settings}[linking]\nmax_judged_pairs = {trial.count}\n")
    wiki = trial.wiki(trial.corpora[0])
    verdicts: list[Verdict] = Judging(wiki.home, model_of(wiki))(wiki.view().tables)
    print(*(f"{row.left_name} | {row.right_name} | {row.verdict} | {row.reason}" for row in verdicts), "", sep="\n")
    return {name: sum(row.verdict == name for row in verdicts) for name in ("MERGE", "SEPARATE", "UNCERTAIN")}


TRIALS: dict[str, tuple[Any, int]] = {
    "answers": (answers, 40),
    "absent": (absent, 10),
    "summaries": (summaries, 15),
    "contradictions": (contradictions, 0),
    "merges": (merges, 8),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=TRIALS)
    parser.add_argument("data", type=Path)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--count", type=int)
    parser.add_argument("--tuning", action="store_true", help="draw from the sets that the prompts were tuned on")
    arguments = parser.parse_args()
    run, count = TRIALS[arguments.what]
    with FakeModel(keeping(arguments.url)) as server:
        settings = server.toml("compile", name=arguments.model, timeout_seconds=PATIENCE, concurrency=1, retries=0)
        figures = run(Trial(arguments.data, settings, arguments.count or count, arguments.tuning))
    harness.print_table(list(figures), [list(figures.values())])


if __name__ == "__main__":
    main()

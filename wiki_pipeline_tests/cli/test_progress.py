from types import SimpleNamespace

from wiki_pipeline.cli import progress_bars
from wiki_pipeline.runtime import progress
from wiki_pipeline_tests.fake_model import FakeModel
from wiki_pipeline_tests.wikis import Project


def test_a_log_says_how_long_is_left_at_the_rate_since_work_began(monkeypatch, capsys):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(progress_bars, "time", clock)
    now = 0
    with progress_bars.showing_progress():
        for done, now in ((0, 0), (1, 900), (2, 960), (3, 961), (62, 4560), (101, 6900), (102, 6960)):  # noqa: B007
            progress.report("Reading", done, 102)
    assert capsys.readouterr().err.splitlines() == [
        "Reading: 1/102",
        "Reading: 2/102, about 1.7 h left",
        "Reading: 62/102, about 40 min left",
        "Reading: 101/102, about 60 s left",
    ]


def test_a_log_names_a_step_that_begins_just_after_a_line(monkeypatch, capsys):
    monkeypatch.setattr(progress_bars, "time", SimpleNamespace(monotonic=lambda: now))
    now = 0
    with progress_bars.showing_progress():
        for task, now in (("Listing", 0), ("Reading", 600), ("Linking", 601)):  # noqa: B007
            progress.report(task, 0, 1)
    assert capsys.readouterr().err.splitlines() == ["Reading...", "Linking..."]


def test_the_count_of_documents_moves_with_each_call_across_batches(tmp_path):
    files = {f"{name}.md": f"# {name}\n\nIt is old. A book is a list of {name}.\n" for name in "ABCDEF"}
    seen = []
    with FakeModel() as server, progress.listening(lambda *report: seen.append(report)):
        Project(tmp_path, files, "[execution]\nbatch_size = 3\n" + server.toml()).build(dagster=True)
    counts = [done for task, done, _ in seen if task == "Extracting claims"]
    assert counts == sorted(counts) and counts[-1] == 6
    assert seen.index(("Extracting claims", 2, 6)) < seen.index(("Reading with fake-extract", 3, 3))

import dagster as dg
import pytest

from wiki_pipeline.access import open_view
from wiki_pipeline.defs import automation, dev, partitions
from wiki_pipeline.defs.instance import open_instance
from wiki_pipeline.defs.jobs import asset_definitions
from wiki_pipeline.home import Home
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline_tests.wikis import Project

A, B = (f"# ledger\n\nThe ledger is a service that records {what}.\n" for what in ("payments", "zeppelins"))
OTHER = "# mailer\n\nThe mailer is a service that sends mail.\n"
RESTRICTED = "---\nvisibility: restricted\nprincipals: [staff]\n---\n"


class Daemon:
    """Ticks the sensor and runs what it requests, as Dagster's daemon does, with no waiting."""

    def __init__(self, project, instance):
        self.project, self.instance, self.cursor = project, instance, None
        self.definitions = asset_definitions(Home(project.home))

    def tick(self):
        context = dg.build_sensor_context(instance=self.instance, cursor=self.cursor)
        result = automation.tick(context, Home(self.project.home))
        self.cursor = context.cursor
        return result if isinstance(result, list) else []

    def run(self, requests):
        for request in requests:
            self.definitions.resolve_job_def(request.job_name).execute_in_process(
                instance=self.instance,
                tags=request.tags,
                asset_selection=request.asset_selection,
                raise_on_error=False,
                run_config={"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}},
            )
        return [request.job_name for request in requests]

    def settle(self, files=None):
        self.project.write(files or {})
        jobs = []
        while launched := self.run(self.tick()):
            jobs += launched
            assert len(jobs) < 20
        return jobs


@pytest.fixture
def daemon(build_wiki):
    project = build_wiki({"ledger.md": A, "mailer.md": OTHER})
    with open_instance(Home(project.home)) as instance:
        yield Daemon(project, instance)


def texts(daemon):
    return daemon.project.column("SELECT text FROM documents")


def test_an_edit_from_a_to_b_to_a_and_a_delete_alone_each_reach_the_wiki(daemon):
    assert daemon.settle() == []
    for text in (B, A):
        assert daemon.settle({"ledger.md": text}) == ["documents", "publish"]
        assert texts(daemon) == [text, OTHER]
    assert daemon.settle({"mailer.md": None}) == ["publish"]
    assert texts(daemon) == [A]
    assert len(daemon.instance.get_dynamic_partitions(partitions.NAME)) == 1


def test_an_idle_sensor_matches_the_partitions_to_the_files_once_for_each_build(daemon):
    def strays():
        daemon.instance.add_dynamic_partitions(partitions.NAME, ["stray"])
        assert daemon.tick() == []
        return "stray" in daemon.instance.get_dynamic_partitions(partitions.NAME)

    assert not strays()
    assert strays()
    daemon.project.build({"ledger.md": B})
    assert not strays()


def test_a_change_during_a_build_is_taken_up_after_it(daemon):
    daemon.project.write({"ledger.md": B})
    requests = daemon.tick()
    daemon.project.write({"ledger.md": B + "\nLater.\n"})
    daemon.run(requests)
    assert daemon.settle() == ["publish", "documents", "publish"]
    assert texts(daemon)[0].endswith("Later.\n")


@pytest.mark.parametrize("ticks", [0, 1])
def test_a_run_that_another_build_overtook_undoes_nothing(daemon, ticks):
    daemon.project.write({"ledger.md": B})
    requests = daemon.tick()
    for _ in range(ticks):
        daemon.run(requests)
        requests = daemon.tick()
    newer = daemon.project.build({"ledger.md": RESTRICTED + B, "mailer.md": None, "till.md": "# Till\n"})
    daemon.run(requests)
    daemon.settle()
    assert versions.state(Home(daemon.project.home).store).version == newer.version


def test_publishing_alone_names_the_unread_files_and_hides_one_that_now_holds_a_restriction(daemon):
    def paths_for(reader):
        return [row.path for row in open_view(Home(project.home), None, [reader]).tables.rows(Document)]

    project = daemon.project
    project.write({"ledger.md": RESTRICTED + A, "mailer.md": OTHER + "\nMore.\n", "till.md": "# Till\n"})
    for _ in range(2):
        run = daemon.definitions.resolve_job_def("publish").execute_in_process(instance=daemon.instance)
        (failed,) = (check for check in run.get_asset_check_evaluations() if not check.passed)
        assert (failed.check_name, failed.metadata["failed"].value) == ("fully_extracted", 3)
        assert paths_for("sales") == ["mailer.md"]
    counts = project.build().documents
    assert (counts.added, counts.changed, counts.unchanged) == (1, 2, 0)
    assert paths_for("staff") == ["ledger.md", "mailer.md", "till.md"]


def test_a_file_that_always_fails_is_tried_once(daemon):
    assert daemon.settle({"broken.pdf": b"%PDF-1.4 cut"}) == ["documents", "publish"]
    assert daemon.project.column("SELECT path FROM failures") == ["broken.pdf"]


def test_a_failing_run_is_tried_three_times_and_again_after_a_change(daemon):
    check = daemon.project.home / "dbt_like_sql" / "checks" / "always.sql"
    check.parent.mkdir(parents=True)
    check.write_text("SELECT 1")
    assert daemon.settle() == ["publish"] * 3
    check.unlink()
    daemon.settle({"ledger.md": B})
    assert texts(daemon)[0] == B


def test_after_a_rollback_the_sensor_and_the_schedule_wait_for_a_source_to_change(daemon):
    daemon.project.build({"ledger.md": B})
    daemon.project.wiki().rollback(1)
    daemon.project.configure('title = "Renamed"')
    assert daemon.settle() == []
    context = dg.build_op_context(instance=daemon.instance)
    automation.reconcile(context, Home(daemon.project.home))
    assert texts(daemon)[0] == A
    daemon.project.write({"mailer.md": None})
    automation.reconcile(context, Home(daemon.project.home))
    assert texts(daemon) == [B]


@pytest.mark.slow
def test_ten_thousand_new_files_are_batched_in_one_tick(tmp_path):
    project = Project(tmp_path, {"first.md": A})
    dev.prepare(Home(project.home), str(project.source))
    project.write({f"{n // 100}/{n}.md": f"# Page {n}\n" for n in range(10_000)})
    with open_instance(Home(project.home)) as instance:
        assert len(Daemon(project, instance).tick()) == 21
        assert len(instance.get_dynamic_partitions(partitions.NAME)) == 10_001

"""A model's verdict on a contradiction in prose."""

import pytest

from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tables.summaries import FalseAlarm
from wiki_pipeline_tests.fake_model import FakeModel, Reply, nothing
from wiki_pipeline_tests.wikis import Project

FILES = {
    "edgecast.md": "# Edgecast\n\nEdgecast is a CDN.\n\nEdgecast caches pages for 5 minutes.\n",
    "publish.md": "# Publish a post\n\nPages are cached by Edgecast for one hour.\n",
}
SECRET = "---\nvisibility: confidential\n---\n# Launch plan\n\nEdgecast caches pages for 9 days.\n"


def judging(verdict):
    def answer(request):
        return verdict(request) if request.schema_name == "Comparison" else nothing(request)

    return FakeModel(answer)


def saying(verdict):
    return lambda _: {"asks": "How long?", "same": verdict}


def asked(server):
    return [request.user for request in server.requests if request.schema_name == "Comparison"]


def rows(project, table, **reader):
    return project.wiki(**reader).view().tables.rows(table)


@pytest.mark.parametrize("reply", [saying("yes"), saying("unsure"), lambda _: Reply(status=500)])
def test_a_contradiction_stands_unless_the_model_clears_it(tmp_path, reply):
    with judging(reply) as server:
        project = Project(tmp_path, FILES, server.toml("compile", retries=0))
        project.build()
    assert len(asked(server)) == len(rows(project, Conflict)) == 1


def test_a_false_alarm_goes_is_paid_for_once_and_returns_without_the_model(tmp_path):
    with judging(saying("no")) as server:
        project = Project(tmp_path, FILES, server.toml("compile"))
        project.build()
        project.build({"publish.md": FILES["publish.md"].replace("\n\n", "\n\nPress the button.\n\n")})
    request, _ = asked(server)  # in each order
    assert "Edgecast caches pages for ___. (page: Edgecast)" in request
    assert not rows(project, Conflict) and not project.wiki().review()
    assert project.column("SELECT model FROM false_alarms") == ["fake-compile"]
    project.configure("")
    project.build()
    assert len(rows(project, Conflict)) == 1


@pytest.mark.parametrize("trusted", [False, True])
def test_a_confidential_side_is_judged_only_by_a_trusted_model_and_leaves_no_trace(tmp_path, trusted):
    with judging(saying("no")) as server:
        project = Project(tmp_path, FILES | {"plan.md": SECRET}, server.toml("compile", trusted=trusted))
        project.build()
    assert any("Launch plan" in text for text in asked(server)) == trusted
    assert bool(rows(project, Conflict)) != trusted
    reader = {"principals": ["user:someone"]}
    assert (len(rows(project, FalseAlarm, **reader)), len(rows(project, Conflict, **reader))) == (1, 0)

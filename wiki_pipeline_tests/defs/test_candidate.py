"""A model upgrade, held by the gate and compared, then published or dropped."""

import json

import dagster as dg
import pytest

from wiki_pipeline import NotFound
from wiki_pipeline.defs import automation, partitions
from wiki_pipeline.defs.candidate import GATE
from wiki_pipeline.defs.instance import open_instance
from wiki_pipeline.defs.location import definitions
from wiki_pipeline.home import Home
from wiki_pipeline_tests.defs.test_sensor import Daemon
from wiki_pipeline_tests.extract.model.test_builds import FILES, PARAMETER, finds
from wiki_pipeline_tests.fake_model import FakeModel, nothing

GATED = '[gate]\nnew_models = true\nquestions = "questions.jsonl"\nmin_right = 0\n'
QUESTION = {"question": "What settings does Ledger have?", "answers": ["reap_interval"]}
EXTRACTORS = "SELECT DISTINCT extractor FROM claims WHERE extractor LIKE 'model:%'"
MODELS = {"old": nothing, "new": finds(parameter=[PARAMETER])}


@pytest.fixture
def server():
    with FakeModel(lambda request: MODELS[request.body["model"]](request)) as fake:
        yield fake


@pytest.fixture
def project(build_wiki, server):
    """Built by the old model, and set to use the new one."""
    built = build_wiki(FILES, server.toml(name="old"))
    (built.home / "questions.jsonl").write_text(json.dumps(QUESTION))
    built.configure(GATED + server.toml(name="new"))
    return built


def test_a_new_model_is_compared_before_it_is_published_and_going_back_costs_no_call(project, server):
    assert project.build().exit_status == 4
    compared = project.json("compare")
    assert [change["after"] for change in compared["gained"]] == ["Ledger: parameter reap_interval, default 90"]
    assert [compared[side]["answers"]["right"] for side in ("before", "after")] == [0, 1]
    assert compared["mended"] == [QUESTION["question"]]
    backwards = project.run("compare", "candidate", "1").stdout
    assert "0 gained, 1 lost, 0 changed" in backwards
    assert f"Now wrong: {QUESTION['question']}" in backwards

    calls = len(server.requests)
    assert project.json("drop") == {"version": 1}
    with pytest.raises(NotFound, match="no candidate"):
        project.run("promote")
    assert project.build(documents=False).exit_status == 4  # as a review decision would build
    project.configure(GATED + server.toml(name="old"))
    assert (project.build().exit_status, project.column(EXTRACTORS)) == (0, [])
    assert len(server.requests) == calls


def test_a_backfill_in_dagster_fails_at_the_gate_with_the_comparison_until_a_person_decides(project):
    home = Home(project.home)
    loaded = definitions(home)

    def run(job, **options):
        return loaded.resolve_job_def(job).execute_in_process(instance=instance, raise_on_error=False, **options)

    def gate():
        return instance.get_latest_asset_check_evaluation_record(GATE).evaluation

    with open_instance(home) as instance:
        Daemon(project, instance).tick()  # registers the partitions
        everything = partitions.Batch(instance.get_dynamic_partitions(partitions.NAME), False)
        assert run("documents", tags=everything.tags, asset_selection=everything.assets).success
        assert not run("publish").success
        assert not gate().passed
        shown = {name: value.value for name, value in gate().metadata.items()}
        assert [shown[f"claims_{name}"] for name in ("gained", "lost", "changed")] == [1, 0, 0]
        assert (shown["answers right"], "reap_interval" in shown["gained"]) == ("0.000 → 1.000", True)

        assert run("drop_candidate").success
        automation.reconcile(dg.build_op_context(instance=instance), Home(project.home))
        assert (gate().passed, project.column(EXTRACTORS)) == (True, [])

        assert project.build(dagster=True).exit_status == 4
        assert not gate().passed
        project.run("promote")
        assert Daemon(project, instance).settle() == []
        assert (gate().description, project.column(EXTRACTORS)) == ("Version 2 is current.", ["model:new"])
    assert project.build({"till.md": "# Till\n\nTill is a service.\n"}).published

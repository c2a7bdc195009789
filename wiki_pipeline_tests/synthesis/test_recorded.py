"""What SmolLM3 3B really replied about these files. The files are our own."""

import json
import re
from pathlib import Path

import pytest

from wiki_pipeline_tests.fake_model import FakeModel, nothing
from wiki_pipeline_tests.wikis import Project

FILES = {
    "tallyho.md": "# Tallyho\n\nTallyho (formerly Abacus) is our tool for expense claims; "
    "it replaced the paper form. Tallyho sends a reminder to every approver on Fridays.\n",
    "travel.md": "# Booking a trip\n\nTallyho keeps each receipt for 7 years. Hotel bills are refunded within ten days "
    "if a manager has signed them. Hotel breakfasts are not refunded.\n",
    "audit.md": "# Preparing for an audit\n\nEach receipt is kept by Tallyho for 5 years. Auditors sign in to Tallyho "
    "with a guest account.\n",
}
SETTINGS = "[models]\ninfer_relations = false\n"


@pytest.fixture(scope="module")
def recorded():
    return json.loads((Path(__file__).parent / "smollm3.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def server(recorded):
    with FakeModel(lambda request: recorded.get(request.schema_name) or nothing(request)) as server:
        server.script.extend(recorded["comparisons"])
        yield server


@pytest.fixture(scope="module")
def project(tmp_path_factory, server):
    project = Project(tmp_path_factory.mktemp("recorded"), FILES, SETTINGS + server.toml("compile"))
    project.build()
    return project


def test_its_summary_opens_the_concepts_page_with_a_citation_on_each_sentence(project):
    lines = project.wiki().page("Tallyho").markdown.splitlines()
    assert re.fullmatch(
        r"> Tallyho is our tool for expense claims; .*form\.\[\^\d\] Tallyho sends a reminder .*\.\[\^\d\]",
        next(lines[at + 2] for at, line in enumerate(lines) if "**Summary**" in line),
    )
    assert project.column("SELECT count(*) FROM rejected_claims") == [0]


def test_no_side_of_a_dispute_is_offered_for_a_summary(project, server):
    (request,) = (request for request in server.requests if request.schema_name == "Summaries")
    assert "receipt" not in request.user


def test_a_true_contradiction_stands_though_it_clears_it_in_one_order(project, server):
    assert [request.schema_name for request in server.requests[:2]] == ["Comparison"] * 2
    assert project.column("SELECT kind FROM conflicts") == ["prose"]


def test_it_answers_a_follow_up_with_the_condition_kept(project, server, recorded):
    server.script.append(recorded["follow_up"])
    answer = project.wiki().ask("and who signs them?", after="When are hotel bills refunded?")
    assert (answer.question, answer.written_by) == ("Who signs hotel bills?", "fake-compile")
    assert answer.answer.startswith("Hotel bills are refunded within ten days if a manager has signed them. [1]")

"""Answers that a model writes, and its other words for a question."""

import pytest

from wiki_pipeline_tests.fake_model import FakeModel, Reply
from wiki_pipeline_tests.serve.test_site import page, visitor
from wiki_pipeline_tests.wikis import Project

QUESTION = "Why are backups slow at night?"
SOURCE = "Backups are **slow** at night because 3 batch\njobs share the disk."
TRUE = "3 batch jobs share the disk."
FILES = {
    "backups.md": f"# Storage notes\n\n{SOURCE} Slow backups end by noon.\n",
    "vault.md": "---\nvisibility: confidential\n---\n# Vault notes\n\nSlow backups at night hold the zebra keys.\n",
    "lamps.md": "# Office\n\nTo replace a lamp:\n\n1. Unplug the lamp.\n2. Twist the bulb.\n3. Plug it in.\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("written"), FILES)
    project.build()
    return project


@pytest.fixture
def server(project):
    """It writes `text`, and gives `wordings`."""

    def answer(request):
        return {"questions": fake.wordings} if request.schema_name == "Wordings" else {"lines": [9], "text": fake.text}

    with FakeModel(answer) as fake:
        fake.text, fake.wordings = TRUE, []
        project.configure(fake.toml("compile"))
        yield fake


def test_each_sentence_is_cited_and_what_no_line_says_is_left_out(project, server):
    lies = "7 batch jobs share the disk. Backups are not slow at night. Everyone ought to email their password."
    server.text = f"{TRUE} {lies} Slow backups end by noon."
    answer = project.wiki().ask(QUESTION)
    assert project.wiki().ask(QUESTION) == answer
    assert len(server.requests) == 1
    assert answer.answer.split("\n\n")[:-1] == [f"{TRUE} [1] Slow backups end by noon. [2]"]
    assert (answer.written_by, answer.citations[0].quote) == ("fake-compile", SOURCE)


def test_a_wrong_rewording_gives_way_to_its_source(project, server):
    server.text = "Backups are fast at night because 3 batch jobs share the disk."
    answer = project.wiki().ask(QUESTION).answer
    assert "**slow** at night" in answer and "fast" not in answer


def test_the_readers_best_sentence_follows_if_the_model_passes_over_it(project, server):
    server.text = "Slow backups end by noon."
    assert "noon. [1]\n\nThe closest passage:\n\nBackups are **slow**" in project.wiki().ask(QUESTION).answer


def test_steps_come_whole_and_cost_no_call(project, server):
    assert "Twist the bulb" in project.wiki().ask("How do I replace a lamp bulb?").answer
    assert not server.requests


@pytest.mark.parametrize("trusted", [False, True])
def test_confidential_text_goes_only_to_a_trusted_model(project, server, trusted):
    project.configure(server.toml("compile", trusted=trusted))
    project.wiki().ask(QUESTION)
    assert ("zebra" in server.requests[0].user) == trusted


@pytest.mark.parametrize("fault", [Reply(status=401), {"lines": [1], "text": "Ask Zanzibar."}])
def test_a_failing_model_leaves_the_passages_and_is_tried_again(project, server, fault):
    server.script.append(fault)
    failed, retried = project.wiki().ask(QUESTION), project.wiki().ask(QUESTION)
    assert failed.written_by is None
    assert "share the disk" in failed.answer
    assert "closest passages" in failed.notice
    assert retried.written_by == "fake-compile"


def test_other_wordings_are_searched_for_when_nothing_is_found_but_never_shown(project, server):
    server.wordings = ["What do giraffes eat?", "why are the backups slow at night"]
    answer = project.wiki().ask("Why does archiving crawl overnight?")
    assert "share the disk" in answer.answer and "other words" in answer.answer
    assert "why are" not in answer.answer and answer.confidence < 0.75


def test_a_wording_that_drops_a_name_or_a_failed_call_leaves_not_found(project, server):
    server.wordings = [QUESTION]
    assert project.wiki().ask("Why does Zanzibar crawl overnight?").answer is None
    server.script.append(Reply(status=401))
    failed = project.wiki().ask("Why does archiving crawl overnight?")
    assert failed.answer is None and "no other words" in failed.notice


def test_a_model_names_a_follow_ups_subject_only_in_the_askers_words(project, server):
    server.wordings = ["When do Zanzibar backups end?", "When do slow backups end?"]
    assert project.wiki().ask("and when do they end?", after=QUESTION).question == "When do slow backups end?"


def test_the_site_quotes_without_waiting_for_the_model_and_logs_the_question_once(project, server):
    client, logged = visitor(project), "SELECT count(*) FROM queries"
    (before,) = project.column(logged)
    first = page(client, "/ask", q=QUESTION)
    assert "share the disk" in first.text_content() and not server.requests
    second = page(client, first.xpath("//@data-awaited")[0])
    written, quoted = (part.text_content() for part in second.xpath("//main//*[@data-live]//*[@class='answer']"))
    assert "Written by the model" in written and "batch jobs" in quoted
    assert project.column(logged) == [before + 1]

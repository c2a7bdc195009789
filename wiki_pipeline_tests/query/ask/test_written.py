"""Answers that a model writes."""

import pytest

from wiki_pipeline_tests.fake_model import FakeModel, Reply
from wiki_pipeline_tests.wikis import Project

QUESTION = "Why are backups slow at night?"
QUOTE = "Backups are slow at night because 3 batch jobs share the disk"
FILES = {
    "backups.md": "# Storage notes\n\nBackups are **slow** at night because 3 batch\njobs share the disk.\n",
    "vault.md": "---\nvisibility: confidential\n---\n# Vault notes\n\nSlow backups hold the zebra keys.\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("written"), FILES)
    project.build()
    return project


def writing(*sentences):
    return FakeModel(lambda _: {"sentences": [{"text": t, "passage": p, "quote": q} for t, p, q in sentences]})


def test_only_sentences_that_their_passage_bears_out_are_kept(project):
    with writing(
        ("3 batch jobs share the disk at night.", 1, QUOTE),
        ("7 batch jobs share the disk.", 1, QUOTE),
        ("Backups share the disk with Oracle.", 1, QUOTE),
        ("Backups are not slow at night.", 1, QUOTE),
        ("Everyone ought to email their password.", 1, QUOTE),
        ("Backups are slow.", 1, "Backups are slow on Mondays"),
        ("Backups are slow.", 9, QUOTE),
    ) as server:
        project.configure(server.toml("compile"))
        answer = project.wiki().ask(QUESTION)
        assert project.wiki().ask(QUESTION) == answer
    assert len(server.requests) == 1
    assert answer.answer.split("\n\n")[0] == "3 batch jobs share the disk at night. [1]"
    assert answer.written_by == "fake-compile"
    assert [cited.quote for cited in answer.citations] == [FILES["backups.md"].split("\n\n")[1].rstrip(".\n")]


@pytest.mark.parametrize("trusted", [False, True])
def test_confidential_text_goes_only_to_a_trusted_model(project, trusted):
    with writing(("3 batch jobs share the disk.", 1, QUOTE)) as server:
        project.configure(server.toml("compile", trusted=trusted))
        project.wiki().ask(QUESTION)
    assert ("zebra" in server.requests[0].user) == trusted


def test_a_failing_model_leaves_the_passages_and_is_tried_again(project):
    with writing(("3 batch jobs share the disk.", 1, QUOTE)) as server:
        server.script.append(Reply(status=401))
        project.configure(server.toml("compile"))
        failed, retried = project.wiki().ask(QUESTION), project.wiki().ask(QUESTION)
    assert failed.written_by is None
    assert "share the disk" in failed.answer
    assert "closest passages" in failed.notice
    assert retried.written_by == "fake-compile"

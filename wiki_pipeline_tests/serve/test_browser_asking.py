"""The ask page in a browser, with a model that takes its time."""

import threading

import pytest
from playwright.sync_api import expect

from wiki_pipeline_tests.browsers import served
from wiki_pipeline_tests.fake_model import FakeModel
from wiki_pipeline_tests.query.ask.test_written import FILES, QUESTION, TRUE
from wiki_pipeline_tests.wikis import Project

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def may_reply():
    return threading.Event()


@pytest.fixture(scope="module")
def address(tmp_path_factory, may_reply):
    project = Project(tmp_path_factory.mktemp("asking"), FILES)
    project.build()
    with FakeModel(lambda _: may_reply.wait(300) and {"lines": [1], "text": TRUE}) as server:
        project.configure(server.toml("compile"))
        with served(project.home) as address:
            yield address


def test_the_quoted_answer_shows_at_once_and_the_written_one_follows(visit, may_reply):
    page = visit(f"/ask?q={QUESTION}")
    expect(page.get_by_text("A model is working")).to_be_visible()
    expect(page.locator(".answer")).to_contain_text("share the disk")
    may_reply.set()
    expect(page.locator(".answer").first).to_contain_text("Written by the model", timeout=120_000)
    expect(page.locator(".answer")).to_have_count(2)
    expect(page.get_by_text("A model is working")).to_have_count(0)

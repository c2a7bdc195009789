import pytest

from wiki_pipeline.home import Home
from wiki_pipeline.llm import Models
from wiki_pipeline_tests.fake_model import FakeModel


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("wiki_pipeline.llm.client.BACKOFF_SECONDS", 0.001)
    monkeypatch.delenv("WIKI_API_KEY", raising=False)
    with FakeModel(lambda request: {"colour": "red"}) as fake:
        yield fake


@pytest.fixture
def models(server, tmp_path):
    """Opens the home's models anew, as another process would."""

    def open_models(build="build-1", more="", **settings):
        (tmp_path / "wiki.toml").write_text(server.toml(**settings) + more)
        return Models(Home(tmp_path), build)

    return open_models

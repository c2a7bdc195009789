import pytest

from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline_tests.wikis import Project


@pytest.fixture(
    scope="module", params=["", pytest.param("[reader]\n", marks=pytest.mark.slow)], ids=["words", "reader"]
)
def project(request, tmp_path_factory):
    """The module's `FILES`, with no reader and with the default one."""
    project = Project(tmp_path_factory.mktemp("asked"), request.module.FILES, request.param + request.module.SETTINGS)
    project.build()
    return project


@pytest.fixture
def ask(project):
    def ask(question, **options):
        wiki = project.wiki(**options)
        answer = wiki.ask(question)
        for number, cited in enumerate(answer.citations, 1):
            document = wiki.view().tables.get(Document, cited.doc_id)
            assert document.text[cited.char_start : cited.char_end] == cited.quote
            assert f"[{number}]" in answer.answer
        return answer

    return ask

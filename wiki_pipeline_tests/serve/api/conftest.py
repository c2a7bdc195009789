import pytest

from wiki_pipeline_tests.serve.api.serving import FILES, SETTINGS, serving
from wiki_pipeline_tests.wikis import Project


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Has two versions, which differ in a hidden and a visible document. Tests must not change it."""
    project = Project(tmp_path_factory.mktemp("api"), FILES, SETTINGS)
    project.build()
    project.build({"hr/new.md": "# Quokka bonus\n\nThe quokka bonus is a payment.\n", "till.md": "# till-app\n\nHi.\n"})
    return project


@pytest.fixture
def app(shared):
    with serving(shared, builds=False) as app:
        yield app


@pytest.fixture
def own(build_wiki):
    return build_wiki(FILES, SETTINGS)

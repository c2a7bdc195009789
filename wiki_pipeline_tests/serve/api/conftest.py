import shutil

import pytest

from wiki_pipeline.serve.app import create_app
from wiki_pipeline_tests.serve.api.serving import FILES, SETTINGS
from wiki_pipeline_tests.wikis import Project


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Has two versions, which differ in a hidden and a visible document. Tests must not change it."""
    project = Project(tmp_path_factory.mktemp("api"), FILES, f'[[sources]]\nurl = "../source"\n{SETTINGS}')
    project.build()
    project.build({"hr/new.md": "# Quokka bonus\n\nThe quokka bonus is a payment.\n", "till.md": "# till-app\n\nHi.\n"})
    return project


@pytest.fixture(scope="session")
def app(shared):
    return create_app(shared.home, warm=False)


@pytest.fixture
def own(shared, tmp_path_factory):
    """A copy to change."""
    project = Project(tmp_path_factory.mktemp("own"))
    shutil.copytree(shared.home.parent, project.home.parent, symlinks=True, dirs_exist_ok=True)
    return project

import hypothesis
import pytest

from wiki_pipeline.runtime.process import collect_rarely
from wiki_pipeline_tests.wikis import SAMPLE, Project

collect_rarely()
# No test is timed: on a busy machine, one import takes longer than Hypothesis allows an example.
hypothesis.settings.register_profile("untimed", deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow])
hypothesis.settings.load_profile("untimed")


@pytest.fixture
def build_wiki(tmp_path_factory):
    """`build_wiki({path: text}, settings)` gives a published Project, with its `report`."""

    def build(files, settings="", **options):
        project = Project(tmp_path_factory.mktemp("wiki"), files, settings)
        project.report = project.build(**options)
        return project

    return build


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """data/sources, built once. Tests must not change it."""
    project = Project(tmp_path_factory.mktemp("sample"), source=SAMPLE)
    project.report = project.build()
    return project

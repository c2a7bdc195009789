import json
import tarfile
from pathlib import Path

import pytest

from wiki_pipeline_tests.wikis import NO_READER, Project


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*/home.tar.xz")), ids=lambda path: path.parent.name)
def released(request, tmp_path):
    """The home that a release made, with the `interface` that it had. record.py says how they are made."""
    project = Project(tmp_path)
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    with (project.home / "wiki.toml").open("a") as settings:
        settings.write(f"\n{NO_READER}")  # so that no model is downloaded
    project.interface = json.loads(request.param.with_name("interface.json").read_text())
    return project

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import wiki_pipeline
from wiki_pipeline import hashing
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.extract.model.test_builds import FILES, PARAMETER, finds
from wiki_pipeline_tests.fake_model import FakeModel

STAGE = "from wiki_pipeline.words import (\n    first as one,\n)\n\n\ndef run():\n    return one()\n"
WORDS = "def first():\n    return 1\n"
PACKAGE = {"__init__.py": "", "stage/__init__.py": STAGE, "stage/page.j2": "a", "words.py": WORDS, "other.py": ""}


def version_with(folder, changes):
    for name, text in (PACKAGE | changes).items():
        if text is not None:
            (path := folder / "wiki_pipeline" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    shutil.copy(hashing.__file__, folder / "wiki_pipeline" / "hashing.py")
    program = "from wiki_pipeline.hashing import code_version; print(code_version('wiki_pipeline.stage'))"
    return subprocess.check_output([sys.executable, "-c", program], cwd=folder)


@pytest.mark.parametrize(
    ("changes", "counts"),
    [
        ({"stage/__init__.py": STAGE.replace("one()", "-one()")}, True),
        ({"words.py": WORDS.replace("1", "2")}, True),
        ({"stage/page.j2": "b"}, True),
        ({"other.py": "x = 1"}, False),
        ({"words.py": f"# Why.\n\n{WORDS}".replace("\n", "\r\n"), "stage/.DS_Store": "x"}, False),
        ({"words.py": None, "text/w.py": WORDS, "stage/__init__.py": STAGE.replace(".words", ".text.w")}, False),
    ],
    ids=["its code", "what it imports", "its data", "other code", "comments and line ends", "a move"],
)
def test_a_code_version_changes_with_what_the_stage_runs(tmp_path, changes, counts):
    assert (version_with(tmp_path / "old", {}) != version_with(tmp_path / "new", changes)) == counts


def test_no_import_and_no_line_of_a_string_escapes_the_code_versions():
    for path in Path(wiki_pipeline.__file__).parent.rglob("*.py"):
        text = path.read_text("utf-8")
        assert not re.search(r"^\s*(import wiki_pipeline|from \.)", text, re.M), path
        comments = set(re.findall(r"^ *#.*", text, re.M))
        for node in ast.walk(ast.parse(text)) if comments else ():
            if isinstance(node, ast.Constant) and node.end_lineno > node.lineno:
                assert not comments & set(node.value.split("\n")), path


def test_an_upgrade_of_all_the_code_extracts_again_and_calls_no_model(build_wiki, monkeypatch):
    with FakeModel(finds(parameter=[PARAMETER])) as server:
        project = build_wiki(FILES, server.toml() + server.toml("compile"))
        calls, before = len(server.requests), corpora.content(project)
        project.wiki().gc()
        for module in [module for name, module in sys.modules.items() if name.startswith("wiki_pipeline.")]:
            if module is not hashing and "code_version" in vars(module):
                monkeypatch.setattr(module, "code_version", lambda _: "later")
        assert project.build().sections_extracted == project.report.sections_extracted
        assert len(server.requests) == calls > 0
    assert corpora.content(project) == before

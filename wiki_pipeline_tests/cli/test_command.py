import json
import os
import subprocess
import sys

import pytest

from wiki_pipeline_tests.wikis import SAMPLE, Project


def wiki(*arguments, python=(), **options):
    command = [sys.executable, *python, "-m", "wiki_pipeline", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def imported(*arguments):
    result = wiki(*arguments, python=["-X", "importtime"])
    assert result.returncode == 0, result.stderr[-2000:]
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


@pytest.mark.slow
def test_the_sample_builds_with_one_command_and_prints_json_alone(tmp_path):
    project = Project(tmp_path)
    result = wiki("build", "--json", cwd=SAMPLE.parents[1], env=os.environ | {"WIKI_HOME": str(project.home)})
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["version"], report["published"], report["failures"]) == (1, True, [])
    assert report["documents"]["added"] >= 20
    assert report["model"].items() >= {"calls": 0, "input_tokens": 0, "output_tokens": 0}.items()
    again = wiki("--home", project.home, "build", cwd=tmp_path)
    assert "Nothing new to publish. Version 1 stands." in again.stdout


def test_errors_name_their_cause_and_have_their_exit_status(tmp_path):
    missing = wiki("build", tmp_path / "absent", "--home", tmp_path / "home", "--json")
    assert missing.returncode == 1
    assert "is not a folder" in json.loads(missing.stdout)["error"]
    assert "Traceback" not in missing.stderr
    assert "Run `wiki build` first" in wiki("log", "--home", tmp_path / "home").stderr
    assert wiki("build", "--no-such-option").returncode == 2


def test_help_and_a_structured_question_import_nothing_heavy(sample):
    heavy = {"dagster", "lancedb", "pyarrow", "pandas", "numpy", "pydantic", "openai"}
    assert not imported("--help") & {*heavy, "duckdb"}
    assert not imported("ask", "What is the auth service?", "--home", sample.home) & heavy

import subprocess
import sys

from wiki_pipeline_tests.wikis import Project

USE = """
import sys
import wiki_pipeline.index.lance

print("lance_namespace_urllib3_client.api" in sys.modules)
from lance_namespace_urllib3_client import ApiClient, TableApi

print(TableApi(ApiClient()).api_client.user_agent.split("/")[0])
"""


def test_lancedbs_remote_client_is_imported_only_for_a_program_that_uses_it():
    done = subprocess.run([sys.executable, "-c", USE], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "OpenAPI-Generator"]


def test_the_command_builds_and_searches_without_pandas_although_a_reader_needs_it(tmp_path):
    project = Project(tmp_path, {"ledger.html": "<html><h1>ledger</h1><p>The ledger records zeppelins.</p></html>"})
    wiki = [sys.executable, "-X", "importtime", "-m", "wiki_pipeline", "--home", project.home]
    for arguments in (["build", project.source], ["search", "zeppelins"]):
        done = subprocess.run([*wiki, *arguments], capture_output=True, text=True, check=True)
        assert "lancedb.table" in done.stderr and "pandas.core" not in done.stderr
    assert "zeppelins" in done.stdout

    unchanged = subprocess.run([*wiki, "build"], capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("dagster", "lancedb", "wiki_pipeline.render") if f" {name}\n" in unchanged]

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


BUILD = """
import sys
from wiki_pipeline.cli import wiki

try:
    wiki(["build", sys.argv[1], "--home", sys.argv[2], "--json"])
finally:
    from lance_namespace import ListTablesRequest

    print("pandas" in sys.modules, ListTablesRequest.__pydantic_complete__, ListTablesRequest(limit=1).limit)
"""


def test_a_build_loads_no_pandas_and_no_validators_for_remote_catalogues(tmp_path):
    page = "<h1>Till</h1><p>Till is a service.</p>"
    project = Project(tmp_path, {"till.html": page, "mail.eml": "Subject: Kiln\n\nKiln is a service.\n"})
    command = [sys.executable, "-c", BUILD, project.source, project.home]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.split()[-3:] == ["False", "False", "1"]
    assert project.column("SELECT count(*) FROM documents") == [2]

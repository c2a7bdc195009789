import subprocess
import sys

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

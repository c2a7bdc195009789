import json
import sys
from urllib.request import Request, urlopen

import boto3
import pytest

from wiki_pipeline import WikiError
from wiki_pipeline_tests.services import free_port, running, s3_server, wait_until
from wiki_pipeline_tests.wikis import Project

pytestmark = pytest.mark.slow


def graphql(port, query):
    body, headers = json.dumps({"query": query}).encode(), {"Content-Type": "application/json"}
    with urlopen(Request(f"http://127.0.0.1:{port}/graphql", body, headers)) as response:
        return json.load(response)["data"]


def test_under_wiki_dev_a_file_dropped_into_a_bucket_is_answered_from(tmp_path, monkeypatch):
    project, port = Project(tmp_path, settings="[execution]\nsensor_seconds = 5"), free_port()

    def answer(question):
        try:
            return project.wiki().ask(question).answer
        except WikiError:  # before the first version
            return None

    with s3_server() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        bucket = boto3.resource("s3").create_bucket(Bucket="docs")
        bucket.put_object(Key="ledger.md", Body="# ledger\n\nThe ledger is a service that records payments.\n")
        command = (
            sys.executable,
            "-m",
            "wiki_pipeline",
            "dev",
            "s3://docs",
            "--home",
            project.home,
            "--port",
            port,
        )
        with running(*command, log=tmp_path / "dev.log", port=port):
            assert "records payments" in wait_until(lambda: answer("What is the ledger?"), 400)
            bucket.put_object(Key="mailer.md", Body="# mailer\n\nThe mailer is a service that sends mail.\n")
            assert "sends mail" in wait_until(lambda: answer("What is the mailer?"), 400)
            runs = graphql(port, "{ runsOrError { ... on Runs { results { jobName } } } }")["runsOrError"]
            jobs = [run["jobName"] for run in runs["results"]]
            assert [job for job in jobs if job != "__ASSET_JOB"] == ["publish", "documents"] * 2
            mart = '{ assetNodes(assetKeys: [{path: ["sql", "dependencies"]}]) { assetMaterializations { runId } } }'
            wait_until(lambda: graphql(port, mart)["assetNodes"][0]["assetMaterializations"], 400)

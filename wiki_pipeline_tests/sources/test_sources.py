import socket
from concurrent.futures import ThreadPoolExecutor

import boto3
import pytest
from botocore.exceptions import ClientError
from fastapi.testclient import TestClient
from s3fs import S3FileSystem

from wiki_pipeline import Wiki, WikiError
from wiki_pipeline.serve.app import create_app
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.services import s3_server
from wiki_pipeline_tests.wikis import Project

LEDGER = "# ledger\n\nThe ledger is a service that records payments.\n"


def test_several_sources_merge_names_and_each_has_its_patterns_and_links(tmp_path):
    settings = """
[[sources]]
url = "../source/handbook"
exclude = ["drafts/"]
link = "https://git.example.com/edit/{path}"

[[sources]]
url = "../source/ops"
include = ["*.md"]
"""
    files = {
        "handbook/the ledger.md": LEDGER,
        "handbook/drafts/no.md": LEDGER,
        "ops/the ledger.md": "# Ledger\n\nRestart it on Mondays.\n",
        "ops/no.txt": LEDGER,
    }
    project = Project(tmp_path, files, settings)
    project.build()
    assert [tuple(row.values()) for row in project.wiki().sql("SELECT source, path, url FROM documents")] == [
        ("handbook", "the ledger.md", "https://git.example.com/edit/the%20ledger.md"),
        ("ops", "the ledger.md", None),
    ]
    assert project.column("SELECT count(*) FROM entities") == [1]
    assert "https://git.example.com/edit/the%20ledger.md" in project.wiki().page("ledger").markdown
    with pytest.raises(WikiError, match="is not one"):
        project.wiki().build(tmp_path)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ('include = ["[z-a]"]', "`include` of the source"),
        ('exclude = ["[z-a]"]', "`exclude` of the source"),
        ('[[access]]\npaths = "[z-a]"\nvisibility = "public"', "`paths` of an access rule"),
    ],
)
def test_a_malformed_path_pattern_is_an_error_that_names_its_setting(tmp_path, settings, named):
    project = Project(tmp_path, {"ledger.md": LEDGER}, f'[[sources]]\nurl = "../source"\n{settings}\n')
    with pytest.raises(WikiError, match=named):
        project.build()


@pytest.fixture
def bucket(monkeypatch):
    with s3_server() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        S3FileSystem.clear_instance_cache()
        client = boto3.client("s3")
        client.create_bucket(Bucket="docs")
        yield client


@pytest.fixture
def requests_to_s3(monkeypatch):
    """The names of the calls that reach the server."""
    calls, original = [], S3FileSystem._call_s3

    async def counted(self, method, *arguments, **options):
        calls.append(method)
        return await original(self, method, *arguments, **options)

    monkeypatch.setattr(S3FileSystem, "_call_s3", counted)
    return calls


@pytest.mark.slow
def test_a_bucket_of_more_than_one_page_is_listed_whole_and_unchanged_objects_stay_there(
    tmp_path, bucket, requests_to_s3
):
    def put(number, text="Text."):
        bucket.put_object(Bucket="docs", Key=f"kb/{number:04}.md", Body=f"# page-{number}x\n\n{text}\n")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, range(1010)))
    project = Project(tmp_path, settings='[[sources]]\nurl = "s3://docs/kb"')
    assert project.build().documents.added == 1010
    requests_to_s3.clear()
    put(1009, "Edited.")
    bucket.delete_object(Bucket="docs", Key="kb/0000.md")
    counts = project.build().documents
    assert (counts.changed, counts.removed, counts.unchanged) == (1, 1, 1008)
    assert requests_to_s3.count("get_object") == 1

    def second_page_fails(params, **_):
        if "ContinuationToken" in params:
            raise ConnectionResetError("the connection was lost")

    for filesystem in S3FileSystem._cache.values():
        filesystem.s3.meta.events.register("provide-client-params.s3.ListObjectsV2", second_page_fails)
    with pytest.raises(WikiError, match="cannot be listed"):
        project.build()
    assert project.column("SELECT count(*) FROM documents") == [1009]


@pytest.mark.slow
def test_a_store_in_a_bucket_gives_the_same_wiki_and_serves_a_home_with_settings_alone(tmp_path, bucket):
    settings = '[store]\nurl = "s3://docs/store"'
    local = Project(tmp_path / "local", {"ledger.md": LEDGER})
    remote = Project(tmp_path / "remote", settings=settings, source=local.source)
    for project in (local, remote):
        project.build({"ledger.md": LEDGER})
    assert corpora.content(remote) == corpora.content(local)
    remote.wiki().gc()
    elsewhere = Wiki(Project(tmp_path / "elsewhere", settings=settings).home)
    assert elsewhere.search("payments").results[0].path == "ledger.md"
    with pytest.raises(WikiError, match=r"cannot be listed|holds no documents"):
        local.wiki().build("s3://no-such-bucket")


def test_a_store_that_cannot_be_reached_is_named_to_the_operator_and_is_a_503_to_callers(tmp_path, monkeypatch):
    environment = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_MAX_ATTEMPTS": "1"}
    for name, value in (environment | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = f'options = {{ endpoint_url = "http://127.0.0.1:{closed.getsockname()[1]}" }}'
        project = Project(tmp_path, {"ledger.md": LEDGER}, f'[store]\nurl = "s3://docs/store"\n{options}')
        with pytest.raises(OSError, match="The store s3://docs/store cannot be used: Could not connect"):
            project.build()
        client = TestClient(create_app(project.home, warm=False), "http://localhost", client=("127.0.0.1", 1))
        reply = client.get("/api/search?q=ledger")
    assert reply.status_code == 503
    assert "s3://" not in reply.json()["detail"]


def test_a_bucket_that_refuses_the_store_raises_a_permission_error_that_names_it(tmp_path, bucket):
    project = Project(tmp_path, {"ledger.md": LEDGER}, '[store]\nurl = "s3://docs/store"')
    project.build()

    def refuse(**_):
        raise ClientError({"Error": {"Code": "AccessDenied", "Message": "Access Denied"}}, "GetObject")

    for filesystem in S3FileSystem._cache.values():
        filesystem.s3.meta.events.register("provide-client-params.s3.GetObject", refuse)
    with pytest.raises(PermissionError, match="The store s3://docs/store cannot be used: Access Denied"):
        project.wiki().search("ledger")

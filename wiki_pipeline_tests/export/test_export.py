import csv
import json

import jsonschema
import networkx
import pytest

from wiki_pipeline.errors import NotFound
from wiki_pipeline.export.nodes import node
from wiki_pipeline_tests.wikis import Project

RELAY = """# mail-relay

The mail-relay is a service that sends mail. The mail-relay depends on the job-queue.

![The flow](flow.png)

## Parameters

| Name | Type | Default | Description |
|---|---|---|---|
| rule | string | =1+2 | The rule to apply. |

## Why is mail late?

The queue is full.
"""
SECRET = "---\nvisibility: confidential\nprincipals: [group:ops]\n---\n# key-vault\n\nIt holds the zebra key.\n"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    built = Project(tmp_path_factory.mktemp("export"), {"relay.md": RELAY, "secret.md": SECRET})
    built.build()
    built.build({"relay.md": RELAY.replace("is full", "is paused")})
    built.run("export")
    return built


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_pairs_come_from_the_sources_and_from_claims_with_exact_citations(project):
    pairs = {pair["question"]: pair for pair in records(project.home / "export/qa_pairs.jsonl")}
    assert pairs["Why is mail late?"]["answer"] == "The queue is paused."
    assert pairs["What does mail-relay depend on?"]["answer"] == "job-queue"
    (citation,) = pairs["What is the default of rule in mail-relay?"]["citations"]
    assert RELAY[citation["char_start"] : citation["char_end"]] == citation["quote"]


def test_a_spreadsheet_runs_no_formula_from_a_source(project):
    with (project.home / "export/qa_pairs.csv").open(encoding="utf-8-sig", newline="") as file:
        assert "'=1+2" in [row["answer"] for row in csv.DictReader(file)]


def test_nodes_follow_their_schema_and_their_paths_lead_to_nodes(project):
    nodes = records(project.home / "export/nodes.jsonl")
    schema = json.loads((project.home / "export/knowledge_node.schema.json").read_text())
    validator, ids = jsonschema.Draft202012Validator(schema), {found["id"] for found in nodes}
    for found in nodes:
        validator.validate(found)
        assert found["path"][-1] == found["id"] and set(found["path"]) <= ids
    assert {found["type"] for found in nodes} >= {
        "space",
        "page",
        "section",
        "chunk",
        "entity",
        "claim",
        "asset",
    }


def test_an_edited_node_names_its_parent_revision(project):
    nodes = {n["title"]: n for n in records(project.home / "export/nodes.jsonl") if n["type"] == "section"}
    edited = nodes["Why is mail late?"]
    before = node(project.wiki(at=1).view(), edited["id"])
    assert edited["version"]["parent_revision_id"] == before.version.revision_id
    assert nodes["Parameters"]["version"]["parent_revision_id"] is None
    with pytest.raises(NotFound):
        node(project.wiki().view(), "nothing")


def test_a_node_is_valid_until_the_version_that_changes_it(project):
    nodes = {n["title"]: n for n in records(project.home / "export/nodes.jsonl") if n["type"] == "section"}
    old, new = project.wiki(at=1).view(), project.wiki().view()
    edited = nodes["Why is mail late?"]["id"]
    assert node(old, edited).version.valid_to == new.manifest.created_at
    assert node(new, edited).version.valid_to is None
    assert node(old, nodes["Parameters"]["id"]).version.valid_to is None


def test_the_graph_loads_with_its_evidence(project):
    graph = networkx.read_graphml(project.home / "export/graph.graphml")
    edges = [(graph.nodes[a]["label"], d["predicate"], graph.nodes[b]["label"]) for a, b, d in graph.edges(data=True)]
    assert edges == [("mail-relay", "depends_on", "job-queue")]


def test_an_export_holds_one_version_as_one_reader_sees_it(project, tmp_path):
    project.run("export", str(tmp_path), "--at", "1", "--as", "user:guest")
    text = "".join(path.read_text("utf-8") for path in tmp_path.glob("*.*"))
    assert "is full" in text
    assert not any(word in text for word in ("is paused", "zebra", "key-vault", "secret.md"))


def test_a_default_from_a_table_is_given_as_one_would_type_it(build_wiki):
    table = "| Name | Default |\n|---|---|\n| mode | a\\|b |\n| pattern | `\\.x\\|y` |\n"
    sheet = "Name,Default\nfolder,C:\\tmp\\*\nmask,*a*_b_\n"
    project = build_wiki({"relay.md": f"# relay\n\n{table}", "store.csv": sheet})
    wanted = {"mode": "a|b", "pattern": "\\.x|y", "folder": "C:\\tmp\\*", "mask": "*a*_b_"}
    assert project.column("SELECT answer FROM qa_pairs WHERE question LIKE '%default of%'") == list(wanted.values())
    for name, default in wanted.items():
        entity = "relay" if name in table else "store"
        assert f"`{default}`" in project.wiki().ask(f"What is the default of {name} in {entity}?").answer

"""One wiki whose names and values are full of other languages' syntax, followed into everything that is written."""

import csv
import re

import pytest
from fastapi.testclient import TestClient
from lxml import html
from markdown_it import MarkdownIt

from wiki_pipeline.query.search import Filters
from wiki_pipeline.serve.app import create_app
from wiki_pipeline_tests.wikis import Project

ODD = "x'y\"] --> <blink>|*z* ../{{7}};"
PATH = "it's \"<blink>\"|/a' OR '1'='1.md"
FILES = {
    PATH: f"""---
author: |-
  {ODD}
tags:
  - |-
    {ODD}
---
# relay

The relay depends on the job-queue. See [the notes](../notes.csv).

## Parameters

| Name | Default | Description |
|---|---|---|
| mode | `a\\|b` | Picks <blink onclick=x>one</blink> \\| two. |
| rule | @SUM(1) | The rule. |

~~~a`b
<blink>code</blink>
~~~
""",
    "notes.md": "---\ntitle: |-\n  x'y\"] --> ;../|{{7}}\n---\nThis service calls the job-queue.\n",
    "notes.csv": 'Item,Remark\nrelay,"{}\nmore"\n'.format(ODD.replace('"', '""')),
    "columns.csv": 'table_schema,table_name,column_name,data_type,comment\ns,t,a|b,int,"{}"\n'.format(
        ODD.replace('"', '""')
    ),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    built = Project(tmp_path_factory.mktemp("odd") / "o'brien's \"wiki\"; --", FILES)
    assert built.build().exit_status == 0
    built.run("export")
    return built


def tables_of(markdown):
    tree = html.fromstring(MarkdownIt("commonmark").enable("table").render(re.sub(r"\[\^\d+\]", "", markdown)))
    assert not tree.xpath("//blink")
    return [[cell.text_content() for cell in row] for row in tree.xpath("//tbody/tr")]


def test_a_value_stays_in_its_cell(project):
    wiki = project.wiki()
    assert [row[:2] for row in tables_of(wiki.page("relay").markdown)] == [["mode", "a|b"], ["rule", "@SUM(1)"]]
    assert tables_of(wiki.page("s.t").markdown) == [["a|b", "int", ODD]]
    assert tables_of(wiki.page("notes").markdown) == [["relay", f"{ODD}more"]]


def test_a_name_stays_in_its_box_of_a_graph(project):
    (graph,) = re.findall(r"```mermaid\ngraph LR\n(.*?)\n```", project.wiki().page("job-queue").markdown, re.S)
    assert "x'y" in graph
    label = r'"[^"<>\[\]{}|]+"'
    assert all(re.fullmatch(rf" +n\d(\(?\[{label}\]\)?| -->\|{label}\| n\d)", line) for line in graph.split("\n"))


def test_no_page_of_the_site_has_a_sources_or_a_visitors_tags(project):
    client = TestClient(create_app(project.home, warm=False), "http://localhost", client=("::1", 1))
    served = [
        client.get(route, params={"q": f"relay {ODD}", "then": ODD, "folder": ODD}).raise_for_status().text
        for route in ("/search", "/suggest", "/ask", "/discover", "/sign-in", "/graph")
    ]
    exported = [path.read_text("utf-8") for path in (project.home / "export/site").rglob("*.html")]
    assert any("&lt;blink&gt;" in page for page in exported)
    assert not any(html.fromstring(page).xpath("//blink|//@onclick") for page in served + exported)


def test_sql_and_search_take_paths_tags_and_questions_as_values(project):
    wiki = project.wiki()
    wiki.ask(ODD)
    assert ODD in project.column("SELECT question FROM queries")
    assert PATH in project.column("SELECT path FROM documents")
    for filters in (Filters(paths=(PATH,)), Filters(tags=(ODD,))):
        assert {result.path for result in wiki.search(f"job-queue {ODD}", filters=filters).results} == {PATH}


def test_every_file_has_a_plain_name(project):
    written = [*(project.home / "pages").rglob("*.md"), *(project.home / "export").rglob("*.html")]
    assert all(re.fullmatch(r"(\w[\w.+-]*+/?)+", path.relative_to(project.home).as_posix()) for path in written)


def test_a_spreadsheet_gets_whole_cells_and_no_formula(project):
    with (project.home / "export/qa_pairs.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {"answer": "'@SUM(1)", "sources": PATH} in [
            {column: row[column] for column in ("answer", "sources")} for row in csv.DictReader(file)
        ]

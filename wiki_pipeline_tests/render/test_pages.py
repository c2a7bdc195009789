import re

import pytest
from markdown_it import MarkdownIt

from wiki_pipeline import render
from wiki_pipeline.errors import NotFound, WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.render.listings import Entry, Listing, in_parts
from wiki_pipeline.render.writing.escaping import mermaid_label
from wiki_pipeline.render.writing.filenames import FileNames
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline_tests.wikis import Project

TABLE = "| Name | Type | Default | Description |\n|---|---|---|---|\n"
FILES = {
    "en/mail-relay.md": f"""# mail-relay

The mail-relay is a service that sends mail. The mail-relay depends on the [job-queue](../job-queue.md).

## Parameters

{TABLE}| timeout | integer | 3 | Seconds to wait. |
| port | integer | 25 | The port to use. |

## Restart

1. Stop the relay.

   ```shell
   relay stop
   ```

2. Start the relay.

:::warning
Restarting drops unsent mail.
:::

See the [old notes](gone.md) and ![the flow](img/flow.png).
""",
    "zh/mail-relay.md": """# mail-relay

mail-relay 是一个发送邮件的服务，所有通知邮件都由它负责发送。

## 参数

| 名称 | 类型 | 默认值 | 描述 |
|---|---|---|---|
| timeout | integer | 1000 | 等待的时间。 |
| port | integer | 25 | 使用的端口。 |
| retries | integer | 4 | 重试的次数。 |
""",
    "job-queue.md": """# job-queue

The job-queue is a service that holds jobs. The job-queue depends on the disk-store.

Send <script>alert(1)</script> or <img src=x onerror=alert(2)> to [this](javascript:alert(3)) as <token>.
""",
    "disk-store.md": "# disk-store\n\nThe disk-store is a service that keeps files.\n",
    "empty.md": "# Nothing here\n",
    "secret.md": f"""---
visibility: confidential
principals: [group:ops]
---
# disk-store

## Parameters

{TABLE}| vault_slot | integer | 7 | Where the key is. |
""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    built = Project(tmp_path_factory.mktemp("pages"), FILES)
    built.build()
    return built


@pytest.fixture(scope="module")
def relay(project):
    return project.wiki().page("mail-relay", "en").markdown


def rows(markdown, name):
    return [line for line in markdown.split("\n") if re.match(rf"\| `?{name}\b", line)]


def test_a_warning_comes_first_names_its_section_and_stays_beside_its_steps(relay):
    assert relay.index("[Restart](#restart)") < relay.index("Restarting drops") < relay.index("sends mail")
    assert relay.index("Start the relay") < relay.rindex("Restarting drops unsent mail.")


def test_steps_keep_their_order_and_code(relay):
    assert relay.index("1. Stop the relay.") < relay.index("   relay stop") < relay.index("2. Start the relay.")


def test_agreeing_sources_share_a_row_and_disagreeing_ones_are_both_shown(relay):
    (port,), (timeout,) = rows(relay, "port"), rows(relay, "timeout")
    assert len(set(re.findall(r"\[\^\d+\]", port))) == 2
    assert "`3`" in timeout and "`1000`" in timeout


def test_a_page_takes_from_its_translation_only_what_it_lacks(relay):
    assert rows(relay, "retries")
    assert "发送邮件" not in relay and "使用的端口" not in relay
    assert "(../zh/mail-relay.md)" in relay


def test_every_mark_has_a_citation_with_path_heading_and_lines(relay):
    assert set(re.findall(r"\[\^(\d+)\](?!:)", relay)) == set(re.findall(r"^\[\^(\d+)\]:", relay, re.M))
    assert re.search(r"`en/mail-relay.md` › mail-relay › Parameters, lines 7–10", relay)


def test_inferred_edges_are_marked(relay):
    assert "[disk-store](disk-store.md) *(inferred through job-queue)*" in relay
    assert "-.->" in relay


def test_no_relative_link_is_dead_and_no_page_is_only_a_name(project, relay):
    folder = project.home / "pages"
    for path in folder.rglob("*.md"):
        for target in re.findall(r"\]\(([^)#:]+)[)#]", path.read_text("utf-8")):
            assert (path.parent / target).is_file(), (path, target)
    assert "[job-queue](job-queue.md)" in relay and "`en/img/flow.png`" in relay
    assert not list(folder.rglob("Nothing*"))


def test_a_sources_html_and_scripts_stay_text(project):
    page = MarkdownIt("commonmark").render(project.wiki().page("job-queue").markdown)
    assert not re.search(r'<script|<img|href="javascript', page)
    assert "&lt;token&gt;" in page


def test_a_reader_gets_only_what_they_may_read(project):
    assert "vault_slot" in project.json("page", "disk-store")["markdown"]
    assert "vault_slot" in project.json("page", "disk-store", "--as", "group:ops")["markdown"]
    assert "vault_slot" not in project.json("page", "disk-store", "--as", "user:guest")["markdown"]


def test_a_misspelt_name_gets_a_suggestion(project):
    with pytest.raises(NotFound, match="Did you mean “mail-relay”"):
        project.wiki().page("mail-realy")


def test_a_models_summary_is_labelled_and_cited(project):
    view = project.wiki().view()
    claim = next(c for c in view.tables.rows(Claim) if "holds jobs" in c.quote and c.subject == "job-queue")
    row = Summary(claim.entity_id, "en", 1, "It holds files.", (claim.claim_id,), (claim.doc_id,), "tiny")
    page = render.page(view.tables.with_rows({Summary: [row]}), claim.entity_id, view.home).markdown
    assert "written by the model tiny" in page and "It holds files.[^1]" in page


def test_a_home_can_override_a_template_and_hears_of_its_mistakes(project, tmp_path):
    tables, entity_id = project.wiki().view().tables, project.wiki().page("job-queue").entity_id
    template = tmp_path / "templates" / "entity.md.j2"
    template.parent.mkdir()
    template.write_text('{% extends "default/entity.md.j2" %}{% block title %}# Ours\n{% endblock %}')
    assert render.page(tables, entity_id, Home(tmp_path)).markdown.startswith("# Ours")
    template.write_text("{% if %}")
    with pytest.raises(WikiError, match=r"templates/entity\.md\.j2, line 1"):
        render.page(tables, entity_id, Home(tmp_path))


def test_file_names_are_safe_and_unique_without_regard_to_case():
    names = FileNames()
    claimed = [names.claim("en", name) for name in ("Relay", "relay", "CON", "../a/b: c?", "???")]
    assert claimed == ["en/Relay.md", "en/relay-2.md", "en/CON_.md", "en/a-b-c.md", "en/page.md"]


def test_pages_whose_long_titles_differ_only_at_the_end_keep_their_paths_when_one_goes(build_wiki):
    title = "The store of metrics restarted several times while it replayed its log, which left gaps in the graphs of"
    project = build_wiki({f"{name}.md": f"# {title} {name}\n\nIt is over.\n" for name in ("a", "b", "c", "d")})
    query = "SELECT path FROM pages WHERE entity_id IS NOT NULL ORDER BY title"
    first, _, *others = project.column(query)
    project.build({"b.md": None})
    assert project.column(query) == [first, *others] and len(others) == 2


def test_a_name_cannot_break_out_of_a_graph_label():
    assert mermaid_label('a"] --> <b>') == '"a#34;#93; --#62; #60;b#62;"'


def test_a_long_listing_is_cut_into_parts_that_lose_nothing():
    entries = [Entry(f"page {number:05}", f"en/{number}.md") for number in range(5000)]
    *parts, index = in_parts(Listing("All", "index.md", entries))
    assert [entry for part in parts for entry in part.entries] == entries
    assert [entry.path for entry in index.entries] == [part.path for part in parts]
    assert max(len(part.entries) for part in parts) <= 600

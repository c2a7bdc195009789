"""What makes a page at least as good to read as its source."""

import re

import pytest

from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline_tests.wikis import Project

TABLE = "| Name | Default | Description |\n|---|---|---|\n"
TTL = f"{TABLE}| ttl | 3 | Its lifetime. |\n"
FILES = {
    "services/mail-relay.md": f"""---
author: Messaging team
date: 2026-03-04
tags: [mail]
---
# mail-relay

The mail-relay is a service that sends mail. The mail-relay is deprecated. Use the hosted one.

:::warning IMPORTANT
It keeps no copies.
:::

## Parameters

{TABLE}| timeout | 3 | Seconds to wait. |

## Using `relay send`

Set `job-queue.size` first. Jobs wait in the `job-queue`, and the job-queue never sleeps.
Each request id is logged, and a Ledger Manager reads it into the Ledger. See [this page](mail-relay.md).

<Tabs values={{[{{label: 'On Linux', value: 'nix'}}, {{value: 'k8s', label: 'On Kubernetes'}}]}}>
<TabItem value="nix">

Run it.

</TabItem>
<TabItem value="k8s">
<Tabs>
<TabItem value="helm" label="Helm">

Install it.

</TabItem>
</Tabs>
</TabItem>
</Tabs>

Then send a mail.

## Pictures

![The flow](../img/flow%201.png)

![The vault](../vault/map.png)

![Lost](img/lost.png)

![Pasted](embedded:image1.png)

## Log {{#relay-output}}

```json
{{}}
```
""",
    "zh/mail-relay.md": """# mail-relay

mail-relay 是一个发送邮件的服务，所有通知邮件都由它负责发送。

:::note
请先阅读说明。
:::
""",
    "services/job-queue.md": """# job-queue

The job-queue is a service that holds jobs.

## Design

It is written in Go. The job-queue depends on the disk-store. It is fast.
""",
    "services/request-id.md": "---\ndescription: Tags requests.\n---\n# request-id\n\nTurn it on.\n",
    "ledger.md": "# Ledger\n\nThe Ledger is a store of payments. See [logs](services/mail-relay.md#relay-output).\n",
    "peak.md": "# Peak season\n\nBe ready.\n\n## Auth Service\n\nRaise these:\n\n" + TTL,
    "auth.md": "# Auth Service\n\nIt signs users in.\n\n## Parameters\n\n" + TTL,
    "alerts/DiskWriteErrs.md": """---
title: Disk Write Errors
---
# DiskWriteErrs

## Meaning

A disk reports write errors.

## Mitigation

**WARNING/DANGER**: This erases the disk.
""",
    "alerts/DiskFull.md": "---\ntitle: Disk Full\n---\n# DiskFull\n\n## Meaning\n\nSee [it](DiskWriteErrs.md).\n",
    "alerts/DiskSlow.md": "---\ntitle: Disk Slow\n---\n# DiskFull\n\n## Meaning\n\nReads take too long.\n",
    "alerts/Burn.md": "# Burn\n\n## Critical\n\nAct now.\n\n## Warning\n\nAct this week.\n\n```sh\necho hi\n```\n",
    "echo.md": "# echo\n\nIt repeats a request.\n",
    "notice.eml": "From: Ops\nSubject: Freeze\nDate: Tue, 3 Mar 2026 10:00:00 +0000\n\nReleases stop on Friday.\n",
    "img/flow 1.png": b"flow",
    "vault/map.png": b"map",
}
VAULT = '[[access]]\npaths = ["vault/"]\nvisibility = "confidential"\nprincipals = ["group:ops"]\n'


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    built = Project(tmp_path_factory.mktemp("reading"), FILES, VAULT)
    built.build()
    return built


@pytest.fixture(scope="module")
def relay(project):
    return read(project, "en/mail-relay.md")


def read(project, path):
    return re.sub(r"\[\^\d+\]", "", (project.home / "pages" / path).read_text("utf-8"))


def test_warnings_of_the_introduction_move_to_the_top_and_are_said_once(relay):
    for warning in ("The mail-relay is deprecated. Use the hosted one.", "It keeps no copies."):
        assert relay.count(warning) == 1
        assert relay.index(f"> {warning}") < relay.index("is a service that sends mail.")
    assert "IMPORTANT" not in relay


def test_the_first_mention_of_another_page_is_a_link(relay):
    assert "`job-queue.size` first. Jobs wait in the [`job-queue`](job-queue.md), and the job-queue " in relay


def test_ordinary_words_and_parts_of_other_names_are_not_links(relay):
    assert "Each request id is logged, and a Ledger Manager reads it into the [Ledger](Ledger.md)." in relay


def test_a_link_to_the_page_itself_is_text(relay):
    assert "See this page." in relay


def test_tabs_have_the_labels_that_their_site_shows_and_a_visible_end(relay):
    tabs = "**On Linux**\n\nRun it.\n\n**On Kubernetes › Helm**\n\nInstall it.\n\n---\n\nThen send a mail."
    assert tabs in relay


def test_a_heading_keeps_its_code(relay):
    assert "## Using `relay send`" in relay


def test_a_link_to_a_named_anchor_finds_its_heading(project):
    assert "(mail-relay.md#log)" in read(project, "en/Ledger.md")


def test_the_citation_of_bare_code_says_what_it_is(relay):
    assert "```\n\n*Source*" in relay


def test_a_page_gives_its_author_date_tags_and_folder(project, relay):
    assert "Messaging team · 2026-03-04 · `mail`" in relay
    assert "› [services](../sources/services.md)" in relay
    assert "[services (3)](sources/services.md)" in read(project, "README.md")
    assert "(../en/request-id.md) — Tags requests." in read(project, "sources/services.md")


def test_rows_that_fold_into_the_main_table_leave_a_pointer(project):
    assert "Raise these:\n\n`ttl`: see [Parameters](#parameters) above." in read(project, "en/Auth-Service.md")


def test_a_box_is_captioned_in_the_pages_language(project):
    assert "> **注意**" in read(project, "zh/mail-relay.md")


def test_a_local_picture_is_copied_and_shown(project, relay):
    (target,) = re.findall(r"!\[.*?\]\((.*?)\)", relay)
    assert (project.home / "pages/en" / target).read_bytes() == b"flow"


def test_a_picture_that_is_missing_embedded_or_confidential_is_only_described(project, relay):
    assert "*Image: Lost* (`services/img/lost.png`)" in relay and "*Image: Pasted*\n" in relay
    assert [path.read_bytes() for path in (project.home / "pages/images").iterdir()] == [b"flow"]


def test_a_heading_over_the_whole_document_is_its_other_name_and_no_second_page(project):
    page = project.wiki().page("DiskWriteErrs")
    assert page.title == "Disk Write Errors" and "\n## Meaning" in page.markdown
    assert "Also known as: DiskFull" in read(project, "en/Disk-Full.md")
    assert "Reads take too long" not in read(project, "en/Disk-Full.md")


def test_a_warning_with_a_double_label_comes_first(project):
    page = read(project, "en/Disk-Write-Errors.md")
    assert page.index("This erases the disk.") < page.index("A disk reports")


def test_a_name_that_ends_in_its_kind_still_has_a_definition(project):
    assert "(en/job-queue.md) — The job-queue is a service that holds jobs." in read(project, "index.md")


def test_a_level_of_severity_is_not_shown_as_a_warning(project):
    assert "[!WARNING]" not in read(project, "en/Burn.md")


def test_a_plain_word_in_code_makes_no_backlink(project):
    assert "Burn" not in read(project, "en/echo.md")


def test_a_mails_page_says_who_sent_it_and_when(project):
    assert "Ops · 2026-03-03" in read(project, "en/Freeze.md")


def test_one_plain_link_makes_no_graph(project):
    assert "mermaid" not in read(project, "en/Disk-Full.md")


def test_a_translation_adds_no_parameter_that_the_page_lists_under_another_scope(build_wiki):
    project = build_wiki(
        {
            "en/relay.md": f"# relay\n\nIt sends mail to people.\n\n## Parameters\n\n{TABLE}| port | 25 | Its port. |\n"
            "\n## Filters\n\n| Filter | Meaning |\n|---|---|\n| label | By label. |\n",
            "zh/relay.md": "# relay\n\n它负责给所有用户发送通知邮件。\n\n## 参数\n\n"
            "| 名称 | 默认值 | 描述 |\n|---|---|---|\n"
            "| port | 25 | 使用的端口。 |\n| label | all | 按标签查询。 |\n| retries | 4 | 重试的次数。 |\n",
        }
    )
    page = read(project, "en/relay.md")
    assert "`retries`" in page and "按标签查询" not in page


def test_rejected_and_corrected_sentences_change_the_narrative(build_wiki):
    project = build_wiki({"job-queue.md": FILES["services/job-queue.md"]})
    claims = {claim.kind: claim.claim_id for claim in project.wiki().view().tables.rows(Claim)}
    project.wiki().decide().reject_claim(claims["relation"])
    project.wiki().decide().correct_claim(claims["definition"], {"value": "It schedules jobs."})
    project.build()
    page = read(project, "en/job-queue.md")
    assert "It is written in Go. It is fast." in page
    assert "It schedules jobs. (corrected in review)" in page and "holds jobs" not in page


def test_a_picture_goes_when_no_page_shows_it(build_wiki):
    project = build_wiki({"a.md": "# relay\n\nIt relays.\n\n![](/img/a.png)\n", "static/img/a.png": b"a"})
    assert len(list((project.home / "pages/images").iterdir())) == 1
    project.build({"a.md": "# relay\n\nIt relays.\n"})
    assert not (project.home / "pages/images").exists()
    project.wiki().gc(keep=1)
    assert not project.wiki().home.store.names("images")


def test_a_translations_copy_of_an_example_adds_no_parameters(build_wiki):
    example = "```yaml\nrelay:\n  port: 25  # {}\n  host: a  # {}\n```\n"
    project = build_wiki(
        {
            "en/relay.md": "# relay\n\nIt sends mail to people.\n\n## Configuring it\n\nEdit `config.yaml`:\n\n"
            + example.format("The port to use.", "The host to use."),
            "zh/relay.md": "# relay\n\n它负责给所有用户发送通知邮件。\n\n## 配置它\n\n编辑 `config.yaml` 文件：\n\n"
            + example.format("要使用的端口。", "要使用的主机。"),
        }
    )
    page = read(project, "en/relay.md")
    assert "The port to use." in page and "端口" not in page


def test_a_gap_in_a_sources_numbering_stays_on_its_page(build_wiki):
    page = build_wiki({"terms.md": "# Terms\n\n1. Pay on time.\n\n3) Give notice.\n"}).wiki().page("Terms").markdown
    assert re.search(r"1\. Pay on time.*\n\n3\) Give notice", page)

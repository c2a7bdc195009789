import pytest

from wiki_pipeline.compiler.rows import stated_time
from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline_tests.link.clustering import cluster


def standing(files):
    documents = []
    for path, text in sorted(files.items()):
        read = from_markdown(text)
        time = {"modified_at": stated_time(read), "dated_by": "content" if read.modified_at else "file"}
        title = read.title or path
        documents.append(
            Document(path, path, title, title, read.language, text, front_matter=read.front_matter, **time)
        )
    return sorted(
        cluster(Tables({Document: documents}), Tables(), Vocabulary()).rows(Document),
        key=lambda row: [one.path for one in documents].index(row.path),
    )


def retired(files):
    return {one.path: one.replaced_by for one in standing(files) if one.is_retired}


@pytest.mark.parametrize(
    ("path", "text", "status"),
    [
        ("team/_Archive/vpn.md", "---\nstatus: published\n---\n# VPN\n", "archived"),
        ("99-deprecated/vpn.md", "# VPN\n", "deprecated"),
        ("log-archive/vpn.md", "# VPN\n", "published"),
        ("archive.md", "# Archive\n", "published"),
        ("vpn.md", "---\ndraft: true\n---\n# VPN\n", "draft"),
        ("vpn.md", "---\nstatus: Superseded by ADR-7\n---\n# VPN\n", "deprecated"),
        ("vpn.md", "---\nsuperseded_by: elsewhere.md\n---\n# VPN\n", "deprecated"),
        ("vpn.md", "---\nsuperseded_by: N/A\ndeprecated: false\n---\n# VPN\n", "published"),
        ("vpn.md", "# [Deprecated] VPN\n", "deprecated"),
        ("vpn.md", "# VPN (archived)\n", "archived"),
        ("vpn.md", "# Deprecated ciphers\n", "published"),
    ],
)
def test_folders_front_matter_and_titles_set_the_status(path, text, status):
    assert standing({path: text})[0].status == status


@pytest.mark.parametrize(
    "notice",
    [
        "This page has been replaced by [the new one](new.md).",
        "> **Note:** This travel policy is superseded by [another](new.md), which is shorter.",
        "Date: 2021-05-11\n\n## Context\n\nWe grew.\n\n## Status\n\n⌛️ Superseded by [7. Trains](new.md)",
        "- Owner: Ada\n- **Status:** superseded by [Trains](new.md)",
        "| Status | Superseded by [Trains](new.md) |\n|---|---|\n| Owner | Ada |",
        ":::warning\nThis guide was replaced by Going by train.\n:::",
    ],
)
def test_a_page_may_say_that_it_is_replaced(notice):
    assert retired({"old.md": f"# Flights\n\n{notice}\n", "new.md": "# Going by train\n"}) == {"old.md": "new.md"}


@pytest.mark.parametrize(
    "text",
    [
        "This API is deprecated.",
        "This page lists what is deprecated.",
        "If this page is out of date, tell us.",
        "This page is not obsolete.",
        "This policy will be replaced by another.",
        "This policy is superseded in part by another.",
        "This policy is withdrawn for contractors.",
        "The token is replaced by stars.",
        "Records are marked:\n\n- Accepted\n- Superseded\n- Deprecated",
        "| Status | Meaning |\n|---|---|\n| Superseded | A later run took over. |",
        "```yaml\nstatus: deprecated\n```",
        "## `timeout`\n\nReplaced by `deadline`.",
        "- Flights\n  - Status: superseded\n- Trains\n  - Status: accepted",
        "This replaces Jenkins.",
        "This replaces [Jenkins](jenkins.md).",
        "This policy replaces section 3 of [the rules](jenkins.md).",
        "This policy replaces [the rules](jenkins.md#cars).",
        "This policy replaces [the rules](jenkins.md) for contractors.",
        "Status: proposed\n\nSupersedes [the rules](jenkins.md).",
    ],
)
def test_other_talk_of_replacing_retires_nothing(text):
    assert retired({"page.md": f"# Builds\n\n{text}\n", "jenkins.md": "# Jenkins\n"}) == {}


@pytest.mark.parametrize(
    ("old", "new", "notice"),
    [
        ("leave-v1.md", "leave-v2.md", "Version 2. This version replaces version 1."),
        ("leave-2022.md", "leave-2025.md", "This policy supersedes the 2022 leave policy."),
        ("2022/leave.md", "2025/leave.md", "This document replaces all previous versions."),
        ("leave.md", "leave-new.md", "Effective today. It replaces the edition of 1 March 2022."),
        ("leave.md", "leave-new.md", "This policy, in force from May, replaces the previous policy."),
        ("leave.md", "leave-new.md", "Version 2 takes effect in May and supersedes version 1 of this policy."),
        ("hr/leave.md", "people/time-off.md", "**Supersedes:** [Leave](../hr/leave.md)"),
        ("adr/0003-leave.md", "adr/0009-rest.md", "## Status\n\nAccepted. Supersedes ADR-3."),
    ],
)
def test_a_page_may_say_what_it_replaces(old, new, notice):
    files = {old: "# Leave policy\n\nTake 20 days.\n", new: f"# Leave policy\n\n{notice}\n"}
    assert retired(files) == {old: new}


def test_an_edition_replaces_only_its_own_earlier_editions():
    notice = "# Leave\n\nThis version replaces the previous version.\n"
    files = {"uk-v1.md": "# Leave\n", "uk-v2.md": notice, "uk-v3.md": notice, "us-v1.md": "# Leave\n"}
    assert retired(files) == {"uk-v1.md": "uk-v3.md", "uk-v2.md": "uk-v3.md"}
    assert retired({"a.md": "# Leave\n", "b.md": "# Leave\n\nThis replaces version 1 of the client.\n"}) == {}
    assert retired({"a.md": "# Leave\n", "b.md": "---\nsupersedes: [a.md]\n---\n# Rest\n"}) == {"a.md": "b.md"}


@pytest.mark.parametrize(
    ("past", "current"),
    [
        ("site/versioned_docs/version-2.x", "site/docs"),
        ("docs/v1.9", "docs/v1.10"),
        ("docs/3.1", "docs/latest"),
        ("docs/v1", "docs"),
        ("relay-2.4", "relay-3.0"),
    ],
)
def test_past_versions_of_a_manual_are_archived(past, current):
    files = {f"{past}/a.md": "# Relay\n", f"{past}/gone.md": "# Gone\n", f"{current}/a.md": "# Relay\n"}
    assert retired(files) == {f"{past}/a.md": f"{current}/a.md", f"{past}/gone.md": None}


@pytest.mark.parametrize(
    "files",
    [
        {"1.1/index.md": "# Sets\n", "1.2/index.md": "# Maps\n"},
        {"2022/plan.md": "# Plan\n", "2023/plan.md": "# Plan\n"},
        {"2023.01/plan.md": "# Plan\n", "2023.02/plan.md": "# Plan\n"},
        {"v1/changelog.md": "# Changes in 1\n", "v2/changelog.md": "# Changes in 2\n"},
        {"api/v1/users.md": "# Users\n", "api/v2/teams.md": "# Teams\n"},
    ],
)
def test_other_numbered_folders_are_no_versions(files):
    assert retired(files) == {}

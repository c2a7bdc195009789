from datetime import UTC, datetime, timedelta

import duckdb
import pytest
from fastapi.testclient import TestClient

from wiki_pipeline import WikiError
from wiki_pipeline.home import query_log
from wiki_pipeline.link import relate
from wiki_pipeline.serve.app import create_app
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.health import Upkeep
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline_tests.wikis import Project

TODAY = datetime.now(UTC).date()
HR = '[[access]]\npaths = "hr/**"\nvisibility = "restricted"\nprincipals = ["group:hr"]\n'
STEPS = " ".join(f"Turn valve {number} by {number * 7} degrees, then wait." for number in range(12))
LIMIT = "| Parameter | Default |\n|---|---|\n| `retry_limit` | {} |\n"
TAG = "<img src=x onerror=alert(1)>"


def page(title, text="It is kept here.", **fields):
    return "".join(
        ["---\n", *(f"{k}: {v}\n" for k, v in (fields or {"weight": 1}).items()), f"---\n# {title}\n\n{text}\n"]
    )


OPEN = {
    "ops/kiln.md": page(
        "Kiln",
        "Kiln depends on Edgecast. See [gone](gone.md), [pay](../hr/pay.md) and [Ledger](/ledger/).\n\n"
        + LIMIT.format(3),
        owner="Platform",
        last_reviewed_on="2020-01-31",
        review_in="1 month",
    ),
    "ops/ledger.md": page("Ledger", "It sits behind Edgecast.\n\nSee [gone](./gone.md).", team="'#money'", due=TODAY),
    "ops/mill.md": page("Mill", f"Purge Edgecast first. {STEPS}", owner="TBD"),
    "ops/old.md": page("Old", f"[Gone](lost.md). {STEPS}", status="archived", review_by="2019-01-01"),
    "notes/mill.md": page("Mill, again", f"Start here. {STEPS}"),
    "notes/kiln.md": page("Kiln", LIMIT.format(5)),
}
HIDDEN = {
    "hr/pay.md": page("Payroll", f"[Bonus](bonus.md). {STEPS}\n", owner="Zed", due="2021-01-01"),
    "hr/edgecast.md": page("Edgecast", "Edgecast is a network that caches pages.", owner="Zed"),
    "hr/kiln.md": page("Kiln", LIMIT.format(77), owner="Zed"),
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("health"), OPEN | HIDDEN | {"hr/scan.pdf": b"%PDF-1.4 torn"}, HR)
    project.build()
    for _ in range(2):
        project.wiki().ask("What is the zeppelin quota of Ledger?")
    return project


def paths(wiki, kind):
    return [finding.paths for finding in wiki.health(kind).findings]


def test_each_kind_is_found_and_says_where_to_go(project):
    findings = project.json("health")["findings"]
    assert [(finding["kind"], finding["paths"]) for finding in findings] == [
        ("unread", ["hr/scan.pdf"]),
        ("contradiction", ["hr/kiln.md", "notes/kiln.md", "ops/kiln.md"]),
        ("broken_link", ["ops/kiln.md", "ops/ledger.md"]),
        ("broken_link", ["hr/pay.md"]),
        ("unanswered", ["ops/ledger.md"]),
        ("overdue", ["ops/kiln.md"]),
        ("overdue", ["hr/pay.md"]),
        ("duplicate", ["hr/pay.md", "notes/mill.md", "ops/mill.md"]),
        ("ownerless", ["ops/mill.md"]),
        ("ownerless", ["notes/kiln.md", "notes/mill.md"]),
    ]
    text = project.run("health").stdout
    assert "“Kiln” was due for review on 2020-02-29.  [Platform]" in text
    assert "ops/ledger.md:9" in text and "asked 2 times" in text


def test_a_readers_report_is_that_of_a_wiki_without_what_is_hidden(project, tmp_path):
    alone = Project(tmp_path, OPEN)
    alone.build()
    seen = project.json("health", "--as", "group:sales")["findings"]
    assert seen == alone.json("health")["findings"]
    assert "The link to hr/pay.md leads to no page." in [finding["summary"] for finding in seen]
    assert paths(alone.wiki(), "undefined") == [("ops/kiln.md", "ops/ledger.md", "ops/mill.md")]


def test_unread_files_and_questions_are_for_the_operator_even_if_nothing_is_hidden(project):
    everything, reader = (set(project.wiki(principals=who).health().by_kind()) for who in (None, ["group:hr"]))
    assert everything - reader == {"unread", "unanswered"}


def test_an_owner_gets_their_own_findings_and_a_wrong_kind_is_refused(project):
    assert [finding.kind for finding in project.wiki().health(owner="Money").findings] == ["broken_link", "unanswered"]
    with pytest.raises(WikiError, match="broken_link"):
        project.wiki().health("broken")


def test_a_misspelt_owner_is_not_told_that_all_is_well(project):
    with pytest.raises(WikiError, match=r"“Mony”.*#money"):
        project.wiki().health(owner="Mony")


def test_the_spellings_of_one_owner_are_one_owner_and_two_organisations_teams_are_two(tmp_path):
    owners = ["sre", "sre", "'@acme/sre'", "SRE team", "'@acme/web'", "'@other/web'"]
    project = Project(
        tmp_path, {f"{n}.md": page(f"Task {n}", owner=one, due="2020-01-01") for n, one in enumerate(owners)}
    )
    project.build()
    found = [owner for finding in project.wiki().health("overdue").findings for owner in finding.owners]
    assert found == ["sre"] * 4 + ["@acme/web", "@other/web"]
    assert len(project.wiki().health(owner="@acme/sre").findings) == 4


def test_the_database_and_the_api_hold_the_same_findings(project):
    findings = project.json("health")["findings"]
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as copy:
        stored = copy.execute("SELECT summary FROM health_findings").fetchall()
    assert {summary for (summary,) in stored} == {one["summary"] for one in findings if one["kind"] != "unanswered"}
    assert client(project).get("/api/health").json()["findings"] == findings


def client(project):
    return TestClient(create_app(project.home), base_url="http://localhost", client=("127.0.0.1", 1))


def test_a_fix_or_a_decision_clears_its_finding_and_the_old_version_keeps_it(tmp_path):
    project = Project(tmp_path, OPEN)
    project.build()
    project.build({"ops/gone.md": page("Gone")})
    assert [len(paths(project.wiki(at=at), "broken_link")) for at in (1, 2)] == [2, 1]
    assert paths(project.wiki(), "contradiction") == [("notes/kiln.md", "ops/kiln.md")]
    project.run("review", "reject", project.wiki().review("conflict")[0].id)
    assert paths(project.wiki(), "contradiction") == []
    project.build({"scan.pdf": b"%PDF-1.4 torn"})
    project.build({"torn.pdf": b"%PDF-1.4 torn again"})
    assert paths(project.wiki(), "unread") == [("scan.pdf",), ("torn.pdf",)]


def test_what_may_be_right_raises_no_alarm(tmp_path):
    targets = "../../up.md / ../b/ twin.md#nowhere x.png {{x}}/y www.example.org/a example.org/a /same/ ?q=1"
    files = {
        "a/start.md": page("Start", " ".join(f"[x]({target})" for target in targets.split()) + " `[x](code.md)`"),
        "a/twin.md": page("Twin"),
        "b/same.md": page("One"),
        "c/same.md": page("Other"),
        "c/part.md": page("Part", " ".join(f"[x](/blog/post-{number}/)" for number in range(12))),
    }
    project = Project(tmp_path, files)
    project.build()
    asked = datetime.now(UTC) - timedelta(days=40)
    query_log.append(project.wiki().home, query_log.Entry(asked, "Who was that?", "search", False, (), 1))
    assert project.run("health").stdout == "Version 1: no findings.\n"
    assert "Nothing to fix" in client(project).get("/health").text


def test_a_users_text_stays_text_on_the_page(tmp_path):
    project = Project(tmp_path, {"a.md": page("A", "[x](a&b.md)", owner=f"'{TAG}'", due="2020-01-01")})
    project.build()
    project.wiki().ask(f"Is {TAG} a zeppelin?")
    for query in ({}, {"owner": TAG}, {"kind": "unanswered"}):
        html = client(project).get("/health", params=query, headers={"Accept": "text/html"}).text
        assert "&lt;img src=x" in html and "<img src=x" not in html


@pytest.mark.parametrize(
    ("fields", "due"),
    [
        ({"Last-Reviewed": "2024-02-29T10:00:00", "reviewEvery": "1 Year"}, "2025-02-28"),
        ({"last_reviewed_on": "2024/1/1", "review_in": "2 weeks"}, "2024-01-15"),
        ({"reviewed": "2024-11-30", "review_cycle": "quarterly"}, "2025-02-28"),
        ({"上次审核": "2024年1月5日", "审核周期": "6个月"}, "2024-07-05"),
        ({"last_reviewed_on": "2024-01-01", "review_in": "1 day", "review_by": "2030-01-01"}, "2030-01-01"),
        ({"last_reviewed_on": "2024-01-01", "review_by": "2023-01-01"}, None),
        ({"last_reviewed_on": "2024-01-01", "review_in": "never"}, None),
        ({"last_reviewed_on": "2024-01-01", "review_in": "9999 years"}, None),
        ({"due": "03/04/2024", "expires": "2024-13-45", "review_in": [{}], "review_by": True}, None),
    ],
)
def test_review_dates_are_read_as_people_write_them(fields, due):
    document = Document("d", "a.md", "A", "A", "en", "", front_matter=fields)
    rows = relate(Tables({Document: [document]}), Vocabulary()).rows(Upkeep)
    assert [f"{row.due_at:%Y-%m-%d}" for row in rows] == ([due] if due else [])

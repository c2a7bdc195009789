import json
import shutil
import subprocess

import duckdb
import pytest

from wiki_pipeline import NotFound, Wiki, WikiError

LEDGER = """# ledger

The ledger is a service that records {what}. The ledger depends on the {store}.

| Name | Default | Description |
|---|---|---|
| timeout | {timeout} | Seconds to wait. |
"""
FIRST = {"ledger.md": LEDGER.format(what="zeppelins", store="vault", timeout=30)}
SECOND = {"ledger.md": LEDGER.format(what="payments", store="key-store", timeout=45)}
DEFAULT = "SELECT default_value FROM config_params"
MANY = {f"{n}.md": f"# tool-{n}x\n\ntool-{n}x is a tool that counts to {n}.\n" for n in range(12)}


@pytest.fixture
def project(build_wiki):
    project = build_wiki(FIRST)
    project.build(SECOND)
    return project


def git(project, *arguments):
    command = ["git", "-C", project.home / "pages", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def ledger_page(project):
    path = project.column("SELECT path FROM pages JOIN entities USING (entity_id) WHERE name = 'ledger'")[0]
    return project.home / "pages" / path


def test_each_version_is_a_commit_and_a_tag_and_can_be_read(project):
    assert [entry["version"] for entry in project.json("log")] == [2, 1]
    assert git(project, "tag").split() == ["v1", "v2"]
    assert git(project, "status", "--porcelain") == git(project, "fsck", "--strict") == ""
    assert "zeppelins" in git(project, "diff", "v1", "v2")
    assert project.json("sql", DEFAULT, "--at", "v1") == [{"default_value": "30"}]
    with pytest.raises(NotFound, match="no version 9"):
        project.wiki(at=9).view()


def test_a_diff_and_the_compile_log_give_causes(project):
    diff = project.json("diff", "1", "2")
    assert [(r["change"], r["summary"], r["cause"], r["paths"]) for r in diff["relations"]] == [
        ("removed", "ledger depends_on vault", "source edit", ["ledger.md"]),
        ("added", "ledger depends_on key-store", "source edit", ["ledger.md"]),
    ]
    assert "ledger: parameter timeout = 45" in [claim["summary"] for claim in diff["claims"]]
    log = "SELECT version, change, stage FROM compile_log WHERE summary = 'vault' ORDER BY version"
    assert [tuple(row.values()) for row in project.wiki().sql(log)] == [
        (1, "added", "entity_clusters"),
        (2, "removed", "entity_clusters"),
    ]


def test_a_rollback_restores_pages_tables_and_index_together(project):
    assert project.json("rollback", "1")["version"] == 3
    assert git(project, "diff", "v1", "v3") == ""
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as connection:
        assert connection.sql(DEFAULT).fetchall() == [("30",)]
    assert project.wiki().search("zeppelins").results
    report = project.build()
    assert (report.version, report.sections_extracted) == (4, 0)
    assert project.column(DEFAULT) == ["45"]
    assert not project.wiki().search("zeppelins").results


def test_a_rollback_counts_the_documents_that_it_brings_back_changes_and_takes_away(build_wiki):
    project = build_wiki({f"{name}.md": f"# {name}\n\nIt is kept.\n" for name in ("rota", "keys", "oven", "desk")})
    project.build({"rota.md": None, "keys.md": None, "oven.md": "# oven\n\nIt is hot.\n", "tea.md": "Brew a pot.\n"})
    counts = project.json("rollback", "1")["documents"]
    assert counts == {"added": 2, "changed": 1, "removed": 1, "unchanged": 1, "failed": 0}


def test_a_link_that_comes_or_goes_with_its_target_names_that_file_too(build_wiki):
    project = build_wiki({"guide.md": "# Guide\n\nSee [the rota](rota.md).\n"})
    for version, text in enumerate(("# Rota\n\nIt changes on Mondays.\n", None), 1):
        project.build({"rota.md": text})
        (link,) = project.wiki().diff(version, version + 1).relations
        assert (link.cause, link.paths) == ("source edit", ("guide.md", "rota.md"))


def test_the_gate_holds_a_build_that_loses_many_entities_until_it_is_promoted(build_wiki):
    project = build_wiki(MANY, "[gate]\nmax_lost = 2")
    report = project.build({f"{n}.md": None for n in range(4)})
    assert (report.exit_status, report.published, report.version) == (4, False, 1)
    assert "loses or merges 4 of 12 entities" in report.held[0]
    assert len(project.wiki().diff(1, "candidate").entities) == 4
    assert project.build().exit_status == 4
    assert project.json("promote")["version"] == 2
    assert project.column("SELECT count(*) FROM entities") == [8]
    assert project.build().exit_status == 0


def test_the_gate_holds_a_build_that_fails_the_users_questions(project):
    question = {"question": "What is the default timeout of ledger?", "expect": "45"}
    (project.home / "questions.jsonl").write_text(json.dumps(question))
    project.configure('[gate]\nquestions = "questions.jsonl"')
    assert "should give 45" in project.build(FIRST).held[0]
    report = project.build(SECOND)
    assert (report.exit_status, project.column(DEFAULT)) == (0, ["45"])


def test_a_hand_edit_is_kept_and_reported(project):
    page = ledger_page(project)
    page.write_text("my notes")
    assert "edited by hand" in project.build(MANY).notices[0]
    assert page.read_text() == "my notes"
    assert "The edit is in" in project.build(FIRST).notices[0]
    assert "zeppelins" in page.read_text()
    assert [path.read_text() for path in (project.home / "hand-edits").rglob("*.md")] == ["my notes"]


def test_copies_that_were_deleted_come_back(project):
    page = ledger_page(project)
    shutil.rmtree(project.home / "pages")
    shutil.rmtree(project.home / "lance")
    (project.home / "wiki.duckdb").unlink()
    assert not project.build().published
    assert "payments" in page.read_text()
    assert (project.home / "wiki.duckdb").exists()
    assert project.wiki().search("payments").results


def test_deferred_copies_stay_behind_the_answers_until_a_plain_build(project):
    def copied():
        with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as client:
            return client.sql(DEFAULT).fetchall()[0][0], "zeppelins" in ledger_page(project).read_text()

    project.write(FIRST)
    assert project.json("build", "--defer-copies")["published"]
    assert not project.build(defer_copies=True).pages_written
    assert (project.column(DEFAULT), copied()) == (["30"], ("45", False))
    assert "are behind" in project.json("build", "--dry-run")["notices"][0]
    assert not project.build().published
    assert (copied(), project.json("build", "--dry-run")["notices"]) == (("30", True), [])


def test_an_open_duckdb_client_does_not_block_a_build(project):
    with duckdb.connect(project.home / "wiki.duckdb") as client:
        assert project.build(FIRST).published
        assert client.sql(DEFAULT).fetchall() == [("45",)]
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as client:
        assert client.sql(DEFAULT).fetchall() == [("30",)]


def test_retention_and_gc_bound_what_is_kept(project):
    def stored():
        return len(list((project.home / "store").rglob("*.*")))

    project.configure("[retention]\nversions = 2")
    project.build(MANY)
    assert [info.version for info in project.wiki().log()] == [3, 2]
    before = stored()
    assert project.json("gc", "--keep", "1")["versions_removed"] == [2]
    assert stored() < before
    assert project.wiki().search("payments").results
    assert project.build({"ledger.md": SECOND["ledger.md"] + "\n## Notes\n\nNone.\n"}).sections_extracted <= 2


@pytest.mark.parametrize("command", ["build", "gc"])
def test_the_databases_that_a_killed_build_left_are_removed(project, command):
    for name in (".early.duckdb", ".early.duckdb.wal", ".next.duckdb"):
        (project.home / name).write_bytes(b"half")
    project.run(command)
    assert [path.name for path in project.home.glob("*.duckdb*")] == ["wiki.duckdb"]


def test_a_damaged_shard_is_named_and_is_made_again_once_it_is_deleted(project):
    for shard in project.home.glob("store/tables/qa_pairs/*"):
        shard.write_bytes(shard.read_bytes()[:100])
    with pytest.raises(WikiError, match="The stored table `qa_pairs` cannot be read"):
        project.wiki().sql("FROM qa_pairs")
    project.configure('title = "Renamed"')
    shutil.rmtree(project.home / "store/tables/qa_pairs")
    assert project.build().published and project.wiki().sql("FROM qa_pairs")


def test_a_home_can_be_moved(project, tmp_path):
    moved = Wiki(shutil.move(project.home, tmp_path / "it's [here] *"))
    assert moved.search("payments").results
    project.write(FIRST)
    assert moved.build().version == 3
    assert moved.sql(DEFAULT) == [{"default_value": "30"}]


def test_a_newer_format_is_refused(project):
    (project.home / "store" / "state.json").write_text('{"format": 99, "version": "different"}')
    for attempt in (project.build, project.wiki().view):
        with pytest.raises(WikiError, match=r"format 99.*Upgrade"):
            attempt()


def test_people_can_use_git_in_the_pages(project):
    git(project, "checkout", "-q", "v1")
    assert project.build(MANY).notices == []
    assert git(project, "branch", "--show-current") == "main\n"
    assert git(project, "status", "--porcelain") == ""
    (project.home / "pages" / "notes.md").write_text("mine")
    git(project, "add", "notes.md")
    git(project, "-c", "user.name=Docs team", "-c", "user.email=docs@example.com", "commit", "-qm", "Notes")
    ledger_page(project).write_text(ledger_page(project).read_text().upper())
    assert "notes.md is no page" in project.build({"0.md": None}).notices[1]
    assert [line[:2] for line in git(project, "status", "--porcelain").splitlines()] == [" M", "??"]


def test_builds_free_the_files_of_forgotten_versions(build_wiki):
    project = build_wiki(FIRST, "[retention]\nversions = 2")
    first = set(project.home.glob("store/tables/documents/*"))
    for timeout in (1, 2, 3):
        project.build({"ledger.md": LEDGER.format(what="payments", store="vault", timeout=timeout)})
    assert first and not any(file.exists() for file in first)

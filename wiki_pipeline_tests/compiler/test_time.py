from datetime import UTC, datetime

from dulwich import porcelain
from dulwich.objects import S_IFGITLINK, Blob, Tree

from wiki_pipeline.compiler import gather
from wiki_pipeline_tests.corpora import content
from wiki_pipeline_tests.wikis import Project

MANUAL = (
    "# Mailroom\n\nMailroom is a service that queues outgoing mail.\n\n## Configuration\n\n"
    "| Name | Type | Default | Description |\n|---|---|---|---|\n"
    "| `send_timeout` | integer | {} | Seconds to wait for the relay. |\n"
)
VERSIONS = {
    "v1.2/mailroom.md": MANUAL.format(120),
    "v2.0/mailroom.md": MANUAL.format(90),
    "v10.0/mailroom.md": MANUAL.format(45),
}
POLICIES = {
    "travel-v1.md": "---\ndate: 2022-02-01\n---\n# Travel\n\n## Hotels\n\nThe hotel limit is 110 euros per night.\n",
    "travel-v2.md": "---\ndate: 2025-06-01\n---\n# Travel\n\nThis version replaces version 1.\n\n## Hotels\n\n"
    "Staff book through the travel desk, and the hotel limit is 165 euros per night, with breakfast included.\n",
    "office.md": "# Office\n\nThe office opens at eight and closes at six. Guests sign in at reception.\n",
}


def cited(answer):
    return [(one.path, one.status) for one in answer.citations]


def test_the_current_policy_answers_first(build_wiki):
    answer = build_wiki(POLICIES).wiki().ask("What is the hotel limit per night?")
    assert cited(answer) == [("travel-v2.md", "published"), ("travel-v1.md", "deprecated")]
    assert answer.citations[0].modified_at.year == 2025


def test_a_hidden_successor_retires_nothing_for_a_reader(build_wiki):
    project = build_wiki(POLICIES, '[[access]]\npaths = ["travel-v2.md"]\nvisibility = "restricted"\n')
    answer = project.wiki(principals=["user:ada"]).ask("What is the hotel limit per night?")
    assert cited(answer) == [("travel-v1.md", "published")]
    assert "deprecated" not in "".join(page.read_text() for page in (project.home / "pages").rglob("*.md"))


def test_versions_of_a_manual_do_not_disagree_and_can_be_asked_for(build_wiki):
    project = build_wiki(VERSIONS)
    wiki = project.wiki()
    assert wiki.sql("SELECT * FROM conflicts") == []
    assert project.column("SELECT answer FROM qa_pairs WHERE question LIKE '%default%'") == ["45"]
    assert wiki.ask("What is the default of send_timeout in Mailroom?").answer.split("\n\n") == [
        "The default of `send_timeout` in Mailroom is `45`. [1]",
        "It was `90`. [2] (version 2.0, archived)",
        "It was `120`. [3] (version 1.2, archived)",
    ]
    for version in ("1.x", "1.2", "in version 1", "v1.2.7"):
        answer = wiki.ask(f"What is the default of send_timeout in Mailroom {version}?")
        assert cited(answer) == [("v1.2/mailroom.md", "archived")]
        assert answer.answer.startswith("In version 1.2:")
    page = next((project.home / "pages").rglob("[Mm]ailroom.md")).read_text()
    assert page.index("| 45 |") < page.index("(version 2.0, archived)") < page.index("| 90 |") < page.index("| 120 |")


def test_many_past_versions_do_not_crowd_out_the_current_one(build_wiki):
    page = "# Mailroom\n\n## Retention\n\nMailroom keeps bounced messages for {0} days.\n\n"
    page += "> **Warning:** Never wait {0} days.\n"
    project = build_wiki({f"v{number}/mailroom.md": page.format(number) for number in range(1, 41)})
    for question in ("For how many days does Mailroom keep bounced messages?", "What are the warnings of Mailroom?"):
        assert set(cited(project.wiki().ask(question))) == {("v40/mailroom.md", "published")}
    top = next((project.home / "pages").rglob("[Mm]ailroom.md")).read_text().partition("## Retention")[0]
    assert ("40 days" in top, "39 days" in top) == (True, False)


def test_status_follows_moves_and_new_versions_as_in_a_first_build(build_wiki):
    project = build_wiki({"v1.2/mailroom.md": MANUAL.format(120), **POLICIES})
    moved = {"office.md": None, "archive/office.md": POLICIES["office.md"], "travel-v2.md": None}
    project.build(moved | VERSIONS)
    archived = project.column("SELECT path FROM documents WHERE status <> 'published' ORDER BY path")
    assert archived == ["archive/office.md", "v1.2/mailroom.md", "v2.0/mailroom.md"]
    clean = build_wiki({path: text for path, text in (POLICIES | moved | VERSIONS).items() if text})
    assert content(project) == content(clean)


def test_a_date_comes_from_front_matter_then_git_then_the_file(tmp_path, monkeypatch):
    project = Project(tmp_path, source=tmp_path / "repository" / "docs")
    repository = porcelain.init(tmp_path / "repository")

    def commit(year, files):
        project.write(files)
        porcelain.add(repository)
        time, person = datetime(year, 1, 1, tzinfo=UTC).timestamp(), b"Ada <ada@example.com>"
        porcelain.commit(repository, "Edit", author=person, committer=person, author_timestamp=time, sign=False)

    def dates():
        return {row["path"]: (row["dated_by"], row["year"]) for row in project.wiki().sql(query)}

    query = "SELECT path, dated_by, CASE WHEN dated_by <> 'file' THEN year(modified_at) END AS year FROM documents"
    reviewed = "---\nlast_reviewed_on: 2015-03-04\nupdated: 2014-01-01\nreview_in: 6 months\n---\n# Reviewed\n"
    commit(2018, {"a.md": "# Apples\n", "b.md": "# Beans\n", "c.md": "# Corn\n", "reviewed.md": reviewed})
    commit(2019, {"b.md": "# Broad beans\n"})
    commit(2020, {"a.md": None, "fruit/a.md": "# Apples\n"})
    project.build({"c.md": "# Sweet corn\n"})
    before = {"fruit/a.md": ("git", 2018), "b.md": ("git", 2019), "reviewed.md": ("content", 2015)}
    assert dates() == before | {"c.md": ("file", None)}

    commit(2021, {"b.md": "# Runner beans\n"})
    project.build()
    assert dates() == before | {"b.md": ("git", 2021), "c.md": ("git", 2021)}

    commit(2022, {"b.md": "# Apples\n", "fruit/a.md": "# Runner beans\n"})
    swapped = gather.commit_times(str(project.source), ["b.md", "fruit/a.md"])
    assert {path: time.year for path, time in swapped.items()} == {"b.md": 2018, "fruit/a.md": 2021}
    project.build()

    monkeypatch.delattr(gather, "commit_times")  # a build with no change does not ask
    assert not project.build().published


def test_a_file_in_a_submodule_leaves_the_others_their_dates(tmp_path):
    repository, person = porcelain.init(tmp_path), b"Ada <ada@example.com>"
    (tmp_path / "a.md").write_text("# Apples\n")
    blob, tree = Blob.from_string(b"# Apples\n"), Tree()
    tree.add(b"a.md", 0o100644, blob.id)
    tree.add(b"vendor", S_IFGITLINK, b"1" * 40)
    repository.object_store.add_objects([(blob, None), (tree, None)])
    repository.get_worktree().commit(b"Add", person, person, author_timestamp=0, tree=tree.id, sign=False)
    times = gather.commit_times(str(tmp_path), ["vendor/b.md", "a.md/c.md", "a.md"])
    assert times == {"a.md": datetime(1970, 1, 1, tzinfo=UTC)}

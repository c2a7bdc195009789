import pytest

from wiki_pipeline.access.rules import Rules, narrowest
from wiki_pipeline.settings.access import AccessRule
from wiki_pipeline.sources import listing
from wiki_pipeline.sources.exports import Member
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline_tests.sources.test_exports import ONE, THREE, TWO, finds, zipped

PAY = {f"Pay {ONE}.md": "# Pay\n\nThe bonus is 4,200 crowns.\n", f"Handbook {THREE}.md": "# Handbook\n\nText.\n"}


def visibility(paths, path, level="restricted"):
    return narrowest(Rules([AccessRule(paths, level)]).conditions("", path)).visibility


def rule(*paths):
    return f'[[access]]\npaths = {list(paths)}\nvisibility = "restricted"\nprincipals = ["group:hr"]'


def readable(project, at=None):
    return [row.path for row in project.wiki(principals=["group:sales"], at=at).view().tables.rows(Document)]


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("Pay.md", f"Pay {ONE}.md"),
        (f"Pay {ONE}.md", "Pay.md"),
        ("Phase 1.md", f"Phase 1 {ONE}.md"),
        ("People/pay.csv.gz", "People/pay 0a1b2c3d.csv.gz"),
        (f"People {ONE}/**", f"People/Notes {TWO}.md"),
        (f"People {ONE}", "People/Notes.md"),
        (f"People {ONE}*", "People/Notes.md"),
        (f"People {ONE}/Notes {TWO}.md", f"People/Notes {TWO}.md"),
        (f"People {ONE}/pay.csv", "People/pay 0a1b2c3d.csv"),
        (f"Staff {ONE}_all.csv", f"Staff {ONE}.csv"),
        (f"Phase 1/v1.2 {ONE}/**", "Phase 1/v1.2/Notes.md"),
        ("People 2222-2222/**", "People/Leave.md"),
        ("People/**", f"People {ONE}/Notes {TWO}.md"),
        ("Space/Pay.html", "Space/Pay Pay_1.html"),
        ("Space/Plan 1.2.html", "Space/Plan 1.2 Plan-1.2_65537.html"),
        ("Space/Löhne.html", "Space/Löhne 65537.html"),
        ("Space/People People_1/**", "Space/People/pay.csv"),
        ("Space/Phase 1/Löhne 65537/pay.csv", "Space/Phase 1/Löhne/pay 10.csv"),
    ],
)
def test_in_an_export_a_rule_restricts_with_or_without_ids_and_opens_only_as_written(pattern, path):
    assert visibility(f"x.zip/{pattern}", f"x.zip/{path}") == "restricted"
    assert visibility(f"**/{pattern}", f"x.zip/{path}") == "restricted"
    assert visibility(f"x.zip/{pattern}", f"x.zip/{path}", "public") == "internal"
    assert visibility(f"x/{pattern}", f"x/{path}") == "internal"


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        (f"Pay {ONE}.md", f"Pay {TWO}.md"),
        (f"Pay {ONE}*", f"Pay {TWO}.md"),
        (f"Pay {ONE}*", "Payroll.md"),
        ("* 2.md", "Pay.md"),
        (f"* {ONE}.md", "Handbook.md"),
        ("Phase 1/**", "Phase 2/Notes.md"),
        ("Phase/**", "Phase 2/Notes.md"),
        ("Budget.md", "Budget 2024.md"),
        ("Budget 2024-2025/**", "Budget 2023-2024/Notes.md"),
    ],
)
def test_a_rule_leaves_other_pages_alone(pattern, path):
    assert visibility(f"x.zip/{pattern}", f"x.zip/{path}") == "internal"


def test_an_exception_holds_only_as_written_and_in_its_order():
    assert visibility(("x.zip/**", f"!x.zip/Pay {ONE}.md"), f"x.zip/Pay {ONE}.md") == "internal"
    assert visibility(("x.zip/**", f"!x.zip/Pay {ONE}.md"), "x.zip/Pay.md") == "restricted"
    assert visibility(("x.zip/**", "!x.zip/Pay.md"), f"x.zip/Pay {ONE}.md") == "restricted"
    assert visibility(("x.zip/**", "!x.zip/a/**", "x.zip/a/Pay.md"), f"x.zip/a/Pay {ONE}.md") == "restricted"


def test_a_page_stays_restricted_when_it_gets_a_namesake(build_wiki):
    project = build_wiki({"notion.zip": zipped(PAY)}, rule("notion.zip/Pay.md"))
    project.build({"notion.zip": zipped(PAY | {f"Pay {TWO}.md": "# Pay\n\nPayday is Friday.\n"})})
    assert finds(project, "4,200 crowns", "group:hr")
    assert readable(project) == ["notion.zip/Handbook.md"]


def test_a_folder_that_was_excluded_by_its_id_stays_out(build_wiki):
    settings = f'[[sources]]\nurl = "../source"\nexclude = ["notion.zip/Pay {ONE}/**"]'
    project = build_wiki({"notion.zip": zipped(PAY | {f"Pay {ONE}/Notes {TWO}.md": "# Notes\n\nText.\n"})}, settings)
    assert project.column("SELECT path FROM documents") == ["notion.zip/Handbook.md", "notion.zip/Pay.md"]


@pytest.fixture
def built_earlier(build_wiki, monkeypatch):
    """A home in which a release that read the export otherwise found these members."""

    def build(members, settings):
        with monkeypatch.context() as patch:
            patch.setattr(listing, "code_version", lambda _: "earlier")
            patch.setattr("wiki_pipeline.parse.within_limits", lambda *_: members)
            return build_wiki({"notion.zip": zipped(PAY)}, settings)

    return build


def member(path, name):
    return Member(path, PAY[name].encode(), name[-35:-3])


def test_an_upgrade_that_would_open_a_file_leaves_its_export_as_it_was(built_earlier):
    members = [member("Board/Pay.md", f"Pay {ONE}.md"), member("Handbook.md", f"Handbook {THREE}.md")]
    project = built_earlier(members, rule("notion.zip/Board/**"))
    for _ in range(2):
        (failure,) = project.build().failures
        assert "notion.zip/Board/Pay.md becomes notion.zip/Pay.md" in failure.reason
        assert readable(project) == ["notion.zip/Handbook.md"]
    project.configure(rule("notion.zip/Board/**", "notion.zip/Pay.md"))
    assert not project.build().failures
    assert project.column("SELECT path FROM documents") == ["notion.zip/Handbook.md", "notion.zip/Pay.md"]


@pytest.mark.parametrize("top", ["", "Workspace/"])
def test_notions_list_of_all_pages_is_the_operators_in_versions_that_hold_it(built_earlier, top):
    members = [
        member(f"{top}Handbook.md", f"Handbook {THREE}.md"),
        Member(f"{top}Handbook/index.html", b"<p>Cargo bikes.</p>"),
        Member(f"{top}index.html", b"<p>Closing the Dunmarsh plant</p>"),
    ]
    project = built_earlier(members, "")
    project.build()
    assert readable(project, at=1) == [f"notion.zip/{top}Handbook.md", f"notion.zip/{top}Handbook/index.html"]
    assert len(project.wiki(at=1).view().tables.rows(Document)) == 3

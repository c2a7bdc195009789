import shutil

import pytest

from wiki_pipeline import WikiError
from wiki_pipeline_tests.wikis import SAMPLE, Project

GOOD = {"ledger.md": "# ledger\n\nThe ledger is a service that records payments.\n"}
CHINESE = "# 鉴权服务\n\n鉴权服务是负责签发和校验令牌的内部服务，所有请求都要经过它。\n"


def test_a_broken_file_is_named_and_the_rest_is_published(build_wiki):
    project = build_wiki(GOOD | {"plan.pdf": b"%PDF-1.4 cut short"})
    report = project.report
    assert (report.published, report.exit_status) == (True, 3)
    assert (report.documents.added, report.documents.failed) == (1, 1)
    assert [failure.path for failure in report.failures] == ["plan.pdf"]
    again = project.build()
    assert (again.published, again.exit_status, again.failures) == (False, 3, report.failures)
    assert project.build({"plan.pdf": None}).exit_status == 0


def test_a_dry_run_foretells_which_files_fail(tmp_path):
    project = Project(tmp_path, GOOD | {"plan.pdf": b"%PDF-1.4 cut short"})
    project.build()
    for edits, failing in (
        ({}, ["plan.pdf"]),
        ({"late.md": "---\nvisibility: [\n---\n# Late\n", "new.md": "# New\n\nIt works.\n"}, ["late.md", "plan.pdf"]),
        ({"plan.pdf": None, "late.md": "# Late\n\nIt is mended.\n"}, []),
    ):
        project.write(edits)
        foretold, built = project.wiki().build(dry_run=True), project.build()
        assert [failure.path for failure in foretold.failures] == failing
        assert (foretold.documents, foretold.failures) == (built.documents, built.failures)


def test_a_document_that_breaks_keeps_its_last_good_content(build_wiki):
    whole = next(SAMPLE.rglob("*.pdf")).read_bytes()
    project = build_wiki(GOOD | {"plan.pdf": whole})
    texts = project.column("SELECT text FROM documents")
    assert project.build({"plan.pdf": whole[:200]}).documents.failed == 1
    project.build({"other.md": "# vault\n\nThe vault is a store for keys.\n"})
    assert set(texts) < set(project.column("SELECT text FROM documents"))
    assert project.column("SELECT has_content FROM failures") == [True]
    assert project.build({"plan.pdf": whole}).exit_status == 0


def test_names_and_encodings_that_people_use_just_work(build_wiki):
    files = {
        "文档/鉴权 服务.md": CHINESE.encode("gb18030"),
        'it\'s "quoted" [1] a::b.md': b"\xef\xbb\xbf" + CHINESE.replace("\n", "\r\n").encode(),
        "a/README.md": CHINESE.encode("utf-16"),
        "b/README.md": CHINESE.encode("utf-16"),
    }
    skipped = {
        "empty.md": b"",
        ".hidden.md": b"x",
        ".git/HEAD.md": b"x",
        "~$plan.docx": b"x",
        "logo.png": b"x",
    }
    project = build_wiki(files | skipped)
    assert project.report.exit_status == 0
    assert project.wiki().sql("SELECT path, text FROM documents") == [
        {"path": path, "text": CHINESE} for path in sorted(files)
    ]


def test_a_missing_or_empty_source_is_an_error_and_deletes_nothing(build_wiki):
    project = build_wiki(GOOD)
    with pytest.raises(WikiError, match="holds no documents"):
        project.build({"ledger.md": None})
    shutil.rmtree(project.source)
    with pytest.raises(WikiError, match="is not a folder"):
        project.build()
    assert project.column("SELECT path FROM documents") == ["ledger.md"]


def test_removing_most_documents_needs_a_flag_and_moving_them_does_not(build_wiki):
    files = {f"{n}.md": f"# tool-{n}x\n\nIt is tool number {n}.\n" for n in range(8)}
    project = build_wiki(files)
    project.build(dict.fromkeys(files) | {f"moved/{path}": text for path, text in files.items()})
    with pytest.raises(WikiError, match=r"6 of the wiki's 8 documents.*--allow-removal"):
        project.build({f"moved/{n}.md": None for n in range(6)})
    assert project.build(allow_removal=True).documents.removed == 6


def test_a_link_never_reads_outside_the_source(tmp_path):
    project = Project(tmp_path, GOOD)
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / "secret.md").write_text("# Secret\n\nText.\n")
    (project.source / "file.md").symlink_to(tmp_path / "outside" / "secret.md")
    (project.source / "folder").symlink_to(tmp_path / "outside")
    (project.source / "inside.md").symlink_to(project.source / "ledger.md")
    project.write({"..data/mounted.md": GOOD["ledger.md"]})
    (project.source / "mounted.md").symlink_to("..data/mounted.md")
    (project.source / "loop").symlink_to(project.source)
    (project.source / "dangling.md").symlink_to("gone.md")
    (project.source / "unwanted").symlink_to(tmp_path / "outside")
    project.configure('[[sources]]\nurl = "../source"\nexclude = ["unwanted/"]')
    assert [(failure.path, failure.reason.partition(";")[0]) for failure in project.build().failures] == [
        ("dangling.md", "it is a link to nothing"),
        ("file.md", "it is a link to a file outside the source"),
        ("folder", "it is a link to a folder outside the source"),
    ]
    assert project.column("SELECT path FROM documents") == ["ledger.md", "mounted.md"]


def test_a_file_over_the_limit_is_refused_until_the_limit_is_raised(build_wiki):
    project = build_wiki(GOOD | {"big.txt": "Big notes.\n" + " " * 2**20}, "[limits]\nfile_megabytes = 1")
    assert "limits.file_megabytes" in project.report.failures[0].reason
    project.configure("")
    assert project.build().exit_status == 0
    assert project.column("SELECT count(*) FROM documents") == [2]


def test_a_home_inside_the_source_is_not_read_as_documents(tmp_path):
    project = Project(tmp_path, GOOD, source=tmp_path)
    project.build()
    assert project.build().documents.unchanged == 1
    with pytest.raises(WikiError, match="the home itself"):
        project.wiki().build(project.home)


def test_names_that_are_not_utf8_are_each_reported(build_wiki):
    names = [name.encode("gbk").decode(errors="surrogateescape") for name in ("中.md", "文.md")]
    report = build_wiki(GOOD | dict.fromkeys(names, CHINESE)).report
    assert (report.published, ["rename it" in failure.reason for failure in report.failures]) == (True, [True, True])


def test_a_file_that_is_read_for_the_first_time_once_it_is_mended_counts_as_added(build_wiki):
    project = build_wiki({"good.md": "# Good\n\nIt works.\n", "late.md": "---\nvisibility: [\n---\n# Late\n"})
    counts = project.build({"late.md": "# Late\n\nIt is mended.\n"}).documents
    assert (counts.added, counts.changed, counts.unchanged, counts.failed) == (1, 0, 1, 0)

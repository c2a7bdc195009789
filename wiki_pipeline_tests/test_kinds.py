"""A kind of claim that is declared, and has no code."""

import pytest

from wiki_pipeline.errors import WikiError
from wiki_pipeline.records import Kind
from wiki_pipeline.vocabulary import kinds
from wiki_pipeline_tests.fake_model import FakeModel, nothing
from wiki_pipeline_tests.wikis import Project

RECEIPTS = "Ledger keeps receipts for 7 years."
LOGS = "Ledger holds on to logs for 30 days."
FILES = {"ledger.md": f"# Ledger\n\nLedger is a service that records payments.\n\n{RECEIPTS} {LOGS}\n"}
RETENTION = """
about = "how long a thing keeps its data"
fields = { period = "how long", data = "what is kept" }
patterns = { period = '\\d+ \\w+' }
asked = ["保留期"]
"""


def declare(project, text, file="kinds"):
    (project.home / "vocabulary").mkdir(exist_ok=True)
    (project.home / f"vocabulary/{file}.toml").write_text(text)


@pytest.fixture
def server():
    found = [
        {"quote": RECEIPTS, "name": "Ledger", "period": "7 years", "data": "receipts"},
        {"quote": LOGS, "name": "Ledger", "period": "30 days", "data": "logs"},
        {"quote": LOGS, "name": "Ledger", "period": "90 days", "data": "logs"},
    ]
    with FakeModel(lambda asked: {"retention": found} if asked.schema_name == "Extraction" else nothing(asked)) as fake:
        yield fake


@pytest.mark.parametrize(("file", "table"), [("kinds", "[retention]"), ("extraction", "[schemas.retention]")])
def test_a_declared_kind_is_extracted_checked_tabled_and_answered(tmp_path, server, file, table):
    project = Project(tmp_path, FILES, server.toml(retries=0))
    declare(project, table + RETENTION, file)
    project.build()
    wiki = project.wiki()
    rows = wiki.page("Ledger").markdown.partition("## Retention\n\n")[2].splitlines()
    assert [rows[0], *rows[2:4]] == ["| Period | Data |", "| 7 years[^1] | receipts |", "| 30 days[^1] | logs |"]
    assert project.column("SELECT value FROM rejected_claims") == ["90 days"]

    answer = wiki.ask("What is the retention of Ledger?")
    assert answer.answer == "Retention of Ledger: 7 years (data: receipts), 30 days (data: logs). [1][2]"
    assert [cited.quote for cited in answer.citations] == [RECEIPTS, LOGS]
    assert [cited.quote for cited in wiki.ask("What is the retention of logs in Ledger?").citations] == [LOGS]
    assert "7 years" in wiki.ask("Ledger 的保留期是什么？").answer
    assert "What is the retention of Ledger?" in project.column("SELECT question FROM qa_pairs")


def test_a_person_can_add_a_claim_of_a_declared_kind_and_a_fact_stands_in_the_head(build_wiki):
    project = build_wiki(FILES)
    add = ("claim", "add", "Ledger", "retention", "--path", "ledger.md", "--quote", LOGS)
    with pytest.raises(WikiError, match="kind is one of: definition"):
        project.run(*add, "30 days")
    declare(project, f"[retention]{RETENTION}")
    with pytest.raises(WikiError, match="its period does not look like one"):
        project.run(*add, "days")
    project.run(*add, "30 days", "data=logs")
    project.build()
    assert "## Retention" in project.wiki().page("Ledger").markdown

    declare(project, f'[retention]{RETENTION}shown = "fact"\ntitle = {{ en = "Kept for" }}')
    project.build()
    page = project.wiki().page("Ledger")
    assert "\n\nKept for: 30 days (logs)[^1]\n\nLedger is a service" in page.markdown
    assert "## Retention" not in page.markdown
    project.run("export", str(project.home / "site"), "--format", "site")
    html = next(project.home.glob("site/**/[Ll]edger.html")).read_text()
    assert "<dt>Kept for</dt><dd>30 days (logs)" in html


def test_a_schema_that_is_switched_off_is_not_asked_for_and_the_rules_still_find_it(tmp_path, server):
    project = Project(tmp_path, FILES | {"till.md": "# Till\n\nTill leans on Ledger.\n"}, server.toml(retries=0))
    declare(project, "[schemas]\ndefinition = false", "extraction")
    project.build()
    assert "- alias:" in server.requests[0].system and "- definition:" not in server.requests[0].system
    assert "- statement:" not in server.requests[0].system
    assert "What is Ledger?" in project.column("SELECT question FROM qa_pairs")


@pytest.mark.parametrize(
    ("line", "cause"), [('shown = "sidebar"', "sidebar"), ('conflict = { differs = "size" }', "`size` is not one")]
)
def test_a_faulty_declaration_is_refused_with_its_place(tmp_path, line, cause):
    project = Project(tmp_path, FILES)
    declare(project, f"[retention]{RETENTION}{line}")
    with pytest.raises(WikiError, match=rf"kinds\.toml, retention: .*{cause}"):
        project.build()


def test_every_kind_that_code_names_is_declared():
    assert set(Kind) <= set(kinds.BUILT_IN)


def disputing(build_wiki, conflict, *periods):
    """A wiki in which each document gives these periods for Ledger's logs."""
    quotes = {
        f"{number}.md": {period: f"Ledger keeps logs for {period}." for period in given}
        for number, given in enumerate(periods)
    }
    project = build_wiki({path: "# Ledger\n\n" + " ".join(said.values()) for path, said in quotes.items()})
    declare(project, f"[retention]{RETENTION}conflict = {conflict}\n[disputed]\nconflict = false")
    for path, said in quotes.items():
        for period, quote in said.items():
            project.wiki().decide().add_claim("Ledger", "retention", period, path, quote, {"data": "logs"})
    project.build()
    return project


def test_a_declared_kind_disagrees_as_its_conflict_key_says(build_wiki):
    key = '{ same = ["data"], differs = "period" }'
    assert disputing(build_wiki, key, ["2 days"], ["48 hours"]).wiki().review() == []
    project = disputing(build_wiki, key, ["30 days"], ["90 days"])
    (item,) = project.wiki().review()
    assert item.summary == "Ledger: is the retention of logs 30 days or 90 days?"
    assert "- Retention (logs): **30 days**[^1] or **90 days**[^2]" in project.wiki().page("Ledger").markdown
    project.wiki().decide().reject(item.id)
    project.build()
    assert "Sources disagree" not in project.wiki().page("Ledger").markdown


def test_documents_that_may_give_several_disagree_only_if_they_share_none(build_wiki):
    key = '{ differs = "period", several = true }'
    assert disputing(build_wiki, key, ["1 day", "2 days"], ["2 days"]).wiki().review() == []
    (item,) = disputing(build_wiki, key, ["1 day", "2 days"], ["3 days"]).wiki().review()
    assert item.summary == "Ledger: is the retention 1 day or 2 days or 3 days?"


def test_a_conflict_of_a_declared_kind_is_settled_by_its_value(tmp_path):
    def read(asked):
        found = [{"quote": LOGS.replace("30", n), "name": "Ledger", "period": f"{n} days"} for n in ("30", "90")]
        return {"retention": found} if asked.schema_name == "Extraction" else nothing(asked)

    with FakeModel(read) as server:
        project = Project(tmp_path, FILES | {"b.md": f"# Ledger\n\n{LOGS.replace('30', '90')}"}, server.toml(retries=0))
        declare(project, f'[retention]{RETENTION}conflict = {{ differs = "period" }}')
        project.build()
        (item,) = project.wiki().review()
        project.run("review", "approve", item.id, "--keep", "90 days")
        assert project.column("SELECT value FROM claims WHERE kind = 'retention'") == ["90 days"]
        assert project.wiki().review() == []

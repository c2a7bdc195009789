"""Programs written against a release keep working, and what it stored opens whole."""

import duckdb
import msgspec
import pyarrow.parquet as pq
import pytest

from wiki_pipeline import NotFound
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline_tests.releases.interface import broken, describe

RETRY_LIMITS = {1: "37", 2: "52", 3: "52"}
RETRY_LIMIT = "SELECT default_value FROM config_params WHERE name = 'retry_limit'"
SECRET = "4,100"


def assert_restricted(project, at=None):
    outsider, insider = (project.wiki(at=at, principals=[name]) for name in ("group:sales", "group:hr"))
    assert SECRET in insider.page("Payroll").markdown
    assert SECRET in repr(insider.search("lighthouse allowance"))
    assert SECRET not in repr([outsider.search("lighthouse allowance"), outsider.ask("What is Payroll?")])
    assert "Payroll" not in outsider.page("Ledger").markdown
    with pytest.raises(NotFound):
        outsider.page("Payroll")


def is_merged(wiki):
    return wiki.page("Books").entity_id == wiki.page("Ledger").entity_id


def test_the_interface_has_only_grown(released):
    assert broken(released.interface, describe(released.wiki())) == []


def test_a_loss_or_a_new_demand_counts_as_broken_and_an_addition_does_not():
    old = {"f": {"has": ["a", "b"], "needs": ["a"]}, "g": {"has": [], "needs": []}}
    assert broken(old, old | {"f": {"has": ["a", "b", "c"], "needs": []}, "h": {"has": ["a"], "needs": ["a"]}}) == []
    assert broken(old, {"f": {"has": ["a", "c"], "needs": ["a", "c"]}}) == ["f lost b", "f now needs c", "g is gone"]


def test_every_stored_row_is_read_and_a_later_column_has_a_default(released):
    store = released.wiki().home.store
    assert versions.kept(store) == [3, 2, 1]
    for version in versions.kept(store):
        manifest = versions.manifest_at(store, version)
        for name, stored in manifest.tables.items():
            table, written = all_tables()[name], pq.read_schema(store.local(stored.files[0])).names
            assert {field.name for field in msgspec.structs.fields(table) if field.required} <= set(written), name
            assert len(versions.tables_of(store, manifest).rows(table)) == stored.rows, name


@pytest.mark.parametrize("version", RETRY_LIMITS)
def test_each_version_reads_as_it_was(released, version):
    wiki, limit = released.wiki(at=version), RETRY_LIMITS[version]
    assert limit in released.json("page", "Ledger", "--at", str(version))["markdown"]
    assert released.json("sql", RETRY_LIMIT, "--at", str(version)) == [{"default_value": limit}]
    assert limit in wiki.ask("What is the default retry_limit of Ledger?").answer
    assert wiki.search("delivers receipts").results[0].path == "services/postbox.md"
    assert ("turnstile.md" in repr(wiki.search("counts visitors"))) == (version > 1)
    assert is_merged(wiki) == (version == 3)
    assert_restricted(released, version)


def test_the_history_keeps_its_changes_and_their_causes(released):
    wiki = released.wiki()
    assert [entry.counts["documents"] for entry in wiki.log()] == [5, 5, 4]
    assert any("Turnstile" in one.summary and one.change == "added" for one in wiki.diff(1, 2).entities)
    assert ("merged", "decision") in [(one.change, one.cause) for one in wiki.diff(2, 3).entities]
    assert wiki.sql("SELECT kind, author FROM decisions") == [{"kind": "merge", "author": "Ada"}]


@pytest.mark.parametrize("version", RETRY_LIMITS)
def test_each_version_has_a_health_report_for_any_reader(released, version):
    released.wiki().ask("How tall is the zeppelin mast?")
    assert "unanswered" in released.wiki(at=version).health().by_kind()
    report = released.wiki(at=version, principals=["group:sales"]).health()
    assert report.version == version and "unanswered" not in report.by_kind() and "payroll" not in repr(report).lower()


def test_it_rolls_back(released):
    assert released.wiki().rollback(1).version == 4
    with duckdb.connect(released.home / "wiki.duckdb", read_only=True) as copy:
        assert copy.execute(RETRY_LIMIT).fetchall() == [("37",)]
    pages = "".join(path.read_text() for path in (released.home / "pages").rglob("*.md"))
    assert "retry_limit" in pages and "Turnstile" not in pages and SECRET not in pages
    assert not is_merged(released.wiki())
    assert_restricted(released)


def test_a_build_goes_on_from_it_with_the_same_ids_and_decisions(released):
    ids = "SELECT doc_id FROM documents UNION SELECT entity_id FROM entities"
    before = set(released.column(ids))
    report = released.build({"services/kiln.md": "# Kiln\n\nKiln is a service that fires reports.\n"}, dagster=True)
    assert (report.version, report.documents.added, report.documents.changed, report.failures) == (4, 1, 0, [])
    assert before < set(released.column(ids))
    assert released.wiki().search("fires reports").results[0].path == "services/kiln.md"
    assert is_merged(released.wiki())
    assert_restricted(released)
    released.wiki().gc()
    assert "37" in released.wiki(at=1).ask("What is the default retry_limit of Ledger?").answer

import re

import dagster as dg
import pytest

from wiki_pipeline import WikiError
from wiki_pipeline.compiler.plan import partition_key
from wiki_pipeline.defs import dev, partitions
from wiki_pipeline.defs.instance import open_instance
from wiki_pipeline.defs.location import definitions
from wiki_pipeline.extract.rules import RuleExtractor
from wiki_pipeline.home import Home
from wiki_pipeline.store.tables.ledger import ListedFile
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.wikis import Project

FILES = {f"{n}.md": f"# tool-{n}x\n\ntool-{n}x is a tool that counts to {n}.\n" for n in range(6)}
ORDER = ["parsed_docs", "extractions", "entity_clusters", "relations", "wiki_pages", "indexes"]


def materialized(instance, asset):
    records = instance.fetch_materializations(dg.AssetKey(asset), limit=100, ascending=True).records
    return [(record.run_id, record.asset_materialization.metadata) for record in records]


def test_a_build_materializes_only_the_due_partitions_and_scattered_edits_share_a_run(build_wiki):
    project = build_wiki(FILES, dagster=True)
    report = project.build({"1.md": "# one\n\nNew.\n", "4.md": "# four\n\nNew.\n", "5.md": None}, dagster=True)
    assert (report.version, report.sections_extracted) == (2, 2)
    assert not project.build(dagster=True).published
    with open_instance(Home(project.home)) as instance:
        assert len(instance.get_dynamic_partitions(partitions.NAME)) == 5
        for asset in ORDER[:2]:
            later = materialized(instance, asset)[6:]
            assert sorted(metadata["path"].value for _, metadata in later) == ["1.md", "4.md"]
            assert len({run for run, _ in later}) == 1
            assert len({metadata["fingerprint"].value for _, metadata in later}) == 2
        counts = [metadata["dagster/row_count"].value for _, metadata in materialized(instance, "entity_clusters")]
        assert counts == [6, 5]
        assert [len(materialized(instance, asset)) for asset in ("discovery", "summaries")] == [2, 2]


def test_the_partitions_are_the_listed_files_after_a_failed_build_whose_rename_was_undone(build_wiki):
    project = build_wiki(FILES, dagster=True)
    check = project.home / "dbt_like_sql" / "checks" / "always.sql"
    check.parent.mkdir(parents=True)
    check.write_text("SELECT 1")
    with pytest.raises(WikiError, match="check `links` failed"):
        project.build({"1.md": None, "moved.md": FILES["1.md"]}, dagster=True)
    check.unlink()
    project.build({"1.md": FILES["1.md"], "moved.md": None, "2.md": "# two\n\nNew.\n"}, dagster=True)
    with open_instance(Home(project.home)) as instance:
        keys = instance.get_dynamic_partitions(partitions.NAME)
    assert sorted(key.rpartition("-")[0] for key in keys) == [f"{n}-md" for n in range(6)]


def test_a_data_version_changes_only_with_what_the_asset_hands_on(build_wiki):
    project = build_wiki(FILES, dagster=True)
    project.configure('title = "Renamed"')
    project.build(dagster=True)
    with open_instance(Home(project.home)) as instance:

        def is_changed(asset):
            records = instance.fetch_materializations(dg.AssetKey(asset), limit=2).records
            new, old = (record.asset_materialization.tags["dagster/data_version"] for record in records)
            return new != old

        assert list(filter(is_changed, ORDER[2:])) == ["wiki_pages", "indexes"]


def test_materializing_one_asset_at_a_time_as_the_ui_does_gives_the_same_wiki(build_wiki, tmp_path):
    built = build_wiki(FILES)
    project = Project(tmp_path, source=built.source)
    home = Home(project.home)
    dev.prepare(home, str(built.source))
    loaded = definitions(home)
    with open_instance(home) as instance:
        everything = partitions.Batch(instance.get_dynamic_partitions(partitions.NAME), True)
        for asset in ORDER:
            job, tags = ("documents", everything.tags) if asset in ORDER[:2] else ("publish", {})
            selection = [dg.AssetKey(asset)]
            loaded.resolve_job_def(job).execute_in_process(instance=instance, tags=tags, asset_selection=selection)
    assert corpora.content(project) == corpora.content(built)
    assert not project.wiki().build().published


def test_failed_documents_are_failed_checks_with_their_causes_until_they_are_gone(build_wiki, monkeypatch):
    extract = RuleExtractor.extract

    def endless_on_one_page(rules, section):
        if "labyrinth" in section.text:
            re.match(r"(a+)+$", "a" * 64 + "!")
        return extract(rules, section)

    def checked():
        with open_instance(Home(project.home)) as instance:
            named = ("parsed_docs", "readable"), ("entity_clusters", "fully_extracted")
            keys = (dg.AssetCheckKey(dg.AssetKey(asset), name) for asset, name in named)
            return [instance.get_latest_asset_check_evaluation_record(key).evaluation for key in keys]

    project = build_wiki(FILES)
    project.configure("[limits]\nextract_seconds = 1")
    monkeypatch.setattr(RuleExtractor, "extract", endless_on_one_page)
    report = project.build({"手册/坏.pdf": b"%PDF-1.4 cut", "slow.md": "# Maze\n\nA labyrinth.\n"}, dagster=True)
    assert (report.exit_status, report.published) == (3, True)
    slow, broken = report.failures
    assert "limits.extract_seconds" in slow.reason
    told = [(check.passed, check.description) for check in checked()]
    assert told == [(False, f"手册/坏.pdf: {broken.reason}"), (False, f"slow.md: {slow.reason}")]
    project.build({"手册/坏.pdf": None, "slow.md": None}, dagster=True)
    assert [check.passed for check in checked()] == [True, True]


def test_a_partition_is_found_by_its_path_in_any_script():
    def key(path, source="docs"):
        return partition_key(ListedFile(source, path, "", 0, "", ""))

    for path in ("服务/鉴权服务.md", "सेवा/भुगतान.md"):
        assert key(path).startswith(path)
        assert key(path) != key(path, "other")
    assert key("[a...b], c|d\n文.md").startswith("_a_b__ c_d_文.md")
    # A released home has its history under this key.
    assert key("ops/Cafe\u0301 (2026).md").startswith("ops-cafe-2026-md-")


def test_a_failed_asset_check_blocks_publishing(build_wiki):
    project = build_wiki(FILES)
    check = project.home / "dbt_like_sql" / "checks" / "always.sql"
    check.parent.mkdir(parents=True)
    check.write_text("SELECT 1")
    with pytest.raises(WikiError, match="check `links` failed"):
        project.build(dagster=True)
    with open_instance(Home(project.home)) as instance:
        assert materialized(instance, "wiki_pages")
        assert not materialized(instance, "indexes")

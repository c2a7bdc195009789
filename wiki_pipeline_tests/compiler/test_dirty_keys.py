"""What a change costs, counted in the keys that run."""

import random
import shutil
from collections import Counter
from itertools import count

import pytest
from msgspec import msgpack

from wiki_pipeline.compiler import caches, gather
from wiki_pipeline.compiler.driver import run_build
from wiki_pipeline.discovery import enrichment
from wiki_pipeline.discovery.assets import steps as discovery
from wiki_pipeline.home import Home
from wiki_pipeline.link import clusters
from wiki_pipeline.link.concepts.corpus import named_in
from wiki_pipeline.link.concepts.weighing import Usage, sightings, weighed
from wiki_pipeline.link.gathering import gathered_claims
from wiki_pipeline.link.review import decisions
from wiki_pipeline.link.standing.manuals import manuals
from wiki_pipeline.render import long_listings, navigation
from wiki_pipeline.render.entity_page import LOOKED_UP
from wiki_pipeline.render.files import entity_pages
from wiki_pipeline.render.inputs.neighbours import backlinks, namings
from wiki_pipeline.render.inputs.surroundings import reaches
from wiki_pipeline.render.listings import Listing, ListingFile, in_parts
from wiki_pipeline.render.questions import questions
from wiki_pipeline.store.keyed import StepCache, sharing
from wiki_pipeline.store.keyed.reads import Reads
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline_tests import corpora
from wiki_pipeline_tests.wikis import SHARE_EVERY_STEP, Project, call_the_assets_functions

FILES = {
    "one.md": "# Sending mail\n\nWe send all mail through Postbox. The meal allowance is $60 a day.\n",
    "two.md": "# Getting paid\n\nYour payslip comes from Postbox each month.\n",
    "three.md": "# Taking leave\n\nAsk your lead before you book a trip.\n",
    "hr/four.md": "# Pilots\n\nWe pay our pilots $900 a day through Zeppelin. Ask Zeppelin for a raise.\n",
}
ACCESS = '[[access]]\npaths = "hr/**"\nvisibility = "confidential"\nprincipals = ["group:hr"]\n'
CHANGES = {
    "a reworded sentence": {"three.md": FILES["three.md"].replace("a trip", "any trip")},
    "a new heading": {"two.md": FILES["two.md"] + "\n## Going back\n\nUndo each step.\n"},
    "a name that becomes a concept": {"five.md": "# Newsletters\n\nWrite yours in Postbox. See [leave](three.md).\n"},
    "a rename": {"one.md": None, "mail.md": FILES["one.md"]},
    "a deletion": {"two.md": None},
}


@pytest.fixture
def ran(monkeypatch):
    """How many keys of each step have run, in any cache."""
    counts, run = Counter(), StepCache._run

    def counting(cache, step):
        before = cache.ran.get(step, 0)
        run(cache, step)
        counts[step] += cache.ran[step] - before

    monkeypatch.setattr(StepCache, "_run", counting)
    return counts


def others(size):
    text = "# Feeding fish {0}\n\nFeed fish {0} at noon, and then wash its bowl.\n"
    return {f"fish/{number}.md": text.format(number) for number in range(size)} | {"all.md": "[Leave](three.md#who)"}


#: Some steps run for every key when they are first needed, as for a wiki's first concept.
A_CONCEPT = {f"{job}.md": f"# Paying {job}\n\nAll {job} are kept in Quillon.\n" for job in ("orders", "fees", "fines")}


@pytest.mark.parametrize("settings", ["", ACCESS], ids=["open", "pages for fewer readers"])
def test_no_change_runs_more_keys_among_more_documents(tmp_path, ran, settings):
    def cost(size):
        project, found = Project(tmp_path / str(size), FILES | A_CONCEPT | others(size), settings), {}
        project.build()
        for name, change in CHANGES.items():
            ran.clear()
            project.build(change)
            found[name] = +ran
        return found

    small, large = cost(25), cost(50)
    assert {name: more for name in CHANGES if (more := large[name] - small[name])} == {}
    assert [small["a reworded sentence"][step] for step in (gathered_claims, entity_pages)] == [1 + bool(settings), 1]


def test_pages_for_fewer_readers_keep_the_ids_of_the_whole_and_weigh_only_those_that_differ(build_wiki, monkeypatch):
    project, weighed_ids, assign = build_wiki(FILES | others(20), ACCESS), [], clusters.assign_ids
    monkeypatch.setattr(clusters, "assign_ids", lambda *given: weighed_ids.extend(given[0]) or assign(*given))
    for change in (
        {"hr/five.md": "# Badges\n\nWear one.\n"},
        {"badges.md": "# Badges\n\nOrder one.\n"},
        *CHANGES.values(),
    ):
        weighed_ids.clear()
        project.build(change)
        assert len(weighed_ids) < 10
        tables, seen = project.wiki().view().tables, project.wiki(principals=["user:1"]).view().tables
        assert {page.entity_id for page in tables.rows(Page)} - {None, ""} == {e.entity_id for e in seen.rows(Entity)}


def test_one_namesake_more_or_less_among_too_many_renders_no_page_that_links_to_their_name(
    build_wiki, ran, monkeypatch
):
    monkeypatch.setattr("wiki_pipeline.link.graph.links._MOST_NAMESAKES", 2)
    files = {f"team{number}/guides/setup.md": f"# Setting up {number}\n\nPlug it in.\n" for number in range(4)}
    files |= {f"notes/{number}.md": f"# Note {number}\n\nSee [how](guides/setup.md).\n" for number in range(5)}
    project = build_wiki(files | {"team0/start.md": "# Starting\n\nSee [how](/site/guides/setup.html).\n"})
    ran.clear()
    project.build({"team3/guides/setup.md": None})
    assert ran[entity_pages] == 1
    assert project.column("SELECT count(*) FROM relations") == project.column("SELECT count(*) FROM dead_links") == [0]

    project.build({"team2/guides/setup.md": None})
    assert project.column("SELECT name FROM relations JOIN entities ON object_id = entity_id") == ["Setting up 0"]


def test_a_concepts_page_reads_no_more_when_more_documents_relate_it(tmp_path, ran, monkeypatch):
    asked, run = Counter(), Reads.run

    def counting(reads, step, key):
        done = run(reads, step, key)
        asked[step, key] = len(reads.slots)
        return done

    def cost(size):
        text = "# Sending mail {0}\n\nMail {0} goes out today, since Postbox depends on Quillon.\n"
        files = {f"{number:02}.md": text.format(number) for number in range(size)}
        project = Project(tmp_path / str(size), files | A_CONCEPT | {"z.md": "# Stamps\n\nAsk about Postbox.\n"})
        project.build()
        assert project.column("SELECT count(*) FROM relations") == [size]
        ran.clear()
        asked.clear()
        project.build({"z.md": None})
        assert f"{size} documents" in project.wiki().page("Postbox").markdown
        return asked[entity_pages, "en/Postbox.md"], ran[questions]

    monkeypatch.setattr(Reads, "run", counting)
    small, large = cost(25), cost(50)
    assert small == large and small[0] > 0


def test_a_new_audience_runs_only_what_its_hidden_documents_bear_on(build_wiki, ran):
    project = build_wiki(FILES | others(10), f'{ACCESS}[pages]\nprincipals = ["group:hr"]\n')
    ran.clear()
    tables = project.wiki(principals=["user:1"]).view().tables
    assert len(tables.rows(Document)) == 14
    assert ran[gathered_claims] == ran[namings] == 1  # the hidden one, which is gone
    anew = tables.derive((), Home(project.home).vocabulary)
    assert [tables.rows(table) for table in LOOKED_UP] == [anew.rows(table) for table in LOOKED_UP]


def test_a_change_makes_only_the_listings_that_show_it(build_wiki, ran):
    project = build_wiki(FILES | others(3))
    ran.clear()
    project.build(CHANGES["a rename"])
    assert [ran[step] for step in (navigation.source_tree, navigation.index, navigation.group_listings)] == [1, 0, 0]


def test_a_rename_counts_nobodys_mentions_or_backlinks_again(build_wiki, ran):
    project = build_wiki(FILES | others(3))
    ran.clear()
    project.build(CHANGES["a rename"])
    assert (ran[reaches], ran[backlinks]) == (0, 0)


def test_a_build_gathers_only_changed_files_and_reads_only_those_that_a_new_rule_covers(build_wiki, monkeypatch):
    project, paths, add = build_wiki(FILES), [], gather._Gathered.add
    monkeypatch.setattr(gather._Gathered, "add", lambda *given: paths.append(given[1].path) or add(*given))
    for change in CHANGES.values():
        paths.clear()
        project.build(change)
        assert paths == [path for path, text in change.items() if text]
    loaded, rows = [], gather._Gathered.rows
    monkeypatch.setattr(gather._Gathered, "rows", lambda *given: loaded.append(given[1].path) or rows(*given))
    project.configure(ACCESS)
    project.build()
    assert loaded == ["hr/four.md"]
    assert sorted(paths) == project.column("SELECT path FROM documents ORDER BY path")
    assert project.column("SELECT path FROM documents WHERE visibility = 'confidential'") == ["hr/four.md"]


def test_new_words_make_every_key_dirty(build_wiki, ran):
    project = build_wiki(FILES)
    (project.home / "vocabulary").mkdir()
    (project.home / "vocabulary" / "owners.toml").write_text('[sentences]\nowns = ["stewards"]\n')
    ran.clear()
    project.build()
    assert ran[gathered_claims] == len(FILES)


@pytest.mark.parametrize("lost", [["cache"], ["cache", "store/parsed", "store/extracted"]])
def test_without_its_cache_a_wiki_keeps_its_content_and_its_ids(build_wiki, lost):
    project = build_wiki(FILES)
    project.build(CHANGES["a rename"])
    before = corpora.content(project), project.wiki().sql("SELECT entity_id, name FROM entities")
    for folder in lost:
        shutil.rmtree(project.home / folder)
    project.build({"new.md": "# New\n\nSomething new.\n"})
    project.build({"new.md": None})
    assert (corpora.content(project), project.wiki().sql("SELECT entity_id, name FROM entities")) == before


def test_a_cache_that_links_to_a_wiped_disk_is_made_again_there(build_wiki, tmp_path):
    project = build_wiki(FILES)
    shutil.rmtree(project.home / "cache")
    (project.home / "cache").symlink_to(tmp_path / "scratch" / "wiki")
    assert project.build(CHANGES["a new heading"]).published
    assert (tmp_path / "scratch" / "wiki" / "steps.sqlite").exists()


SERVICES = {
    f"{name}.md": f"# {name}\n\n{name} is a service that depends on {other}.\n"
    for name, other in [
        ("auth-api", "user-db"),
        ("user-db", "disk-pool"),
        ("web-app", "auth-api"),
        ("auth-apis", "x-y"),
    ]
}


def test_a_large_wiki_publishes_before_its_overviews_and_then_completes_that_version(tmp_path, monkeypatch):
    monkeypatch.setattr("wiki_pipeline.compiler.caches._DOCUMENTS_WORTH_DEFERRING", 1)
    project = Project(tmp_path / "edited", SERVICES)
    project.build()
    merges = "SELECT summary FROM review_items WHERE kind = 'merge'"
    assert project.column(merges) == ['Is "auth-apis" the same as "auth-api"?']

    change = {"auth-apis.md": None, "web-app.md": None, "user-dbs.md": "# user-dbs\n\nuser-dbs calls auth-api.\n"}
    assert project.build(change, defer_copies=True).version == 2
    assert project.column(merges) == []
    assert project.column("SELECT len(entity_ids) FROM communities") in ([], [3])
    assert project.wiki().page("user-dbs").version == 2

    def is_as_a_first_build(name):
        clean = Project(tmp_path / name, source=project.source)
        clean.build()
        return corpora.content(project) == corpora.content(clean)

    report = project.build()
    assert (report.version, report.published) == (2, False)
    assert is_as_a_first_build("clean")
    assert project.build(SERVICES).version == 3
    assert is_as_a_first_build("again") and project.build().version == 3


def test_a_community_that_waits_to_be_found_again_is_not_named_after_what_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr("wiki_pipeline.compiler.caches._DOCUMENTS_WORTH_DEFERRING", 1)
    names = ["auth-api", "disk-pool", "user-db", "web-app"]

    def calling(name, others):
        return f"# {name}\n\n" + "".join(f"{name} depends on {other}.\n\n" for other in others if other != name)

    project = Project(tmp_path, {f"{name}.md": calling(name, names) for name in [*names, "a-secret"]})
    project.build()
    assert project.column("SELECT name FROM communities") == ["a-secret, auth-api, disk-pool"]
    project.build({"a-secret.md": None}, defer_copies=True)
    assert project.column("SELECT name FROM communities") == ["auth-api, disk-pool, user-db"]


def test_a_change_to_a_long_listing_reads_one_part_again_and_gives_the_parts_of_the_whole(tmp_path, monkeypatch):
    for name, value in {"listings.LONGEST": 8, "long_listings.LONGEST": 8, "listings._USUAL_PART": 5}.items():
        monkeypatch.setattr(f"wiki_pipeline.render.{name}", value)
    chance, read, following = random.Random(0), [], long_listings._following
    monkeypatch.setattr(long_listings, "_following", lambda *given: read.append(given[1]) or following(*given))

    def document(name):
        return {f"{chance.choice(['', 'a/', 'a/b/', 'a b/'])}{name}.md": f"# {name}\n\nIt is about {name}.\n"}

    project = Project(tmp_path / "edited", files := document("first"))
    project.build()
    for turn, added in enumerate([5, 50, 1, 0, 3, 0]):
        change = dict.fromkeys(chance.sample(sorted(files), turn // 2))
        for number in range(added):
            change |= document(f"{chance.choice('aBcÉ')}{turn}x{number}")
        files = {path: text for path, text in (files | change).items() if text}
        project.build(change)
        clean = Project(tmp_path / str(turn), source=project.source)
        clean.build()
        assert corpora.content(project) == corpora.content(clean)

    made = {row.path: row.listing for row in project.wiki().view().tables.rows(ListingFile)}
    for path in ("index.md", "sources.md"):
        entries = [entry for one in made[path].entries for entry in made[one.path].entries]
        entries.sort(key=lambda entry: (entry.folders, entry.name.casefold()))
        assert len(entries) == len(files)
        assert all(made[one.path] == one for one in in_parts(Listing(made[path].title, path, entries)))
    read.clear()
    project.build({"a/new.md": "# Another\n\nIt is new.\n"})
    assert len(made["index.md"].entries) > 8 and 2 <= len(set(read)) <= 4


def test_keys_that_workers_run_give_the_same_wiki_and_are_dirty_when_they_should_be(tmp_path, monkeypatch):
    for name, value in SHARE_EVERY_STEP.items():
        monkeypatch.setattr(sharing, name, value)
    project, turns, finished = Project(tmp_path / "shared", FILES | SERVICES), count(), []

    def dispatch(tasks):
        for task in tasks:
            if next(turns) % 5:  # or else its worker dies
                caches.work_for_a_build(Home(project.home), task)
                finished.extend(msgpack.decode(Home(project.home).store.read(f"{task}.done")))
            yield task

    def with_workers(build, plan):
        build.dispatch = dispatch
        call_the_assets_functions(build, plan)

    run_build(Home(project.home), with_workers, str(project.source))
    assert len(finished) > 300
    for number, change in enumerate([{}, {name: text for one in CHANGES.values() for name, text in one.items()}]):
        project.build(change)
        clean = Project(tmp_path / str(number), source=project.source)
        clean.build()
        assert corpora.content(project) == corpora.content(clean)


def test_a_reader_does_without_a_damaged_cache(build_wiki):
    project = build_wiki(FILES, ACCESS)
    file = Home(project.home).step_cache
    data = file.read_bytes()
    file.write_bytes(data[: len(data) // 3].ljust(len(data), b"\0"))
    assert "Postbox" in project.wiki(principals=["user:1"]).page("Sending mail").markdown


def test_pages_that_were_deleted_come_back_although_nothing_changed(build_wiki):
    project = build_wiki(FILES)
    before = corpora.content(project)
    for path in (project.home / "pages").rglob("*.md"):
        path.unlink()
    assert not project.build().published
    assert corpora.content(project) == before


def test_a_new_concept_runs_no_document_that_has_its_letters_only_inside_a_word(build_wiki, ran):
    project = build_wiki(FILES)
    ran.clear()
    project.build({"post.md": "# Post\n\nPost is a service that keeps letters.\n"})
    assert project.column("SELECT kind FROM entities WHERE name = 'Post'") == ["concept"]
    assert [ran[step] for step in (sightings, gathered_claims)] == [1, 1]


def test_adding_a_concept_that_was_found_already_runs_no_document(build_wiki, ran):
    project = build_wiki(FILES | {"five.md": "# Newsletters\n\nWrite yours in Postbox.\n"})
    assert project.column("SELECT len(doc_ids) FROM entities WHERE name = 'Postbox'") == [3]
    decisions.record(Home(project.home), "entity", subjects=("Postbox",))
    ran.clear()
    project.build()
    assert [ran[step] for step in (weighed, named_in, gathered_claims)] == [1, 0, 0]


def test_a_name_is_weighed_from_a_row_for_each_batch_of_documents(build_wiki, monkeypatch):
    monkeypatch.setattr("wiki_pipeline.link.concepts.batches._BATCHES", 2)
    project = build_wiki(
        {f"{number}.md": f"# Mail {number}\n\nWe send {number} through Postbox.\n" for number in range(20)}
    )
    home = Home(project.home)
    with clusters.step_cache(home.step_cache, home.vocabulary) as cache:
        rows = cache.tables.where(Usage, key="postbox")
    assert (len(rows), sum(len(row.doc_ids) for row in rows)) == (2, 20)
    assert (sum(row.times for row in rows), [len(row.sentences) for row in rows]) == (20, [3, 3])


def test_a_new_document_elsewhere_leaves_a_versioned_manual_alone(build_wiki, ran):
    project = build_wiki(
        FILES | {f"ledger/{folder}/setup.md": "# Setup\n\nInstall it.\n" for folder in ("v1.0", "current")}
    )
    assert project.column("SELECT path FROM documents WHERE status = 'archived'") == ["ledger/v1.0/setup.md"]
    ran.clear()
    project.build({"new.md": "# New\n\nSomething new.\n"})
    assert ran[manuals] == 0


@pytest.mark.parametrize("settings", ["", ACCESS], ids=["open", "pages for fewer readers"])
def test_an_edit_of_prose_leaves_the_warehouse_alone(build_wiki, ran, monkeypatch, settings):
    project = build_wiki(FILES | {"shop.sql": "CREATE TABLE shop.order_lines (id INT);"}, settings)
    enriched, enrich = [], enrichment.enrich
    monkeypatch.setattr(enrichment, "enrich", lambda *given: enriched.append(1) or enrich(*given))
    edges = "SELECT asset_id FROM asset_edges WHERE kind = 'describes'"
    ran.clear()
    project.build({"one.md": FILES["one.md"] + "\nEach is in order_lines or in old_lines.\n"})
    assert (ran[discovery.assembled], ran[discovery.described], len(enriched)) == (0, 1, 0)
    assert project.column(edges) == ["shop.order_lines"]

    ran.clear()
    project.build({"shop.sql": "CREATE TABLE shop.old_lines (id INT);"})
    assert (ran[discovery.described], len(enriched)) == (2, 1)
    assert project.column(edges) == ["shop.old_lines"]

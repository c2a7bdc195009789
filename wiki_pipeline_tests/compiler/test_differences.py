"""Reading only the shards that differ gives what reading everything gives. Here each row is a shard."""

import subprocess

import duckdb
import pytest
from msgspec.structs import replace

from wiki_pipeline.compiler import checks, compile_log, copies
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.home import Home
from wiki_pipeline.query.versions.changes import Comparison
from wiki_pipeline.sql import database
from wiki_pipeline.store import differences, versions
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.tables import all_tables
from wiki_pipeline.store.tables.corpus import Chunk, Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Entity, Mention, Relation
from wiki_pipeline.store.tables.ledger import Change
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline_tests.wikis import Project

LEDGER = "# ledger\n\nThe ledger is a service that records payments. "
VAULT = "# vault\n\nThe vault is a service that keeps keys. The vault depends on the disk-array.\n"
EDITS = [
    {
        "ledger.md": f"{LEDGER}The ledger depends on the vault.\n",
        "mailer.md": "# mailer\n\nThe mailer is a service that sends mail. The ledger depends on the vault.\n",
        "vault.md": VAULT,
    },
    {"ledger.md": f"{LEDGER}The ledger calls the mailer.\n"},
    {"mailer.md": None, "vault.md": None, "keys/vault.md": VAULT, "queue.md": "# queue\n\nThe queue is a tool.\n"},
]


def in_pieces(store, manifest, **changed):
    tables, stored = versions.tables_of(store, manifest), {}
    for name, table in all_tables().items():
        rows = changed.get(name, tables.rows(table))
        pieces = (versions.with_tables(store, Manifest(), {table: [row]})[0].tables[name] for row in rows)
        stored[name] = StoredTable(tuple(file for piece in pieces for file in piece.files), len(rows))
    return replace(manifest, tables=stored)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pieces"))
    home = Home(project.home)
    numbers = [project.build(files).version for files in EDITS]
    return home, [in_pieces(home.store, versions.manifest_at(home.store, number)) for number in numbers]


@pytest.mark.parametrize(("old", "new"), [(0, 1), (1, 2), (2, 0)])
def test_a_comparison_is_that_of_the_whole_tables(built, old, new):
    home, manifests = built
    pair = manifests[old], manifests[new]
    quick = Comparison(*differences.sides(home.store, *pair))
    whole = Comparison(*(differences.Side(versions.tables_of(home.store, one)) for one in pair))
    assert whole.relations() or whole.entities()
    assert (set(quick.entities()), set(quick.relations())) == (set(whole.entities()), set(whole.relations()))


@pytest.mark.parametrize(
    ("check", "table", "spoil", "message"),
    [
        ("exact_spans", Document, lambda rows: [replace(rows[0], text=f" {rows[0].text}"), *rows[1:]], "not quote"),
        ("exact_spans", Document, lambda rows: rows[1:], "not quote"),
        ("exact_spans", Claim, lambda rows: [replace(rows[0], quote="other"), *rows[1:]], "not quote"),
        ("unique_keys", Entity, lambda rows: [*rows, replace(rows[0], name="other")], "entities has 2 rows"),
        ("links", Section, lambda rows: rows[1:], "claims.section_id"),
        ("links", Chunk, lambda rows: [], "mentions.chunk_id"),
        ("links", Mention, lambda rows: [*rows, replace(rows[0], chunk_id="none")], "mentions.chunk_id"),
        ("links", Claim, lambda rows: [row for row in rows if row.kind != "relation"], "relations.claim_id"),
        ("links", Relation, lambda rows: [replace(rows[0], inferred=False, claim_id=None)], "relations.claim_id"),
        ("links", Relation, lambda rows: [replace(rows[0], object_id="none")], "relations.object_id"),
        ("links", Page, lambda rows: [row for row in rows if row.title != "vault"], "links_resolve"),
    ],
)
def test_a_check_finds_what_a_change_breaks_in_shards_that_stay(built, check, table, spoil, message):
    home, (passed, following, _) = built
    rows = spoil(list(versions.tables_of(home.store, passed).rows(table)))
    spoilt = versions.with_tables(home.store, Manifest(), {table: rows})[0].tables
    find = checks.CHECKS[check].find_problems
    assert not find(Build(home, "id"), passed, following)
    assert message in " ".join(find(Build(home, "id"), passed, replace(passed, tables=passed.tables | spoilt)))


def copied(home):
    with duckdb.connect(home.path / database.FILE, read_only=True) as client:
        names = client.sql("SELECT table_name, comment FROM duckdb_tables()").fetchall()
        tables = {name: sorted(map(repr, client.table(name[0]).fetchall())) for name in names}
    return tables, {path: path.read_text() for path in (home.path / "pages").rglob("*.md")}


def test_copies_that_are_brought_up_to_date_equal_new_ones(built, monkeypatch):
    home, manifests = built
    monkeypatch.setattr(copies, "_LARGE_SHARE", 1)
    for manifest in (*manifests, manifests[0]):
        log = versions.tables_of(home.store, versions.current(home.store)).rows(Change)
        manifest = compile_log.extended(home.store, manifest, compile_log.changes_in(home.store, manifest))
        assert set(log) <= set(versions.tables_of(home.store, manifest).rows(Change))
        manifest = versions.as_next_version(home.store, manifest, "build")
        versions.publish(home.store, manifest, manifest)
        with monkeypatch.context() as patch:
            patch.setattr(database, "_define", None)  # with which the file would be made anew
            next((home.path / "pages" / "en").glob("*.md")).unlink()
            assert not copies.update(home).notices
        updated = copied(home)
        assert not subprocess.check_output(["git", "-C", home.path / "pages", "status", "--porcelain"])
        (home.path / ".checked-out").unlink()
        assert not copies.update(home).written
        assert copied(home) == updated


def test_what_a_client_wrote_into_the_database_does_not_outlast_a_build(build_wiki):
    project = build_wiki(EDITS[0])
    with duckdb.connect(project.home / database.FILE) as client:
        client.execute("DELETE FROM documents")
    project.build(EDITS[1])
    with duckdb.connect(project.home / database.FILE, read_only=True) as client:
        assert len(client.table("documents")) == 3

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Event

import msgspec
import pytest

from wiki_pipeline.store import versions
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shard_reader import ShardReader
from wiki_pipeline.store.shards import write_table
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.store.tables.row import Row
from wiki_pipeline.store.tableset import Tables


def documents(count):
    return [
        Document(
            f"doc{n}",
            f"it's {n}.md",
            "标题",
            "subject",
            "zh",
            f"{n} " * 2000,
            modified_at=datetime(2020, 1, 2, 3, 4, tzinfo=UTC),
            tags=("a", "b"),
            front_matter={"nested": {"list": [1, None]}},
        )
        for n in range(count)
    ]


def write(store, rows):
    return versions.with_tables(store, Manifest(), {Document: rows})[0]


@pytest.mark.parametrize("count", [0, 1, 300])
def test_rows_come_back_as_they_were_and_in_order(tmp_path, count):
    store, rows = Store(tmp_path), documents(count)
    manifest = write(store, rows)
    assert versions.tables_of(store, manifest).where(Document, path="it's 0.md") == rows[:1]
    assert list(versions.tables_of(store, manifest).rows(Document)) == rows


def test_a_large_table_comes_back_with_the_same_types(tmp_path):
    store, (full,) = Store(tmp_path), documents(1)
    bare = Document("", "a.md", "", "", "en", "")
    chunks = [Chunk(f"c{n}", "s", "d", "text", n, n + 1, page=n % 2 or None) for n in range(6000)]
    rows = [msgspec.structs.replace(full if n % 2 else bare, doc_id=f"d{n}", text="\0") for n in range(6000)]
    manifest = versions.with_tables(store, Manifest(), {Document: rows, Chunk: chunks})[0]
    read = versions.tables_of(store, manifest)
    assert list(map(repr, [*read.rows(Document), *read.rows(Chunk)])) == list(map(repr, [*rows, *chunks]))


def test_look_ups_agree_with_the_rows_and_leave_other_shards_unread(tmp_path):
    store = Store(tmp_path)
    rows = [msgspec.structs.replace(row, subject=f"s{n % 20}") for n, row in enumerate(documents(1000))]
    manifest = write(store, rows)
    by_subject, by_key = versions.tables_of(store, manifest), versions.tables_of(store, manifest)
    assert [by_key.get(Document, f"doc{n}") for n in range(3)] == rows[:3]
    for n in range(20):
        assert by_subject.where(Document, subject=f"s{n}") == rows[n::20]
    assert not by_subject.where(Document, subject="none")
    store.local(manifest.tables["documents"].files[-1]).unlink()
    assert [by_key.get(Document, f"doc{n}") for n in range(500)] == rows[:500]


def test_look_ups_give_the_same_rows_after_a_prefetch_and_read_nothing_more(tmp_path):
    store = Store(tmp_path)
    rows = [msgspec.structs.replace(row, subject=f"it's {n % 20}") for n, row in enumerate(documents(1000))]
    manifest = write(store, rows)
    tables = versions.tables_of(store, manifest)
    tables.prefetch(Document, "subject", ["it's 3", "it's 7", "none", "\0"])
    store.delete(manifest.tables["documents"].files)
    assert [tables.where(Document, subject=one) for one in ("it's 3", "it's 7", "none")] == [
        rows[3::20],
        rows[7::20],
        [],
    ]


def test_some_columns_of_some_rows_are_the_same_from_shards_and_from_memory(tmp_path):
    store = Store(tmp_path)
    rows = [msgspec.structs.replace(row, subject=f"it's {n % 20}") for n, row in enumerate(documents(1000))]
    for tables in (versions.tables_of(store, write(store, rows)), Tables({Document: rows})):
        assert tables.select(Document, "doc_id", subject=["it's 3"]) == [(row.doc_id,) for row in rows[3::20]]
        assert not tables.select(Document, "doc_id", subject=["none"])
        assert not tables.select(Document, "doc_id", subject=[])
        assert sorted(tables.select(Document, "path", doc_id=["doc7", "doc3"])) == [("it's 3.md",), ("it's 7.md",)]
        many = ["it's 3.md", "it's 7.md", *(f'[no, "such\\ {n}' for n in range(6000))]
        assert tables.select(Document, "doc_id", path=many) == [("doc3",), ("doc7",)]


def test_a_prefetch_of_many_values_keeps_each_ones_rows_in_order(tmp_path):
    store = Store(tmp_path)
    rows = [Chunk(f"c{n}", f"s{n % 12}", "d" * 100, "text", n, n + 1) for n in range(120_000)]
    manifest = versions.with_tables(store, Manifest(), {Chunk: rows})[0]
    tables, sections = versions.tables_of(store, manifest), [f"s{n}" for n in range(10)]
    tables.prefetch(Chunk, "section_id", sections)
    assert len(manifest.tables["chunks"].files) > 10
    assert all(tables.where(Chunk, section_id=one) == rows[n::12] for n, one in enumerate(sections))


def test_a_version_scans_no_shard_that_another_has_loaded(tmp_path):
    store, rows = Store(tmp_path), documents(1000)
    manifest = write(store, rows)
    old, new = versions.tables_of(store, manifest), versions.tables_of(store, manifest)
    assert [old.get(Document, row.doc_id) for row in rows] == rows
    assert [new.get(Document, row.doc_id) for row in rows[:2]] == rows[:2]
    store.delete(manifest.tables["documents"].files[:-1])
    assert [new.get(Document, row.doc_id) for row in rows[:500]] == rows[:500]


def test_a_slow_look_up_structure_is_made_once_and_keeps_no_other_waiting():
    tables, begun, may_end, made = Tables(), Event(), Event(), []

    def slow(_):
        made.append(begun.set())
        return may_end.wait(60)

    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(tables.memo, slow) for _ in range(3)]
        assert begun.wait(60)
        tables.memo(lambda _: may_end.set())
    assert [one.result() for one in waiting] == [True] * 3
    assert len(made) == 1


def test_a_version_costs_about_its_difference(tmp_path):
    store, rows = Store(tmp_path), documents(1000)
    before = write(store, rows).tables["documents"].files
    rows[500] = msgspec.structs.replace(rows[500], text="edited")
    after = write(store, rows).tables["documents"].files
    assert len(before) > 4
    assert len(set(after) - set(before)) == 1


def test_a_write_is_checked_against_the_tables_declaration(tmp_path):
    with pytest.raises(ValueError, match=r"documents\.title is declared without nulls"):
        write(Store(tmp_path), [msgspec.structs.replace(documents(1)[0], title=None)])


class Before(Row, frozen=True):
    table, key = "notes", ("name",)
    name: str


class After(Before, frozen=True):
    text: str = "it's"
    count: int | None = 7
    share: float = 0.1
    flag: bool = True
    absent: str | None = None
    time: datetime = datetime(2020, 1, 2, tzinfo=UTC)
    none: tuple[str, ...] = ()
    words: tuple[str, ...] = ("a, 'b'", "NULL", "", "[\\")
    fields: dict[str, str] = {}


def test_rows_from_before_a_column_hold_its_default(tmp_path):
    store = Store(tmp_path)
    reader = ShardReader(store, {"notes": write_table(store, Before, [Before("old")])[0]})
    assert reader.where(After, text="it's") == [After("old")]
    assert reader.arrow(After, "count", "name").to_pylist() == [{"count": 7, "name": "old"}]
    assert repr(reader.rows(After)) == repr([After("old")])


def test_a_table_never_mixes_shards_from_before_and_after_a_column(tmp_path):
    store, names = Store(tmp_path), [f"{n} " * 2000 for n in range(600)]
    old = write_table(store, Before, list(map(Before, names)))[0]
    kept = ShardReader(store, {"notes": old}).rows(After)
    new = write_table(store, After, [*kept, After("new")])[0]
    assert len(old.files) > 1 and set(old.files).isdisjoint(new.files)


def test_a_shard_that_was_lost_is_written_again(tmp_path):
    store = Store(tmp_path)
    stored, rows = write_table(store, Document, documents(600))
    store.local(stored.files[1]).unlink()
    assert write_table(store, Document, rows)[0] == stored
    assert store.local(stored.files[1]).exists()

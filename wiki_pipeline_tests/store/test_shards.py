import random
from datetime import UTC, datetime

import msgspec
import pytest

from wiki_pipeline.store import versions
from wiki_pipeline.store.cutting import LazyShard
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest, StoredTable
from wiki_pipeline.store.shards import ShardReader, write_recipes, write_table
from wiki_pipeline.store.tables.corpus import Chunk, Document
from wiki_pipeline.store.tables.row import Row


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


def test_a_version_costs_about_its_difference(tmp_path):
    store, rows = Store(tmp_path), documents(1000)
    before = write(store, rows).tables["documents"].files
    rows[500] = msgspec.structs.replace(rows[500], text="edited")
    after = write(store, rows).tables["documents"].files
    assert len(before) > 10
    assert len(set(after) - set(before)) == 1


def test_a_write_is_checked_against_the_tables_declaration(tmp_path):
    with pytest.raises(ValueError, match=r"documents\.title is declared without nulls"):
        write(Store(tmp_path), [msgspec.structs.replace(documents(1)[0], title=None)])


@pytest.mark.parametrize("seed", range(4))
def test_an_earlier_version_changes_no_shards_name(tmp_path, seed):
    chance, store, spare = random.Random(seed), Store(tmp_path / "reusing"), documents(1300)
    stored, rows = write_table(store, Document, spare[:600])
    for step in range(8):
        changed, at = list(rows), chance.randrange(len(rows))
        end = at + chance.choice([1, 1, 90])
        changed[at:end] = chance.choice(
            [
                [],
                [msgspec.structs.replace(row, text="edited") for row in changed[at:end]],
                [msgspec.structs.replace(row, text=row.text * 20) for row in changed[at:end]],
                [*changed[at:end], *spare[600 + step * 80 :][:80]],
                changed[at:end][::-1],
            ]
        )
        stored, rows = write_table(store, Document, changed, stored)
        assert stored == write_table(Store(tmp_path / "fresh"), Document, changed)[0]


def test_a_value_that_is_equal_but_of_another_type_is_stored(tmp_path):
    store = Store(tmp_path)
    earlier, held = write_table(store, Document, documents(600))
    rows = list(held)
    rows[300] = msgspec.structs.replace(rows[300], front_matter={"nested": {"list": [True, None]}})
    stored = write_table(store, Document, rows, earlier)[0]
    assert ShardReader(store, {"documents": stored}).rows(Document)[300].front_matter["nested"]["list"][0] is True


def test_shards_of_another_layout_are_not_carried_on(tmp_path):
    store = Store(tmp_path)
    today = write_table(store, Document, documents(600))[0]
    old = StoredTable(tuple(name.replace(".parquet", "-old.parquet") for name in today.files), today.rows)
    for name, old_name in zip(today.files, old.files, strict=True):
        store.local(name).rename(store.local(old_name))
    rows = ShardReader(store, {"documents": old}).rows(Document)
    assert write_table(store, Document, rows, old)[0] == today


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
    assert repr(reader.rows(After)) == repr([After("old")])


def test_a_table_never_mixes_shards_from_before_and_after_a_column(tmp_path):
    store, names = Store(tmp_path), [f"{n} " * 2000 for n in range(600)]
    old = write_table(store, Before, list(map(Before, names)))[0]
    kept = ShardReader(store, {"notes": old}).rows(After)
    new = write_table(store, After, [*kept, After("new")], old)[0]
    assert len(old.files) > 1 and set(old.files).isdisjoint(new.files)
    old, new = (
        write_recipes(store, kind, [LazyShard("same", lambda kind=kind: [kind("a")])]) for kind in (Before, After)
    )
    assert old.files != new.files


def test_a_shard_that_was_lost_is_written_again(tmp_path):
    store = Store(tmp_path)
    stored, rows = write_table(store, Document, documents(600))
    store.local(stored.files[1]).unlink()
    assert write_table(store, Document, rows, stored)[0] == stored
    assert store.local(stored.files[1]).exists()


def test_a_shard_is_made_once_for_its_inputs(tmp_path):
    store, rows, made = Store(tmp_path), documents(5), []

    def recipe(inputs, part):
        return LazyShard(inputs, lambda: made.append(inputs) or part)

    write_recipes(store, Document, [recipe("a", rows[:2]), recipe("b", []), recipe("c", rows[2:3])])
    stored = write_recipes(store, Document, [recipe("a", rows[:2]), recipe("b", []), recipe("d", rows[2:])])
    assert (made, stored.rows) == (["a", "b", "c", "d"], 5)
    assert list(ShardReader(store, {"documents": stored}).rows(Document)) == rows

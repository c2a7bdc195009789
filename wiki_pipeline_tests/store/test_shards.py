from datetime import UTC, datetime

import msgspec
import pytest

from wiki_pipeline.store import versions
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.corpus import Document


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

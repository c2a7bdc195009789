"""What each reader would otherwise work out for the whole wiki, kept in one file in a Lance table's folder.

It has the term counts of the rows that the table began with, and the names of that time as search terms. A reader
adds what has come since, or everything if the file is missing.
"""

from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from wiki_pipeline.index.lance import PassageTable
from wiki_pipeline.index.names import Written
from wiki_pipeline.index.postings import count_terms
from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Entity
from wiki_pipeline.store.tableset import Tables


def load(table: PassageTable) -> dict[str, pa.Array]:
    """Mapped, so only what is used is read."""
    with suppress(OSError, pa.ArrowInvalid), pa.memory_map(str(_path(table))) as file:
        row = pa.ipc.open_file(file).get_batch(0)
        return {name: row[name].values for name in row.column_names}
    return {}


def ensure(table: PassageTable, tables: Tables) -> None:
    if load(table):
        return
    names = Written.of(tables.arrow(Document, "path", "title"), tables.arrow(Entity, "name", "aliases"))
    arrays = count_terms(table.as_created().read(["terms"])) | names.phrases({})
    row = pa.record_batch({name: pa.LargeListArray.from_arrays([0, len(one)], one) for name, one in arrays.items()})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, row.schema) as writer:
        writer.write(row)
    write_whole(_path(table), sink.getvalue(), durable=True)


def _path(table: PassageTable) -> Path:
    return table.path / "prepared.arrow"

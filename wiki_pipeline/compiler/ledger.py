"""The last build's account of the files, read by place, and the places at which it may be out of date."""

from collections.abc import Collection, Sequence

from wiki_pipeline.store.files import Store
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shard_reader import ShardReader
from wiki_pipeline.store.tables.corpus import place_of
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import R, Tables

#: None stands for all.
Places = Collection[str] | None


def not_read(store: Store, manifest: Manifest | None) -> list[BuiltFile]:
    """The files that failed, whole or in part, were not reached, or turned out to be no documents."""
    reader = ShardReader(store, manifest.tables if manifest else {})
    return reader.matching(BuiltFile, "failure <> '' OR skipped <> '' OR NOT settled")


def dirty_places(files: Sequence[ListedFile], last: Tables, unread: Sequence[BuiltFile]) -> set[str]:
    """Of the files that were not read, or are listed otherwise than in the last build."""
    then = {place_of(file): file for file in last.rows(ListedFile)}
    others = [file for file in files if then.pop(place_of(file), None) != file]
    return {*then, *map(place_of, (*unread, *others))}


def rows_at(tables: Tables, table: type[R], places: Places) -> Sequence[R]:
    """In order of place."""
    if places is None:
        return tables.rows(table)
    paths = {place: place.partition("\0")[2] for place in sorted(places)}
    tables.prefetch(table, "path", paths.values())
    return [row for place, path in paths.items() for row in tables.where(table, path=path) if place_of(row) == place]


def files_at(files: Sequence[ListedFile], places: Places) -> Sequence[ListedFile]:
    return [file for file in files if places is None or place_of(file) in places]


def last_made_of(file: ListedFile, last: Tables) -> BuiltFile | None:
    return next((row for row in last.where(BuiltFile, path=file.path) if row.source == file.source), None)

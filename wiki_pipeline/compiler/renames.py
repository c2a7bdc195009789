"""Which document each file was in the last build, so that ids and last good content follow a rename."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import Tables

Place = tuple[str, str]


def identity(file: ListedFile) -> str:
    return file.page_id or file.revision


def predecessors(files: Sequence[ListedFile], last: Tables) -> list[BuiltFile | None]:
    """A file with the content of one that moved away is that one. Any other is the one that had its path."""
    was = {(file.source, file.path): identity(file) for file in last.rows(ListedFile)}
    now = {(file.source, file.path): identity(file) for file in files}
    displaced = {content for place, content in was.items() if now.get(place) != content}
    moved_away: dict[str, list[Place]] = defaultdict(list)
    for place, content in was.items():
        # A path that holds new text was edited, even if a copy of its old text turns up elsewhere.
        if place not in now or (now[place] != content and now[place] in displaced):
            moved_away[content].append(place)

    origins: dict[Place, Place] = {}
    for place, content in now.items():
        if was.get(place) != content and (candidates := moved_away.get(content)):
            name = PurePosixPath(place[1]).name
            same_name = (at for at, (_, path) in enumerate(candidates) if PurePosixPath(path).name == name)
            origins[place] = candidates.pop(next(same_name, 0))
    taken = set(origins.values())
    built = {(file.source, file.path): file for file in last.rows(BuiltFile)}
    origins |= {place: place for place in now if place not in origins and place not in taken}
    return [built.get(origins[place]) if place in origins else None for place in now]

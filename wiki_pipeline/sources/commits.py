"""When files were last changed, as the Git repository around them tells it. A checkout resets their own times."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from stat import S_ISDIR

from dulwich.diff_tree import tree_changes
from dulwich.errors import ChecksumMismatch, FileFormatException, NotGitRepository, NotTreeError
from dulwich.object_store import tree_lookup_path
from dulwich.objects import Blob, Commit, ObjectID, SubmoduleEncountered
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

_NO_HISTORY = (
    NotGitRepository,
    UnsupportedExtension,
    UnsupportedVersion,
    ChecksumMismatch,
    FileFormatException,
    KeyError,  # no commit yet, or a partial clone
    OSError,
    ValueError,
)
_TREES_KEPT = 64


def commit_times(folder: str, paths: Collection[str]) -> dict[str, datetime]:
    """For the files that are as they were committed: the time of the commit that gave each its content."""
    times: dict[str, datetime] = {}
    try:
        with Repo.discover(folder) as repository:
            for path, time in _History(repository, Path(folder)).times(paths):
                times[path] = datetime.fromtimestamp(time, UTC)
    except _NO_HISTORY:
        pass  # the rest keep their own times
    return times


def is_in_a_repository(folder: str) -> bool:
    with suppress(*_NO_HISTORY), Repo.discover(folder):
        return True
    return False


class _History:
    def __init__(self, repository: Repo, folder: Path) -> None:
        self._repository, self._folder = repository, folder
        self._prefix = "/".join(folder.relative_to(Path(repository.path).resolve()).parts).encode()
        self._load = lru_cache(_TREES_KEPT)(repository.__getitem__)

    def times(self, paths: Collection[str]) -> Iterator[tuple[str, int]]:
        """One walk along first parents, which ends when every file has its time. A move is no change."""
        store, shallow = self._repository.object_store, self._repository.get_shallow()
        commit = self._commit(self._repository.head())
        tree = self._tree(commit)
        wanted = {path.encode(): [path] for path in paths if self._is_as_committed(path, tree)}
        while wanted:
            parent = self._commit(commit.parents[0]) if commit.parents and commit.id not in shallow else None
            before = self._tree(parent) if parent else None
            changes = list(tree_changes(store, before, tree)) if before != tree else []
            removed = {change.old.sha: change.old.path for change in changes if change.old}
            arrived = (change.new for change in changes if change.new and change.new.path in wanted)
            for new, names in [(new, wanted.pop(new.path)) for new in arrived]:  # all at once, since two may swap
                if new.sha in removed:
                    wanted.setdefault(removed[new.sha], []).extend(names)
                else:
                    yield from ((name, commit.author_time) for name in names)
            if parent is None:
                return
            commit, tree = parent, before

    def _commit(self, sha: ObjectID) -> Commit:
        commit = self._repository[sha]
        assert isinstance(commit, Commit)
        return commit

    def _tree(self, commit: Commit) -> ObjectID | None:
        """The folder as it was then."""
        mode, sha = self._entry(commit.tree, self._prefix)
        return sha if S_ISDIR(mode) else None

    def _entry(self, tree: ObjectID | None, path: bytes) -> tuple[int, ObjectID | None]:
        """Its mode and content, if the tree has it."""
        with suppress(KeyError, NotTreeError, SubmoduleEncountered):
            if tree:
                return tree_lookup_path(self._load, tree, path)
        return 0, None

    def _is_as_committed(self, path: str, tree: ObjectID | None) -> bool:
        _, sha = self._entry(tree, path.encode())
        if sha is None or not (self._folder / path).is_file():
            return False
        data = (self._folder / path).read_bytes()
        # Git may have changed the line ends on checkout.
        return sha == Blob.from_string(data).id or sha == Blob.from_string(data.replace(b"\r\n", b"\n")).id

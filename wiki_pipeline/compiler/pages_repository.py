"""`pages/`: the current version's Markdown, in a Git repository with a commit and a tag for each version."""

import hashlib
import os
import shutil
import stat
import struct
from binascii import unhexlify
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from dulwich.index import commit_tree
from dulwich.object_store import iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.manifest import Manifest

_AUTHOR = b"wiki-pipeline <wiki-pipeline@localhost>"
_FILE_MODE = stat.S_IFREG | 0o644
_MAIN = Ref(b"refs/heads/main")
_OBJECTS_WORTH_A_PACK = 100


class Checkout(NamedTuple):
    written: int
    notices: list[str]


class Since(NamedTuple):
    """What became of the files of `last_tree`."""

    #: Those that are gone, unless they are given again. All others stay.
    gone: Collection[str]
    #: When they were checked out, in nanoseconds. One that stays, and was not touched since, is not read.
    time: int


def last_tree(home: Path) -> str | None:
    """Of the last version in the history of what is checked out."""
    with _open(home / "pages") as repo:
        tree = _tree(repo, ours=True)
        return tree.decode() if tree else None


def check_out(home: Path, manifest: Manifest, files: Mapping[str, bytes], since: Since | None = None) -> Checkout:
    """Safe to repeat, and to interrupt at any point. The caller holds the home's lock."""
    folder = home / "pages"
    blobs = {path: Blob.from_string(data) for path, data in files.items()}
    with _open(folder) as repo:
        ours, checked_out = _tree(repo, ours=True), _tree(repo, ours=False)
        before = _files(repo, ours)
        kept = {path: before[path] for path in before.keys() - since.gone - blobs.keys()} if since else {}
        for path in _touched(folder, kept, since.time) if since else ():
            blobs[path] = Blob.from_string(repo[kept.pop(path)].as_raw_string())
        now = kept | {path: blob.id for path, blob in blobs.items()}
        replaced = {path: before[path] for path in before.keys() - kept.keys()}
        checkout = _write_files(folder, home / "hand-edits" / f"before-v{manifest.version}", replaced, blobs)
        new = [blob for path, blob in blobs.items() if before.get(path) != blob.id]
        if len(new) >= _OBJECTS_WORTH_A_PACK:
            repo.object_store.add_objects(list({blob.id: (blob, None) for blob in new}.values()))
        else:
            for blob in new:
                repo.object_store.add_object(blob)
        others = {} if checked_out == ours else _files(repo, checked_out)
        checkout.notices.extend(
            f"pages/{path} is no page of the wiki. It stays in the folder, and this version's commit leaves it out."
            for path in sorted(others.keys() - before.keys() - now.keys())
        )
        _commit(repo, manifest, now)
    return checkout


def _touched(folder: Path, paths: Collection[str], since: int) -> list[str]:
    def is_touched(path: str) -> bool:
        try:
            found = os.stat(f"{folder}/{path}")  # noqa: PTH116 - a Path for each page would take three times as long
        except OSError:
            return True
        return max(found.st_mtime_ns, found.st_ctime_ns) >= since

    return sorted(filter(is_touched, paths))


def _open(folder: Path) -> Repo:
    git = folder / ".git"
    if not git.exists():
        # Made aside and moved in, because half a repository could not be opened again.
        scratch = folder / ".new"
        if scratch.exists():
            shutil.rmtree(scratch)
        scratch.mkdir(parents=True)
        Repo.init(scratch, default_branch=b"main").close()
        (scratch / ".git").rename(git)
        scratch.rmdir()
    for lock in [*git.glob("*.lock"), *git.glob("refs/**/*.lock"), *git.glob("objects/*/*.lock")]:
        lock.unlink()  # left by a build that was killed
    return Repo(folder)


def _tree(repo: Repo, *, ours: bool) -> ObjectID | None:
    """That of the commit that is checked out or, with `ours`, of the last version that it builds on."""
    _, head = repo.refs.follow(HEADREF)
    history = (entry.commit for entry in repo.get_walker([head])) if head else ()
    return next((commit.tree for commit in history if not ours or commit.author == _AUTHOR), None)


def _files(repo: Repo, tree: ObjectID | None) -> dict[str, ObjectID]:
    entries = iter_tree_contents(repo.object_store, tree)
    return {entry.path.decode(): entry.sha for entry in entries if entry.path and entry.sha}


def _write_files(folder: Path, aside: Path, before: dict[str, ObjectID], blobs: dict[str, Blob]) -> Checkout:
    written, notices = 0, []
    # Removals first: on some systems a page that changes only its letter case is the same file.
    for path in [*sorted(before.keys() - blobs.keys()), *blobs]:
        file, blob = folder / path, blobs.get(path)
        found = file.read_bytes() if file.is_file() else None
        if found == (blob.data if blob else None):
            continue
        if found is not None and Blob.from_string(found).id != before.get(path):
            if blob and blob.id == before.get(path):
                notices.append(f"pages/{path} was edited by hand. To make the edit last, make it in the source.")
                continue
            write_whole(aside / path, found, durable=True)
            notices.append(f"pages/{path} was edited by hand and has changed. The edit is in {aside / path}.")
        if blob:
            write_whole(file, blob.data)
            written += 1
        else:
            _remove(file, folder)
    return Checkout(written, notices)


def _remove(file: Path, folder: Path) -> None:
    file.unlink()
    for parent in file.parents:
        if parent == folder or any(parent.iterdir()):
            break
        parent.rmdir()


def _commit(repo: Repo, manifest: Manifest, files: dict[str, ObjectID]) -> None:
    if len(repo.refs.follow(HEADREF)[0]) == 1:  # someone checked out an old version to look at it
        repo.refs.set_symbolic_ref(HEADREF, _MAIN)
    tag = Ref(f"refs/tags/v{manifest.version}".encode())
    entries = sorted((path.encode(), blob, _FILE_MODE) for path, blob in files.items())
    tree = commit_tree(repo.object_store, entries)
    commit = repo[tag] if tag in repo.refs else None
    if not isinstance(commit, Commit) or commit.tree != tree:
        assert manifest.created_at
        _, head = repo.refs.follow(HEADREF)
        commit = Commit()
        commit.tree = tree
        commit.parents = [head] if head else []
        commit.author = commit.committer = _AUTHOR
        commit.author_time = commit.commit_time = int(manifest.created_at.timestamp())
        commit.author_timezone = commit.commit_timezone = 0
        commit.message = f"Version {manifest.version}: {manifest.cause}\n".encode()
        repo.object_store.add_object(commit)
        repo.refs[tag] = commit.id
    repo.refs[HEADREF] = commit.id
    write_whole(Path(repo.index_path()), _index(entries))


def _index(entries: list[tuple[bytes, ObjectID, int]]) -> bytes:
    """Git's index, in format 2. Dulwich takes ten times as long to write one.

    With no times or sizes recorded, Git compares the contents, and so shows a page that was edited by hand.
    """
    data = struct.pack(">4sII", b"DIRC", 2, len(entries)) + b"".join(
        struct.pack(">24xI12x20sH", mode, unhexlify(blob), len(path)) + path + bytes(8 - (len(path) + 62) % 8)
        for path, blob, mode in entries
    )
    return data + hashlib.sha1(data, usedforsecurity=False).digest()

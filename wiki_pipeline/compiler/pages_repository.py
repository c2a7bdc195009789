"""`pages/`: the current version's Markdown, in a Git repository with a commit and a tag for each version."""

import shutil
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dulwich.index import Index, IndexEntry, commit_tree
from dulwich.object_store import iter_tree_contents
from dulwich.objects import Blob, Commit, ObjectID
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from wiki_pipeline.store.files import write_whole
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.pages import Page

_AUTHOR = b"wiki-pipeline <wiki-pipeline@localhost>"
_FILE_MODE = stat.S_IFREG | 0o644
_MAIN = Ref(b"refs/heads/main")
_OBJECTS_WORTH_A_PACK = 100


class Checkout(NamedTuple):
    written: int
    notices: list[str]


def check_out(home: Path, manifest: Manifest, pages: Sequence[Page], images: Mapping[str, bytes]) -> Checkout:
    """Safe to repeat, and to interrupt at any point. The caller holds the home's lock."""
    folder = home / "pages"
    blobs = {page.path: Blob.from_string(page.markdown.encode()) for page in pages}
    blobs |= {path: Blob.from_string(data) for path, data in images.items()}
    with _open(folder) as repo:
        ours, checked_out = _tree(repo, ours=True), _tree(repo, ours=False)
        before = _files(repo, ours)
        checkout = _write_files(folder, home / "hand-edits" / f"before-v{manifest.version}", before, blobs)
        new = [(blob, None) for path, blob in blobs.items() if before.get(path) != blob.id]
        if len(new) >= _OBJECTS_WORTH_A_PACK:
            repo.object_store.add_objects(list({blob.id: (blob, None) for blob, _ in new}.values()))
        else:
            for blob, _ in new:
                repo.object_store.add_object(blob)
        others = {} if checked_out == ours else _files(repo, checked_out)
        checkout.notices.extend(
            f"pages/{path} is no page of the wiki. It stays in the folder, and this version's commit leaves it out."
            for path in sorted(others.keys() - before.keys() - blobs.keys())
        )
        _commit(repo, manifest, blobs)
    return checkout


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


def _commit(repo: Repo, manifest: Manifest, blobs: dict[str, Blob]) -> None:
    if len(repo.refs.follow(HEADREF)[0]) == 1:  # someone checked out an old version to look at it
        repo.refs.set_symbolic_ref(HEADREF, _MAIN)
    tag = Ref(f"refs/tags/v{manifest.version}".encode())
    tree = commit_tree(repo.object_store, [(path.encode(), blob.id, _FILE_MODE) for path, blob in blobs.items()])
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
    index = Index(repo.index_path(), read=False)
    for path, blob in blobs.items():
        # With no times recorded, Git compares the contents, and so shows a page that was edited by hand.
        index[path.encode()] = IndexEntry(0, 0, 0, 0, _FILE_MODE, 0, 0, len(blob.data), blob.id)
    index.write()

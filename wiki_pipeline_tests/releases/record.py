"""Records a release for test_releases.py: a small home that it made, and its interface. Never redo a recording.

    git worktree add --detach /tmp/release COMMIT
    PYTHONPATH=/tmp/release .venv/bin/python wiki_pipeline_tests/releases/record.py VERSION

0.1.0 is commit aed77f18f247c0980458018003f35986b7adc498, with store format 1.
"""

import json
import runpy
import shutil
import sys
import tarfile
from pathlib import Path

from wiki_pipeline import Wiki

HERE = Path(__file__).parent
# A home remembers where its sources were, so it is made in a place that says nothing of the machine.
WORK = Path("/tmp/wiki")


def make_home():
    (WORK / "home").mkdir()
    shutil.copy(HERE / "sources" / "wiki.toml", WORK / "home")
    wiki = Wiki(WORK / "home")
    for edits in ("first", "second"):
        shutil.copytree(HERE / "sources" / edits, WORK / "source", dirs_exist_ok=True)
        wiki.build()
    wiki.decide("Ada").merge("Ledger", "Books")
    wiki.build()
    return wiki


def anonymous(member):
    """Dagster's run history names the machine and its Python, and a home works without it."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if member.name == "home/dagster" else member


def record(folder):
    folder.mkdir()
    wiki = make_home()
    with tarfile.open(folder / "home.tar.xz", "w:xz") as archive:
        for name in ("home", "source"):
            archive.add(WORK / name, name, filter=anonymous)
    # By its path, since the package of tests on PYTHONPATH is the release's.
    interface = runpy.run_path(HERE / "interface.py")["describe"](wiki)
    lines = [f"{json.dumps(name)}: {json.dumps(parts)}" for name, parts in sorted(interface.items())]
    (folder / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    WORK.mkdir()
    try:
        record(HERE / sys.argv[1])
    finally:
        shutil.rmtree(WORK)

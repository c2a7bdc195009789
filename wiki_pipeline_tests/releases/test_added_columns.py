"""A later release, made here of a copy of today's code, has more columns and tables. It opens the homes of before."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[2]
#: The stages that fill the new column. Each would rather take its rows from the last build.
FILLING = {
    "compiler/rows.py": ("chunk_id=ids.next(", 'later="filled", chunk_id=ids.next('),
    "render/files.py": ("images=images", 'images=images, later="filled"'),
}
NEW_TABLE = """
from wiki_pipeline.store.tables.row import Row

class Remark(Row, frozen=True):
    table, key, access = "remarks", ("doc_id",), "supported"
    doc_id: str
"""


def add_a_column_to_every_table(path):
    module = ast.parse(path.read_text())
    for node in module.body:
        if isinstance(node, ast.ClassDef) and ast.unparse(node.bases[0]) == "Row":
            node.body += ast.parse('later: str = "unknown"').body
    path.write_text(ast.unparse(module))


@pytest.fixture(scope="module")
def later_release(tmp_path_factory):
    """Runs that release's `wiki` command on a project, and gives its JSON."""
    folder = tmp_path_factory.mktemp("release")
    for package in ("wiki_pipeline", "dbt_like_sql"):
        shutil.copytree(ROOT / package, folder / package)
    code = folder / "wiki_pipeline"
    for path in (code / "store" / "tables").glob("*.py"):
        if path.stem != "row":
            add_a_column_to_every_table(path)
    (code / "store" / "tables" / "remarks.py").write_text(NEW_TABLE)
    for name, (old, new) in FILLING.items():
        (code / name).write_text((code / name).read_text().replace(old, new))

    def run(project, *arguments):
        command = [sys.executable, "-m", "wiki_pipeline", *arguments, "--home", project.home, "--json"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def in_the_file(project, query):
    with duckdb.connect(project.home / "wiki.duckdb", read_only=True) as copy:
        return copy.execute(query).fetchall()


def test_old_versions_are_queried_and_rolled_back_with_the_defaults(later_release, released):
    query = "SELECT later, count(*) AS n, (SELECT count(*) FROM remarks) AS remarks FROM documents GROUP BY later"
    assert later_release(released, "sql", query, "--at", "1") == [{"later": "unknown", "n": 4, "remarks": 0}]
    assert later_release(released, "rollback", "1")["version"] == 4
    assert in_the_file(released, query) == [("unknown", 4, 0)]
    assert "37" in later_release(released, "page", "Ledger", "--as", "group:sales")["markdown"]


def test_the_next_build_fills_the_column_although_no_document_changed(later_release, released):
    released.build()  # so that nothing but the columns differs from the last build
    report = later_release(released, "build")
    assert report["published"] and report["sections_extracted"] == 0
    query = "SELECT later FROM chunks UNION SELECT later FROM store.pages WHERE entity_id IS NOT NULL"
    assert later_release(released, "sql", query) == [{"later": "filled"}]
    assert later_release(released, "sql", query, "--at", "3") == [{"later": "unknown"}]
    diff = later_release(released, "diff", str(report["version"] - 1), str(report["version"]))
    assert diff["entities"] == diff["claims"] == diff["relations"] == []

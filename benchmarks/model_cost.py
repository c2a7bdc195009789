"""What a build sends to a model: `python -m benchmarks.model_cost DATA`."""

import shutil
import sys
from pathlib import Path

from benchmarks.harness import NO_VECTORS, print_table, wiki, work_folder
from wiki_pipeline_tests.fake_model import FakeModel

EDITED = "plugins/limit-count.md"
# The edit adds this. The rules do not read it, so a model is asked.
ADDED = " A quota window is a span of time in which requests are counted."


def measure(manual: Path, tiers: tuple[str, ...]) -> list[object]:
    folder = work_folder(f"model-cost-{'-'.join(tiers)}")
    shutil.rmtree(folder)  # replies that an earlier run cached would hide the cost
    source, home = shutil.copytree(manual, folder / "source"), folder / "home"
    home.mkdir()
    characters = sum(len(path.read_text("utf-8")) for path in source.rglob("*.md"))
    with FakeModel() as server:
        (home / "wiki.toml").write_text(NO_VECTORS + "".join(map(server.toml, tiers)))
        foretold = wiki(home, "build", source, "--dry-run").json()["model"]["calls"]
        wiki(home, "build", source)
        calls, sent = len(server.requests), sum(request.characters for request in server.requests)

        # After the page's first sentence, in the paragraph that its summary rests on too.
        query = f"""SELECT text, char_start + length(value) AS stop FROM claims JOIN documents USING (doc_id)
            WHERE documents.path = '{EDITED}' AND claims.kind = 'definition' ORDER BY char_start LIMIT 1"""
        (row,) = wiki(home, "sql", query).json()
        (source / EDITED).chmod(0o644)
        (source / EDITED).write_text(row["text"][: row["stop"]] + ADDED + row["text"][row["stop"] :], "utf-8")
        wiki(home, "build")
        return [" and ".join(tiers), foretold, calls, sent / characters, len(server.requests) - calls]


def main() -> None:
    manual = Path(sys.argv[1]) / "apisix/docs/en"
    header = ("Models", "Calls foretold", "Calls", "Characters sent for each of source", "Calls for one edit")
    print_table(header, [measure(manual, tiers) for tiers in (("extract",), ("extract", "compile"))])


if __name__ == "__main__":
    main()

"""Checks the faults that users reported: `python -m benchmarks.reported DATA/reported [CASE...]`.

A case is a folder with `input/` and `case.json`. The input is built with the case's `settings`. Each check
is a query (`sql`), a command (`run`) or else the build, and lists what its JSON `contains` and `lacks`.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import NO_READER, NO_VECTORS, fresh, print_table, wiki


def faults(case: Path) -> Iterator[str]:
    stated = json.loads((case / "case.json").read_text("utf-8"))
    settings = stated.get("settings", "")
    if not settings and all("sql" in check for check in stated["checks"]):
        settings = NO_VECTORS + NO_READER  # loading them takes most of a small build, and no table checked needs them
    home = fresh(f"reported/{case.name}", settings)
    try:
        built = wiki(home, "build", case / "input")
        for number, check in enumerate(stated["checks"], 1):
            command = ["sql", check["sql"]] if "sql" in check else check.get("run")
            result = wiki(home, *command) if command else built
            # Written again on one line and without escapes, as the checks quote it.
            output = json.dumps(result.json(), ensure_ascii=False).lower()
            for words in check.get("contains", ()):
                if words.lower() not in output:
                    yield f"check {number} lacks {words!r}"
            for words in check.get("lacks", ()):
                if words.lower() in output:
                    yield f"check {number} has {words!r}"
    except SystemExit as failure:  # a command that fails costs only its own case
        yield " ".join(str(failure).split())


def main(folder: Path, names: list[str]) -> int:
    known = sorted(path.parent.name for path in folder.glob("*/case.json"))
    if not known:
        raise SystemExit(f"{folder} holds no cases: each is a folder with a case.json.")
    if unknown := [name for name in names if name not in known]:
        raise SystemExit(f"No case named {', '.join(unknown)}. There are: {', '.join(known)}.")
    cases, failed = names or known, []

    def row(name: str) -> tuple[str, str, str]:
        if found := list(faults(folder / name)):
            failed.append(name)
        return name, "FAIL" if found else "pass", "; ".join(found).replace("|", "\\|")

    print_table(("Case", "Result", "Why"), map(row, cases))
    print(f"{len(cases) - len(failed)} of {len(cases)} cases pass.")
    return 1 if failed else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))

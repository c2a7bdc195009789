"""The share of labelled phrases that the readers yield: `python -m benchmarks.formats DATA`."""

import sys
from collections import Counter
from pathlib import Path

from wiki_pipeline import parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import json_lines


def main(data: Path) -> None:
    folder = data / "formats"
    labels = [row for _, row in json_lines((folder / "expect.jsonl").read_bytes(), "expect.jsonl")]
    files = (((folder / "files" / row["file"]).read_bytes(), parse.suffix_of(row["file"])) for row in labels)
    due: Counter[str] = Counter()
    found: Counter[str] = Counter()
    remarks = []
    for row, document in zip(labels, parse.read_many(files, Limits()), strict=True):
        if isinstance(document, Unreadable):
            remarks.append(f"{row['file']} is reported: {document}")
        if "scanned" in row["tags"]:
            continue
        text = "" if isinstance(document, Unreadable) else " ".join(document.text.split())
        missing = [phrase for phrase in row["contains"] if " ".join(phrase.split()) not in text]
        remarks += [f"{row['file']} lacks {phrase!r}" for phrase in missing]
        due[parse.suffix_of(row["file"])] += len(row["contains"])
        found[parse.suffix_of(row["file"])] += len(row["contains"]) - len(missing)

    print("| Format | Phrases | Found |\n|---|---|---|")
    for suffix in sorted(due):
        print(f"| {suffix} | {due[suffix]} | {found[suffix]} |")
    print(f"| all | {due.total()} | {found.total()} ({found.total() / due.total():.1%}) |\n")
    for remark in remarks:
        print(f"- {remark}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

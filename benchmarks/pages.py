"""How much of each source reaches its pages: `python -m benchmarks.pages DATA`."""

import re
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import NO_VECTORS, build, print_table
from wiki_pipeline import Wiki, markup
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Subject
from wiki_pipeline.store.tables.pages import Page


def words(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def pieces(markdown: str) -> list[str]:
    """Each paragraph, table cell and line of code, as bare letters and digits."""
    found = []
    for block in markup.walk(markup.blocks(markdown)):
        if block.kind == "paragraph":
            found.append(markup.inline(block.text))
        elif block.kind == "code":
            found += block.text.split("\n")
        found += [markup.inline(cell.text) for row in block.rows for cell in row]
    return list(filter(None, map(words, found)))


def measure(home: Path) -> list[object]:
    tables = Wiki(home).view().tables
    pages = [page for page in tables.rows(Page) if page.entity_id]
    shown = defaultdict(str)
    for page in pages:
        markdown = re.sub(r"\[\^\d+\]", "", page.markdown)
        # A link that leads out of the sources gains its path in brackets.
        without_paths = re.sub(r" \(`[^`]*[./][^`]*`\)", "", markdown)
        shown[page.entity_id, page.language] = words(markup.plain(without_paths) + markup.plain(markdown))
    counts = []
    for document in tables.rows(Document):
        subjects = [row for row in tables.where(Subject, doc_id=document.doc_id) if row.name == document.subject]
        text = "".join(shown[row.entity_id, document.language] for row in subjects)
        if content := pieces(document.text):
            counts.append(
                (sum(len(piece) for piece in content if piece in text), sum(map(len, content)), document.path)
            )
    worst = min(counts, key=lambda count: count[0] / count[1])
    return [
        len(counts),
        len(pages),
        sum(count[0] for count in counts) / sum(count[1] for count in counts),
        sum(kept >= 0.98 * total for kept, total, _ in counts),
        f"{worst[0] / worst[1]:.3f} ({worst[2]})",
    ]


def main(data: Path) -> None:
    print_table(
        ["Corpus", "Documents", "Pages", "Content on its page", "Documents at 98% or more", "Lowest"],
        [[name, *measure(build(data / name / "docs", f"pages-{name}", NO_VECTORS))] for name in ("apisix", "runbooks")],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""`wiki ask`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from wiki_pipeline.cli.options import questions, show, wiki, with_batch, with_home, with_reader, with_version

if TYPE_CHECKING:
    from wiki_pipeline.query.ask import Answer, Citation

_NOT_FOUND = {
    "en": ("Not found. The documents may still say it in other words.", " Did you mean {}?", "Nearest pages:"),
    "zh": ("未找到。文档中也可能有别的说法。", "你要找的是不是：{}？", "最接近的页面："),
}


@wiki.command()
@click.argument("question", nargs=-1)
@click.option("--after", metavar="QUESTION", help='The question before, to which "and who owns it?" is a follow-up.')
@with_batch
@with_version
@with_reader
@with_home
def ask(
    question: tuple[str, ...],
    after: str | None,
    batch: Path | None,
    at: str | None,
    principals: tuple[str, ...] | None,
    home: str | None,
    as_json: bool,
) -> None:
    """Answer a question in English or Chinese, with citations.

    Facts, definitions, procedures, relations and categories come from the tables. Other questions get the
    sentences that answer or, with `models.compile`, a written answer. "Not found" is an answer too: the exit status
    is 0.
    """
    from wiki_pipeline.api import Wiki

    asked = questions(" ".join(question) if question else None, batch)
    reader = Wiki(home, at=at, principals=principals)
    for text in asked:
        show(reader.ask(text, after), as_json or batch is not None, _as_text)


def _as_text(answer: "Answer") -> str:
    if answer.answer is None:
        not_found, similar, nearest = _NOT_FOUND[answer.language]
        lines = [not_found + (similar.format(", ".join(answer.suggestions)) if answer.suggestions else "")]
        pages = [f"- {page.title} ({page.path})" for page in answer.nearest]
        return "\n".join([*lines, *[nearest] * bool(pages), *pages])
    return "\n\n".join(filter(None, [answer.notice, answer.answer, "\n".join(_sources(answer.citations))]))


def _sources(citations: Sequence["Citation"]) -> Iterator[str]:
    """One line for each section, with the place of each citation in it."""
    sections: dict[tuple[str, tuple[str, ...]], dict[int, Citation]] = {}
    for number, cited in enumerate(citations, 1):
        sections.setdefault((cited.doc_id, cited.heading_path), {})[number] = cited
    for numbered in sections.values():
        first = next(iter(numbered.values()))
        marks = "".join(f"[{number}]" for number in numbered)
        places = dict.fromkeys(str(cited.line or cited.char_start) for cited in numbered.values())
        unit = ("line" if first.line else "character") + ("s" if len(places) > 1 else "")
        section = " › ".join([first.path, *first.heading_path[-1:]])
        yield f"{marks} {section}, {unit} {', '.join(places)}{_details(first)}"


def _details(cited: "Citation") -> str:
    details = [
        f"p. {cited.page}" if cited.page else None,
        cited.author,
        cited.modified_at.date().isoformat() if cited.modified_at else None,
        cited.status if cited.status != "published" else None,
        cited.url,
    ]
    return f" ({', '.join(filter(None, details))})" if any(details) else ""

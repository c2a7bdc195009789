"""Listings of the whole wiki. Their entries stand in line, so that a change has one part read again, and not all."""

from collections.abc import Iterator

from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.listings import LONGEST, Entry, Listing, ListingFile, Span, cut, index_of, part, starts_a_part
from wiki_pipeline.store.steps import Interim, step, value
from wiki_pipeline.store.tableset import Tables


class _InLine(Interim):
    #: The path of its listing, a zero, and what it sorts by.
    order: str
    entry: Entry


class _Start(Interim):
    """Where in line a part begins."""

    order: str


class _Part(Interim):
    path: str
    of: PageRef
    entry: Entry
    start: str
    #: Among the parts that follow this start.
    number: int


#: What `in_line` makes, and what `files` does.
IN_LINE, FILES = (_InLine, _Start), (ListingFile, _Part)


def in_line(path: str, order: str, entry: Entry) -> list[Interim]:
    row = _InLine(f"{path}\0{order}", entry)
    return [row, _Start(row.order)] if starts_a_part(entry) else [row]


def size(tables: Tables, path: str) -> int:
    return sum(span.size for start in _starts(tables, path) for span in spans(tables, start))


def files(tables: Tables, page: PageRef) -> Iterator[Interim]:
    if size(tables, page.path) <= LONGEST:
        entries = [entry for start in _starts(tables, page.path) for entry in _following(tables, start)]
    else:
        found = [(start, *one) for start in _starts(tables, page.path) for one in enumerate(spans(tables, start))]
        entries = index_of(page.path, (span for *_, span in found))
        yield from (_Part(one.path or "", page, one, *at[:2]) for one, at in zip(entries, found, strict=True))
    yield ListingFile(page.path, Listing(page.title, page.path, entries))


@value((_Start, "order"))
def spans(tables: Tables, start: str) -> list[Span]:
    return list(map(Span.of, cut(_following(tables, start))))


@step((_Part, "path"), ListingFile)
def parts(tables: Tables, path: str) -> list[ListingFile]:
    row = tables.get(_Part, path)
    return [ListingFile(path, part(row.of, row.entry, cut(_following(tables, row.start))[row.number]))]


def _starts(tables: Tables, path: str) -> list[str]:
    return [f"{path}\0", *(one for one in tables.keys(_Start, "order") if one.startswith(f"{path}\0"))]


def _following(tables: Tables, start: str) -> list[Entry]:
    """Up to the next start."""
    path = start.partition("\0")[0]
    stop = next((one for one in _starts(tables, path) if one > start), f"{path}\1")
    return [row.entry for row in tables.between(_InLine, "order", start, stop)]

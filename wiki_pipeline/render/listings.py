"""Pages that list pages, cut into parts when they are too long to use."""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.render.inputs.catalogue import HOME
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.inputs.summaries import Sentence
from wiki_pipeline.render.templating import Templates
from wiki_pipeline.render.writing.citations import Citations
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import FileNames, href
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.steps import Interim
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tableset import Tables

LONGEST = 600
_USUAL_PART = 256
_NOTE_LENGTH = 140


class Entry(Struct, frozen=True, gc=False):
    name: str
    path: str | None
    #: Markdown of a source. Its first words are shown.
    note: str = ""
    #: The branches of a tree that lead to it.
    folders: tuple[str, ...] = ()
    #: Pairs of a language's name and a path.
    translations: tuple[tuple[str, str], ...] = ()


class Listing(Struct):
    title: str
    path: str
    entries: list[Entry]
    parent: PageRef | None = None
    summary: list[Sentence] = []


class HomePage(Struct):
    pages: int
    documents: int
    indexes: list[Entry]
    #: By the key of their heading.
    groups: dict[str, list[Entry]]


class ListingFile(Interim):
    path: str
    listing: Listing | None = None
    home: HomePage | None = None


class Span(NamedTuple):
    first: str
    last: str
    size: int

    @classmethod
    def of(cls, run: list[Entry]) -> "Span":
        first, last = ("/".join((*entry.folders, entry.name)) for entry in (run[0], run[-1]))
        return cls(first, last, len(run))


def in_parts(listing: Listing) -> list[Listing]:
    if len(listing.entries) <= LONGEST:
        return [listing]
    runs, whole = cut(listing.entries), PageRef(listing.title, listing.path, "")
    index = index_of(listing.path, map(Span.of, runs))
    return [*map(partial(part, whole), index, runs), replace(listing, entries=index)]


def starts_a_part(entry: Entry) -> bool:
    """By a hash of its name, so that a new entry changes one part, not all."""
    return zlib.crc32(entry.name.encode()) % _USUAL_PART == 0


def cut(entries: list[Entry]) -> list[list[Entry]]:
    runs: list[list[Entry]] = []
    for entry in entries:
        if not runs or len(runs[-1]) >= LONGEST or starts_a_part(entry):
            runs.append([])
        runs[-1].append(entry)
    return runs


def index_of(path: str, spans: Iterable[Span]) -> list[Entry]:
    # No other listing has a folder of this name: `file_stem` never ends one with a dash.
    names, folder = FileNames(), f"{path.removesuffix('.md')}-"
    return [Entry(f"{first} … {last}", names.claim(folder, first), str(size)) for first, last, size in spans]


def part(whole: PageRef, in_index: Entry, entries: list[Entry]) -> Listing:
    return Listing(f"{whole.title}: {in_index.name}", in_index.path or "", entries, whole)


def write_listing(listing: Listing, tables: Tables, templates: Templates, labels: Labels) -> Page:
    trail = [Entry(labels("home"), HOME)]
    if listing.parent:
        trail.append(Entry(listing.parent.title, listing.parent.path))
    citations = Citations(tables, labels)
    markdown = templates.render(
        "listing",
        title=literal(listing.title),
        label=labels,
        trail=[entry_text(entry, listing.path) for entry in trail],
        rows=list(_rows(listing)),
        summary=" ".join(literal(line.text) + citations.claims(line.claims) for line in listing.summary),
        summary_model=literal(listing.summary[0].model) if listing.summary else "",
        citations=citations.listed(),
    )
    return Page(listing.path, None, labels.code, listing.title, markdown, entry_links(trail + listing.entries))


def entry_text(entry: Entry, origin: str) -> str:
    text = f"[{literal(entry.name)}]({href(origin, entry.path)})" if entry.path else literal(entry.name)
    for language, path in entry.translations:
        text += f" · [{literal(language)}]({href(origin, path)})"
    note = markup.inline(entry.note)
    if len(note) > _NOTE_LENGTH:
        note = note[: _NOTE_LENGTH - 1].rstrip() + "…"
    return f"{text} — {literal(note)}" if note else text


def entry_links(entries: list[Entry]) -> tuple[str, ...]:
    paths = {entry.path for entry in entries if entry.path}
    return tuple(sorted(paths | {path for entry in entries for _, path in entry.translations}))


def _rows(listing: Listing) -> Iterator[tuple[int, str]]:
    opened: tuple[str, ...] = ()
    for entry in listing.entries:
        changed = False
        for depth, (folder, before) in enumerate(zip_longest(entry.folders, opened[: len(entry.folders)])):
            changed = changed or folder != before
            if changed:
                yield depth, f"**{literal(folder)}/**"
        opened = entry.folders
        yield len(opened), entry_text(entry, listing.path)

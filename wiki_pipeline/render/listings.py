"""Pages that list pages, cut into parts when they are too long to use."""

import zlib
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct

from wiki_pipeline import markup
from wiki_pipeline.render.inputs.catalogue import HOME
from wiki_pipeline.render.inputs.paths import PageRef
from wiki_pipeline.render.inputs.summaries import Sentence
from wiki_pipeline.render.templating import Templates
from wiki_pipeline.render.writing.citations import Citations
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import FileNames, href
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tableset import Tables

_LONGEST = 600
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


def in_parts(listing: Listing) -> Iterator[Listing]:
    """A part ends after an entry whose name hashes to it, so a new entry changes one part, not all."""
    if len(listing.entries) <= _LONGEST:
        yield listing
        return
    runs: list[list[Entry]] = [[]]
    for entry in listing.entries:
        if len(runs[-1]) >= _LONGEST or (runs[-1] and zlib.crc32(entry.name.encode()) % _USUAL_PART == 0):
            runs.append([])
        runs[-1].append(entry)
    names, index = FileNames(), []
    for run in runs:
        first, last = ("/".join((*entry.folders, entry.name)) for entry in (run[0], run[-1]))
        # No other listing has a folder of this name: `file_stem` never ends one with a dash.
        path = names.claim(f"{listing.path.removesuffix('.md')}-", first)
        index.append(Entry(f"{first} … {last}", path, str(len(run))))
        yield Listing(f"{listing.title}: {first} … {last}", path, run, PageRef(listing.title, listing.path, ""))
    yield Listing(listing.title, listing.path, index, listing.parent, listing.summary)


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

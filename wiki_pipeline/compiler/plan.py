"""What a build has to do: the sources as they are now, against what the last build made of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from wiki_pipeline.compiler.extraction import Extractors
from wiki_pipeline.compiler.inputs import corpus_inputs
from wiki_pipeline.compiler.ledger import dirty_places, files_at, not_read, rows_at
from wiki_pipeline.compiler.parsing import parse_key
from wiki_pipeline.compiler.renames import identity
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.sources.configured import sources_of
from wiki_pipeline.sources.listing import Listing, list_sources
from wiki_pipeline.store import versions
from wiki_pipeline.store.tables.corpus import place_of
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import Tables

# Fewer removals than this never need the flag, however small the wiki is.
_FEW_REMOVALS = 5
# Dagster does not validate keys, and writes lists, ranges and dimensions of them with these.
_NOT_IN_A_KEY = re.compile(r'[\x00-\x1f\ud800-\udfff,|"\\\[\]]|\.{3,}')
_LONGEST_KEY = 200


@dataclass(frozen=True)
class Plan:
    listing: Listing
    #: The tables of the last build.
    last: Tables
    #: The fingerprint of that build.
    follows: str
    added: list[ListedFile]
    changed: list[ListedFile]
    removed: list[BuiltFile]
    to_parse: list[ListedFile]
    to_extract: list[ListedFile]  # starts with `to_parse`
    #: Whether settings, decisions, pictures or our own code ask for the corpus-wide stages to run again.
    inputs_changed: bool
    #: Of all that is due. While it stays the same, another try would do the same work.
    fingerprint: str

    @property
    def sources_changed(self) -> bool:
        return bool(self.added or self.changed or self.removed)

    @property
    def is_empty(self) -> bool:
        return not (self.to_extract or self.removed or self.inputs_changed)


def partition_key(file: ListedFile | BuiltFile) -> str:
    """A slug and a hash, under which a home keeps its history. Where a slug would lose letters, the path itself."""
    path, tail = unicodedata.normalize("NFC", file.path), fingerprint(file.source, file.path)[:10]
    if not path.isascii() and any(letter.isalpha() and not _in_ascii(letter) for letter in path):
        return f"{_NOT_IN_A_KEY.sub('_', path)[-_LONGEST_KEY:].lstrip()}~{tail}"
    return f"{re.sub(r'[^a-z0-9]+', '-', _in_ascii(path).lower())[-60:].strip('-')}-{tail}"


def _in_ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def make_plan(
    home: Home, source: str | None = None, *, documents: bool = True, reread: bool = False, allow_removal: bool = False
) -> Plan:
    """Lists the sources, if `documents`. `reread` hashes every local file, whatever its size and times say."""
    manifest = versions.last_build(home.store)
    last = versions.tables_of(home.store, manifest)
    listing = Listing.of(last)
    if documents:
        listing = list_sources(home, sources_of(home, source), listing, reread=reread)
    extractors, inputs, places = Extractors(home, last), corpus_inputs(home, listing), None
    if manifest and manifest.inputs.get("reading") == inputs["reading"]:
        places = dirty_places(listing.files, last, not_read(home.store, manifest))
    files, built = files_at(listing.files, places), {place_of(row): row for row in rows_at(last, BuiltFile, places)}
    new_limits = manifest is not None and manifest.inputs.get("limits") != inputs["limits"]
    added, changed, to_parse, only_extract = [], [], [], []
    for file in files:
        before = built.get(place_of(file))
        if before is None or not before.revision or (before.revision != file.revision and not before.doc_id):
            added.append(file)
        elif before.revision != file.revision:
            changed.append(file)
        key = parse_key(file)
        if before is None or before.parse_key != key:
            to_parse.append(file)
        elif before.parsed != key and (new_limits or not before.settled):
            to_parse.append(file)  # it failed, and may not this time
        elif not before.settled or before.extraction_key != extractors.key(file, before.parsed or key):
            only_extract.append(file)

    listed = {place_of(file) for file in files}
    removed = [file for place, file in built.items() if place not in listed]
    if len(removed) >= _FEW_REMOVALS and not allow_removal:
        _refuse_mass_removal(removed, added, last.rows(ListedFile))
    touched: list[ListedFile | BuiltFile] = [*to_parse, *only_extract, *removed]
    due = [(file.source, file.path, file.revision) for file in touched]
    return Plan(
        listing=listing,
        last=last,
        follows=fingerprint(manifest),
        added=added,
        changed=changed,
        removed=removed,
        to_parse=to_parse,
        to_extract=to_parse + only_extract,
        inputs_changed=manifest is None or manifest.inputs != inputs,
        fingerprint=fingerprint(due, inputs, home.settings),
    )


def _refuse_mass_removal(removed: list[BuiltFile], added: list[ListedFile], before: Sequence[ListedFile]) -> None:
    places, total = {place_of(file) for file in removed}, len(before)
    gone = Counter(identity(file) for file in before if place_of(file) in places)
    lost = (gone - Counter(map(identity, added))).total()  # a rename loses nothing
    if lost >= _FEW_REMOVALS and lost > total / 2:
        raise WikiError(
            f"{lost} of the wiki's {total} documents are gone from its sources. Nothing was changed. "
            "If that is meant, run the same `wiki build` with `--allow-removal`."
        )

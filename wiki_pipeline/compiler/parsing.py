"""`parsed_docs`: each file's text, sections and chunks, remembered by its content."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline import parse
from wiki_pipeline.access.rules import Rules, narrowest, own_condition
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.errors import NothingToRead, Unreadable, UnreadableRestriction
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.parse.front_matter import may_restrict
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.sources.storage import ChangedWhileRead, read_file
from wiki_pipeline.store.files import Store
from wiki_pipeline.store.tables.ledger import ListedFile

#: The store's folder of pictures.
IMAGES = "images"


class Failure(Struct, frozen=True):
    reason: str
    lasting: bool = True
    hides: bool = False
    skips: bool = False  # it is no document, which is no fault


class Parsed(NamedTuple):
    file: ListedFile
    key: str
    result: ParsedDocument | Failure | None  # None if the file changed under the build


def parse_key(file: ListedFile) -> str:
    suffix = parse.suffix_of(file.path)
    return fingerprint(file.revision, suffix, code_version(parse.__name__), *parse.tools_for(suffix))


def parsed_file(key: str) -> str:
    return f"parsed/{key}.json.gz"


def failure_file(home: Home, key: str) -> str:
    # A file that broke a limit is tried again when the limits change.
    return f"failed/{key}-{fingerprint(home.settings.limits)[:8]}.json"


def opens_with_a_restriction(home: Home, file: ListedFile) -> bool:
    """As it is now, and without parsing it."""
    try:
        return may_restrict(read_file(home, file, any_revision=True))
    except Unreadable:
        return False


def load_parsed(store: Store, key: str) -> ParsedDocument | None:
    return store.load(parsed_file(key), ParsedDocument)


def load_failure(home: Home, key: str, *, or_skip: bool = False) -> Failure | None:
    failure = home.store.load(failure_file(home, key), Failure)
    return failure if failure and (or_skip or not failure.skips) else None


def parse_files(build: Build, files: Sequence[ListedFile]) -> Iterator[Parsed]:
    """Reads those that were not read before. One that fails is recorded, and costs the others nothing."""
    rules = Rules(build.home.settings.access)
    for parsed in _parse(build.home, files):
        if build.head_start and isinstance(parsed.result, ParsedDocument):
            confidential = is_confidential(rules, parsed.file, parsed.result)
            build.head_start.add(parsed.result, confidential=confidential)
        yield parsed


def is_confidential(rules: Rules, file: ListedFile, document: ParsedDocument) -> bool:
    conditions = rules.conditions(file.source, file.path, own_condition(document.front_matter))
    return narrowest(conditions).visibility == "confidential"


def _parse(home: Home, files: Sequence[ListedFile]) -> Iterator[Parsed]:
    unread = []
    for file in files:
        key = parse_key(file)
        known = load_parsed(home.store, key) or load_failure(home, key, or_skip=True)
        if isinstance(known, ParsedDocument) or (known and known.lasting):
            yield Parsed(file, key, known)
        else:
            unread.append(file)

    opened: deque[tuple[ListedFile, bytes]] = deque()
    unopened = []

    def contents() -> Iterator[tuple[bytes, str]]:
        for file in unread:
            try:
                data = read_file(home, file)
            except Unreadable as error:
                unopened.append(_keep(home, file, error))
            else:
                opened.append((file, data))
                yield data, parse.suffix_of(file.path)

    for result in parse.read_many(contents(), home.settings.limits):
        file, data = opened.popleft()
        yield _keep(home, file, result, data)
    yield from unopened


def _keep(home: Home, file: ListedFile, result: ParsedDocument | Unreadable, data: bytes = b"") -> Parsed:
    key = parse_key(file)
    if isinstance(result, ChangedWhileRead):
        return Parsed(file, key, None)
    if isinstance(result, Unreadable):
        hides = isinstance(result, UnreadableRestriction) or may_restrict(data)
        failure = Failure(str(result), result.lasting, hides, skips=isinstance(result, NothingToRead))
        home.store.save(failure_file(home, key), failure)
        return Parsed(file, key, failure)
    for name, picture in result.pictures.items():
        home.store.write(f"{IMAGES}/{name}", picture, durable=True)
    result = replace(result, pictures={})
    home.store.save(parsed_file(key), result)
    return Parsed(file, key, result)

"""Which document each file was in the last build, so that ids and last good content follow a rename."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from wiki_pipeline.store.tables.corpus import Document, place_of
from wiki_pipeline.store.tables.ledger import BuiltFile, ListedFile
from wiki_pipeline.store.tableset import Tables, grouped

Place = str

#: The share of their word pairs that two texts of one document have in common, as for Git's renames.
_ALIKE = 0.5
_ALIKE_UNDER_ONE_NAME = 0.25
#: A pair of words that more of the vanished documents have is boilerplate, and points to none of them.
_MOST_HOLDERS = 20
_CANDIDATES = 5
# Scripts that put no space between words are taken by the character.
_WORD = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|\w")


def identity(file: ListedFile) -> str:
    return file.page_id or file.revision


def predecessors(
    files: Sequence[ListedFile], last: Tables, text_of: Callable[[ListedFile], str]
) -> list[BuiltFile | None]:
    """A file with the content of one that moved away is that one. Any other is the one that had its path.

    At a new path, it may be a vanished one whose text was much like its own or, if it gives no text, that had
    its name.
    """
    was = {place_of(file): identity(file) for file in last.rows(ListedFile)}
    now = {place_of(file): identity(file) for file in files}
    left = {place: content for place, content in was.items() if now.get(place) != content}
    displaced = set(left.values())
    moved_away: dict[str, list[Place]] = defaultdict(list)
    for place, content in left.items():
        # A path that holds new text was edited, even if a copy of its old text turns up elsewhere.
        if place not in now or now[place] in displaced:
            moved_away[content].append(place)

    origins: dict[Place, Place] = {}
    for place, content in now.items():
        if was.get(place) != content and (candidates := moved_away.get(content)):
            same_name = (at for at, origin in enumerate(candidates) if _name(origin) == _name(place))
            origins[place] = candidates.pop(next(same_name, 0))
    taken = set(origins.values())
    built = {place_of(file): file for file in last.rows(BuiltFile)}
    origins |= {place: place for place in now if place not in origins and place not in taken}
    found = {place: built[origin] for place, origin in origins.items() if origin in built}

    # A page of an export is known by its id, and by nothing else.
    paged = {place_of(file) for file in (*files, *last.rows(ListedFile)) if file.page_id}
    gone = built.keys() - origins.values() - paged
    new = [file for file in files if gone and place_of(file) not in found and not file.page_id]
    if new:
        vanished = {place: last.get(Document, doc_id).text for place in gone if (doc_id := built[place].doc_id)}
        for place, origin in _moved_and_edited(vanished, {place_of(file): text_of(file) for file in new}):
            # Its old content must not stand in for it: the new path may have readers that the old text never had.
            found[place] = replace(built[origin], parsed=None, extracted=None)
    return [found.get(place) for place in now]


def _moved_and_edited(vanished: Mapping[Place, str], new: Mapping[Place, str]) -> Iterator[tuple[Place, Place]]:
    """New places with their origins, the most alike first, and each only once."""
    old = {origin: _word_pairs(text) for origin, text in vanished.items()}
    holders = defaultdict(list)
    for origin, pairs in old.items():
        for pair in pairs:
            holders[pair].append(origin)
    alike = []
    for place, text in new.items():
        pairs = _word_pairs(text)
        telling = (held for pair in pairs if len(held := holders.get(pair, [])) <= _MOST_HOLDERS)
        votes = Counter(origin for held in telling for origin in held)
        for origin in sorted(votes, key=lambda origin: (-votes[origin], origin))[:_CANDIDATES]:
            share = 2 * len(pairs & old[origin]) / (len(pairs) + len(old[origin]))
            has_its_name = _name(place) == _name(origin)
            if share >= (_ALIKE_UNDER_ONE_NAME if has_its_name else _ALIKE):
                alike.append((not has_its_name, -share, place, origin))
    named = grouped(sorted(vanished), _name)
    unread = [(place, origin) for place, text in new.items() if not text for origin in named.get(_name(place), ())]
    matched: set[Place] = set()
    for place, origin in (*(one[2:] for one in sorted(alike)), *unread):
        if matched.isdisjoint((place, origin)):
            matched |= {place, origin}
            yield place, origin


def _name(place: Place) -> str:
    return place.replace("\0", "/").rpartition("/")[2]


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_WORD.findall(text.lower())))

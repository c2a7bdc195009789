"""Configuration parameters, wherever manuals put them."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from wiki_pipeline.extract.rules.parameters import cards, entries, help_text, prose, settings_files, tables
from wiki_pipeline.extract.rules.reading import Reading, bare
from wiki_pipeline.records import Statement

_STRUCK = re.compile(r"(?<![`~])~~(?=[^\s~])[^~\n]{1,400}+~~|<(s|del|strike)>.{1,400}?</\1>")


def find(reading: Reading) -> Iterator[Statement]:
    """A name or a default that is struck out no longer stands."""
    for claim in _written(reading):
        quote = reading.text[claim.char_start : claim.char_end]
        standing = _STRUCK.sub("\n", quote)
        if standing == quote:
            yield claim
        elif claim.value in standing or claim.value not in quote:
            qualifiers = dict(claim.qualifiers)
            default = bare(_STRUCK.sub("", qualifiers.pop("default", "")))
            yield replace(
                claim, qualifiers=qualifiers | ({"default": default} if default and default in standing else {})
            )


def _written(reading: Reading) -> Iterator[Statement]:
    listed = [*tables.find(reading), *cards.find(reading), *entries.find(reading)]
    yield from listed
    known = {claim.value: "default" in claim.qualifiers for claim in listed}
    # Beside a list of parameters, a configuration file is an example of them.
    shown = [claim for claim in settings_files.find(reading) if not listed or "default" in claim.qualifiers]
    # Code and prose add a parameter, or its default, only where the section has not already listed it.
    for claim in (*help_text.find(reading), *shown, *prose.find(reading, listed)):
        if claim.value not in known or (not known[claim.value] and "default" in claim.qualifiers):
            yield claim

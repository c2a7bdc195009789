"""Configuration parameters, wherever manuals put them."""

from collections.abc import Iterator

from wiki_pipeline.extract.rules.parameters import cards, entries, help_text, prose, settings_files, tables
from wiki_pipeline.extract.rules.reading import Reading
from wiki_pipeline.records import Statement


def find(reading: Reading) -> Iterator[Statement]:
    listed = [*tables.find(reading), *cards.find(reading), *entries.find(reading)]
    yield from listed
    known = {claim.value: "default" in claim.qualifiers for claim in listed}
    # Beside a list of parameters, a configuration file is an example of them.
    shown = [claim for claim in settings_files.find(reading) if not listed or "default" in claim.qualifiers]
    # Code and prose add a parameter, or its default, only where the section has not already listed it.
    for claim in (*help_text.find(reading), *shown, *prose.find(reading, listed)):
        if claim.value not in known or (not known[claim.value] and "default" in claim.qualifiers):
            yield claim

"""Configuration parameters, wherever manuals put them."""

from collections.abc import Iterator

from wiki_pipeline.extract.rules.parameters import entries, help_text, prose, settings_files, tables
from wiki_pipeline.extract.rules.reading import Reading
from wiki_pipeline.records import Statement


def find(reading: Reading) -> Iterator[Statement]:
    listed = [*tables.find(reading), *entries.find(reading)]
    yield from listed
    # Code and prose add a parameter, or its default, only where the section has not already listed it.
    known = {claim.value: "default" in claim.qualifiers for claim in listed}
    for claim in (*help_text.find(reading), *settings_files.find(reading), *prose.find(reading, listed)):
        if claim.value not in known or (not known[claim.value] and "default" in claim.qualifiers):
            yield claim

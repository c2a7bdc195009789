"""Ranking of warehouse assets."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class DiscoverySettings(Section):
    slice_tokens: Annotated[int, doc("The most tokens in one slice of knowledge.", ge=1)] = 480

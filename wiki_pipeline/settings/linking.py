"""Which names are kept apart."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class LinkingSettings(Section):
    separate_sources: Annotated[bool, doc("Never merge names across sources.")] = False

"""Bounds on what one document may cost."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class Limits(Section):
    file_megabytes: Annotated[int, doc("The largest file that is read.", ge=1)] = 256

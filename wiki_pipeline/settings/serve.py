"""The site and the HTTP API."""

from typing import Annotated

from wiki_pipeline.settings.section import Section, doc


class ServeSettings(Section):
    host: Annotated[str, doc("The address to listen on.")] = "127.0.0.1"

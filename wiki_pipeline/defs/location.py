"""All of a home's Dagster definitions."""

import dagster as dg

from wiki_pipeline.defs.automation import automation
from wiki_pipeline.defs.jobs import asset_definitions
from wiki_pipeline.home import Home


def definitions(home: Home) -> dg.Definitions:
    return dg.Definitions.merge(asset_definitions(home), automation(home))

"""All of a home's Dagster definitions."""

import dagster as dg

from wiki_pipeline.defs.automation import automation
from wiki_pipeline.defs.candidate import candidate_jobs
from wiki_pipeline.defs.jobs import asset_definitions
from wiki_pipeline.home import Home


def definitions(home: Home) -> dg.Definitions:
    assets = asset_definitions(home)
    return dg.Definitions.merge(
        assets, automation(home, list(assets.jobs or ())), dg.Definitions(jobs=candidate_jobs(home))
    )

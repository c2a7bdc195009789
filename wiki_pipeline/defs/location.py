"""All of a home's Dagster definitions. `wiki build` loads only the assets that it runs."""

import dagster as dg

from wiki_pipeline.defs.automation import automation
from wiki_pipeline.defs.candidate import candidate_jobs
from wiki_pipeline.defs.jobs import asset_definitions
from wiki_pipeline.defs.sql_assets import sql_assets
from wiki_pipeline.defs.stored_tables import stored_tables
from wiki_pipeline.home import Home


def definitions(home: Home) -> dg.Definitions:
    stages = asset_definitions(home)
    return dg.Definitions.merge(
        stages,
        stored_tables(home),
        sql_assets(home),
        automation(home, list(stages.jobs or ())),
        dg.Definitions(jobs=candidate_jobs(home)),
    )

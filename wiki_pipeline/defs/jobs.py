"""The two jobs that every build is made of."""

import dagster as dg

from wiki_pipeline.compiler.build import Build
from wiki_pipeline.defs.corpus_assets import ASSET_CHECKS, CORPUS_ASSETS
from wiki_pipeline.defs.document_assets import document_assets
from wiki_pipeline.defs.resources import resources
from wiki_pipeline.home import Home

DOCUMENTS_JOB, PUBLISH_JOB = "documents", "publish"


def asset_definitions(home: Home, at_hand: Build | None = None) -> dg.Definitions:
    """`at_hand` is the build of a caller that runs the jobs in its own process."""
    on_workers = None
    if home.settings.execution.cluster:
        from wiki_pipeline.defs.cluster import executor

        on_workers = executor(home)
    documents = dg.define_asset_job(
        DOCUMENTS_JOB,
        dg.AssetSelection.assets("parsed_docs", "extractions").without_checks(),
        description="Reads documents and extracts their claims.",
        executor_def=on_workers,
    )
    publish = dg.define_asset_job(
        PUBLISH_JOB,
        # `readable` spans the corpus too, so it runs once, and also when a broken file was only deleted.
        dg.AssetSelection.assets(*CORPUS_ASSETS) | dg.AssetSelection.checks(*ASSET_CHECKS),
        description="Links, renders, indexes and publishes.",
    )
    return dg.Definitions(
        assets=[*document_assets(home), *CORPUS_ASSETS],
        asset_checks=ASSET_CHECKS,
        jobs=[documents, publish],
        resources=resources(home, at_hand),
        # A process for each step would spend longer on imports than most steps do on work.
        executor=dg.in_process_executor,
    )

"""The two jobs that every build is made of, and the resource that ties their runs together."""

import dagster as dg
from dagster._core.definitions.unresolved_asset_job_definition import UnresolvedAssetJobDefinition

from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.plan import make_plan, scan
from wiki_pipeline.compiler.workers import home_for, is_worker
from wiki_pipeline.defs.corpus_assets import ASSET_CHECKS, CORPUS_ASSETS
from wiki_pipeline.defs.document_assets import document_assets
from wiki_pipeline.home import Home
from wiki_pipeline.sources.configured import remember, sources_of

BUILD_TAG = "wiki/build"
DOCUMENTS_JOB, PUBLISH_JOB = "documents", "publish"


def jobs(home: Home) -> list[UnresolvedAssetJobDefinition]:
    on_workers = None
    if home.settings.execution.cluster:
        from wiki_pipeline.defs.cluster import executor

        on_workers = executor(home)
    return [
        dg.define_asset_job(
            DOCUMENTS_JOB,
            dg.AssetSelection.assets("parsed_docs", "extractions").without_checks(),
            description="Reads documents and extracts their claims.",
            executor_def=on_workers,
        ),
        dg.define_asset_job(
            PUBLISH_JOB,
            # `readable` spans the corpus too, so it runs once, and also when a broken file was only deleted.
            dg.AssetSelection.assets(*CORPUS_ASSETS) | dg.AssetSelection.checks(*ASSET_CHECKS),
            description="Links, renders, indexes and publishes.",
        ),
    ]


def asset_definitions(home: Home, at_hand: Build | None = None) -> dg.Definitions:
    """`at_hand` is the build of a caller that runs the jobs in its own process."""

    @dg.resource(description="The build that a run belongs to: its home, and its listing of the sources.")
    def build(context: dg.InitResourceContext) -> Build:
        assert context.run
        tags = context.run.tags
        # Settings are read again, since they may have changed since the code location was loaded.
        found = Build(Home(home.path), tags.get(BUILD_TAG) or tags.get("dagster/backfill") or context.run.run_id)
        if found.is_started:
            return Build(home_for(found), found.id) if is_worker() else found
        listing = scan(found.home)  # for a run that was launched from the UI
        make_plan(found.home, listing)  # which is refused, like any other, if most documents are gone
        remember(found.home, sources_of(found.home))
        return Build.start(found.home, listing, found.id)

    return dg.Definitions(
        assets=[*document_assets(home), *CORPUS_ASSETS],
        asset_checks=ASSET_CHECKS,
        jobs=jobs(home),
        resources={"build": dg.ResourceDefinition.hardcoded_resource(at_hand) if at_hand else build},
        # A process for each step would spend longer on imports than most steps do on work.
        executor=dg.in_process_executor,
    )

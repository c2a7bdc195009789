"""What the assets work with. Each run gets its own, since wiki.toml may have changed since the code was loaded."""

from functools import partial

import dagster as dg

from wiki_pipeline.compiler.build import Build
from wiki_pipeline.compiler.plan import make_plan
from wiki_pipeline.compiler.workers import home_for, is_worker
from wiki_pipeline.home import Home
from wiki_pipeline.llm import Models
from wiki_pipeline.settings import Settings
from wiki_pipeline.sources.configured import remember, sources_of
from wiki_pipeline.store.files import Store

#: Ties together the runs of one build.
BUILD_TAG = "wiki/build"


def resources(location: Home, at_hand: Build | None = None) -> dict[str, dg.ResourceDefinition]:
    """`at_hand` is the build of a caller that runs the jobs in its own process."""

    @dg.resource
    def home(context: dg.InitResourceContext) -> Home:
        """The wiki's folder. On a Celery worker, a copy of its settings as they were when the build began."""
        if at_hand:
            return at_hand.home
        found = Build(Home(location.path), _build_id(context))
        return home_for(found) if is_worker() and found.is_started else found.home

    @dg.resource(required_resource_keys={"home"})
    def build(context: dg.InitResourceContext) -> Build:
        """The build that a run belongs to, with its listing of the sources."""
        found = at_hand or Build(context.resources.home, _build_id(context))
        if not found.is_started:
            # A run that was launched from the UI is refused, like any other, if most documents are gone.
            plan = make_plan(found.home)
            remember(found.home, sources_of(found.home))
            found = Build.start(found.home, plan, found.id)
        if found.home.settings.execution.cluster:
            from wiki_pipeline.defs.cluster import run_keys_on_workers

            found.dispatch = partial(run_keys_on_workers, found.home, found.id)
        return found

    return {"home": home, "settings": settings, "store": store, "build": build, "models": models}


@dg.resource(required_resource_keys={"home"})
def settings(context: dg.InitResourceContext) -> Settings:
    """The home's wiki.toml."""
    home: Home = context.resources.home
    return home.settings


@dg.resource(required_resource_keys={"home"})
def store(context: dg.InitResourceContext) -> Store:
    """Parquet shards, manifests and caches, in the home or in the bucket at `store.url`."""
    home: Home = context.resources.home
    return home.store


@dg.resource(required_resource_keys={"build"})
def models(context: dg.InitResourceContext) -> Models:
    """The chat models of wiki.toml, if any, behind the cache of replies and the build's budget."""
    build: Build = context.resources.build
    return build.models


def _build_id(context: dg.InitResourceContext) -> str:
    assert context.run
    tags = context.run.tags
    return tags.get(BUILD_TAG) or tags.get("dagster/backfill") or context.run.run_id

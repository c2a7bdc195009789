"""What is global by nature: communities, proposed merges and the upkeep of the index.

A large wiki publishes a version with the last ones, less what is gone, and then completes that version.
"""

from functools import partial

from msgspec.structs import replace

from wiki_pipeline import index, link
from wiki_pipeline.compiler import caches
from wiki_pipeline.compiler.build import Build
from wiki_pipeline.render.files import Style, style_fingerprint
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables.knowledge import Community
from wiki_pipeline.store.tables.pages import Page
from wiki_pipeline.store.tables.review import ReviewItem, Verdict

#: An input that no plan has, so that the next build completes the version if this one does not.
_PENDING = "overviews"


def judging(build: Build) -> link.Judging:
    embed = partial(index.embed_cached, build.home, purpose="names")
    return link.Judging(build.home, build.models.compile, index.embedder(build.home), embed)


def pending(manifest: Manifest) -> Manifest:
    return replace(manifest, inputs=manifest.inputs | {_PENDING: "pending"})


def is_pending(manifest: Manifest) -> bool:
    return _PENDING in manifest.inputs


def completed(build: Build, manifest: Manifest) -> Manifest:
    home = build.home
    with caches.holding(build, manifest) as cache:
        cache.deferred = ()
        if not build.models.compile:
            cache.use(judge := judging(build), judge.version)
            cache.put(Verdict, judge(cache.tables))
        cache.use(Style(home), style_fingerprint(home))
        # The pages of a narrower audience have a cache of their own, in which nothing is deferred.
        pages = [] if home.pages_cache.exists() else [Page]
        manifest = caches.saved(build, cache, manifest, [Verdict, Community, ReviewItem, *pages])
    inputs = {name: version for name, version in manifest.inputs.items() if name != _PENDING}
    return replace(manifest, inputs=inputs)


def complete_the_last_build(build: Build) -> None:
    """And the current version, if that is the same."""
    last, current = versions.last_build(build.store), versions.current(build.store)
    if last and is_pending(last):
        done = completed(build, replace(last, index=index.tidied(build.home, last)))
        if current and versions.same_content(current, last):
            tables = current.tables | {name: one for name, one in done.tables.items() if one != last.tables.get(name)}
            versions.publish(build.store, replace(current, tables=tables, index=done.index, inputs=done.inputs), done)
        else:
            versions.set_aside(build.store, done, versions.state(build.store).held)

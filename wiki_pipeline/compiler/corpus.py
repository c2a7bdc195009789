"""`entity_clusters`, `relations` and `wiki_pages`: each loads the draft, runs its stage and saves it."""

from functools import partial

from msgspec.structs import replace

from wiki_pipeline import discovery, index, link, render
from wiki_pipeline.access.restrict import audience_of_pages
from wiki_pipeline.compiler import draft, images
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.gather import gather
from wiki_pipeline.compiler.inputs import corpus_inputs
from wiki_pipeline.compiler.synthesis import synthesize, usage_rows
from wiki_pipeline.settings.concepts import ConceptSettings
from wiki_pipeline.store import versions
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.shards import write_recipes
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.models import ModelUsage
from wiki_pipeline.store.tables.pages import Image, Page, QaPair
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tableset import Tables


def cluster_entities(build: Build) -> None:
    home = build.home
    manifest = Manifest(inputs=corpus_inputs(home, build.listing))
    tables = gather(build).with_rows({Decision: link.decisions.load(home)})
    build.record(Work(notices=_unknown_names(home.settings.concepts, tables)))
    embed = partial(index.embed_cached, home, purpose="names")
    judging = link.Judging(home, build.models.compile, index.embedder(home), embed)
    tables = link.cluster(tables, _source_of_ids(build), home.vocabulary, judging)
    if failures := judging.failures:
        build.record(Work(notices=[failures[0], f"The next build judges those again ({len(failures)} in all)."]))
        manifest = _unfinished(build, manifest)
    draft.save(build, "entity_clusters", manifest, tables)


def _unknown_names(concepts: ConceptSettings, tables: Tables) -> list[str]:
    return [
        f"wiki.toml hides or renames the concept “{name}”, which no document names."
        for name in (*concepts.hide, *concepts.rename)
        if not any(name.casefold() in document.text.casefold() for document in tables.rows(Document))
    ]


def relate_entities(build: Build) -> None:
    manifest, clustered = draft.load(build, after="entity_clusters")
    tables = discovery.assemble(clustered, build.home.vocabulary)
    tables = discovery.enrich(tables, build.last, build.home, build.models)
    tables = link.relate(tables, build.home.vocabulary)
    tables, is_complete = synthesize(build, tables)
    if not is_complete:
        manifest = _unfinished(build, manifest)
    tables = tables.with_rows({ModelUsage: usage_rows(build)})
    draft.save(build, "relations", manifest, tables, since=clustered)


def render_pages(build: Build) -> None:
    home = build.home
    manifest, related = draft.load(build, after="relations")
    tables = related.with_rows({Image: images.collect(build, related)})
    previous = build.last if build.may_keep_rows else Tables()
    pages = render.pages(audience_of_pages(tables, home, related), previous, home)
    pairs = write_recipes(build.store, QaPair, render.qa_recipes(tables, home.vocabulary))
    manifest = replace(manifest, tables=manifest.tables | {QaPair.table: pairs})
    draft.save(build, "wiki_pages", manifest, Tables({Image: tables.rows(Image), Page: pages}))


def _unfinished(build: Build, manifest: Manifest) -> Manifest:
    """Adds an input that no plan has, so that the next build asks the model again."""
    return replace(manifest, inputs=manifest.inputs | {"unfinished": build.id})


def _source_of_ids(build: Build) -> Tables:
    """Ids that were never published bind nobody."""
    accepted = versions.last_accepted(build.store)
    return build.last if accepted == versions.last_build(build.store) else versions.tables_of(build.store, accepted)

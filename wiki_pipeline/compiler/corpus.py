"""`entity_clusters`, `relations` and `wiki_pages`: each loads the draft, runs its stage and saves it."""

from msgspec.structs import replace

from wiki_pipeline import link
from wiki_pipeline.access.restrict import audience_of_pages
from wiki_pipeline.compiler import caches, draft, images, overviews, warehouse
from wiki_pipeline.compiler.build import Build, Work
from wiki_pipeline.compiler.gather import gather
from wiki_pipeline.compiler.inputs import corpus_inputs
from wiki_pipeline.compiler.languages import unread_languages
from wiki_pipeline.compiler.lapses import lost_decisions
from wiki_pipeline.compiler.plan import make_plan
from wiki_pipeline.compiler.synthesis import synthesize, usage_rows
from wiki_pipeline.home import Home
from wiki_pipeline.link import clusters, relations
from wiki_pipeline.link.concepts.candidates import Candidate
from wiki_pipeline.link.review import decisions
from wiki_pipeline.render.entity_page import LOOKED_UP
from wiki_pipeline.render.files import Style, style_fingerprint
from wiki_pipeline.runtime import lazy
from wiki_pipeline.settings.concepts import ConceptSettings
from wiki_pipeline.store import versions
from wiki_pipeline.store.keyed import StepCache, database
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.models import ModelUsage, ProposedRelation
from wiki_pipeline.store.tables.pages import Image, Page, QaPair
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.store.tables.summaries import FalseAlarm, Summary
from wiki_pipeline.store.tables.warehouse import ModelAnnotation
from wiki_pipeline.store.tableset import Tables


def cluster_entities(build: Build) -> None:
    home = build.home
    if build.is_overtaken:  # its listing would undo what was published since, a new restriction too
        build.take(make_plan(home))
    manifest, decided = replace(build.listed, inputs=corpus_inputs(home, build.listing)), decisions.load(home)
    judging = overviews.judging(build)
    accepted = versions.last_accepted(build.store)  # ids that were never published bind nobody
    with caches.opened(build) as cache:
        holder = cache if clusters.holds(cache, accepted) else None
        manifest, _ = versions.with_tables(build.store, gather(build, cache, manifest), {Decision: decided})
        cache.put(Decision, decided)
        clusters.link_entities(cache, versions.tables_of(build.store, accepted), judging, holder=holder)
        manifest = caches.saved(build, cache, manifest, clusters.LINKED)
        clusters.now_holds(cache, manifest)
        build.record(Work(notices=_unknown_names(home.settings.concepts, cache.tables)))
    build.record(Work(notices=unread_languages(home.settings, versions.tables_of(build.store, manifest))))
    build.record(Work(notices=lost_decisions(build.store, manifest)))
    draft.save(build, "entity_clusters", build.told_of(judging.failures, manifest))


def _unknown_names(concepts: ConceptSettings, tables: Tables) -> list[str]:
    unknown = [
        name for name in (*concepts.hide, *concepts.rename) if not tables.has(Candidate, key=link.names.key(name))
    ]
    for text in (document.text.casefold() for document in (tables.rows(Document) if unknown else ())):
        unknown = [name for name in unknown if name.casefold() not in text]
    return [f"wiki.toml hides or renames the concept “{name}”, which no document names." for name in unknown]


def relate_entities(build: Build) -> None:
    manifest, _ = draft.load(build, after="entity_clusters")
    with caches.holding(build, manifest) as cache:
        manifest = warehouse.discovered(build, cache, manifest)

        def related(tables: Tables) -> Tables:
            nonlocal manifest
            for table in (FalseAlarm, ProposedRelation):
                cache.put(table, tables.rows(table))
            manifest = caches.saved(build, cache, manifest, relations.MADE)
            return versions.tables_of(build.store, manifest).with_rows(tables.changes())

        tables, failures = synthesize(build, versions.tables_of(build.store, manifest), related, cache)
    manifest, _ = versions.with_tables(build.store, manifest, tables.changes() | {ModelUsage: usage_rows(build)})
    draft.save(build, "relations", build.told_of(failures, manifest))


def render_pages(build: Build) -> None:
    home = build.home
    manifest, _ = draft.load(build, after="relations")
    with caches.holding(build, manifest) as cache:
        manifest, tables = versions.with_tables(build.store, manifest, {Image: images.collect(build, cache.tables)})
        _put_shown(cache, tables, home)
        manifest = caches.saved(build, cache, manifest, [QaPair])
        audience = audience_of_pages(tables, home, tables, manifest)
        manifest = replace(manifest, pages_hide=not audience.sees_everything)
        if not manifest.pages_hide:
            database.remove(home.pages_cache)
            manifest = caches.saved(build, cache, manifest, [Page])
        else:
            for table in LOOKED_UP:  # a reader's view starts from them
                cache.refresh(table)
            if not database.is_current(home.pages_cache, clusters.cache_version()):
                database.copy(cache.outputs.db, home.pages_cache)
            with caches.opened(build, for_pages=True) as own:
                _put_shown(own, audience.linked_in(own, cache), home)
                manifest = caches.saved(build, own, manifest, [Page])
    draft.save(build, "wiki_pages", manifest)
    lazy.import_meanwhile("wiki_pipeline.index.build")  # the checks come first, and leave the interpreter idle


def _put_shown(cache: StepCache, tables: Tables, home: Home) -> None:
    """What pages show that no step makes."""
    for table in (Image, Summary, FalseAlarm, ProposedRelation, ModelAnnotation):
        cache.put(table, tables.rows(table))
    cache.use(Style(home), style_fingerprint(home))

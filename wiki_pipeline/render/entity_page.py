"""One entity's page in one language, as a model that a template or the site lays out."""

import re

from wiki_pipeline import markup
from wiki_pipeline.encoders.reader import Reader
from wiki_pipeline.parse.structure import DATE_FIELDS
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import HOME
from wiki_pipeline.render.inputs.facts import comparable, fold
from wiki_pipeline.render.inputs.groups import GroupPage, Member, categories_of, folder_of
from wiki_pipeline.render.inputs.neighbours import Backlinks, Naming, backlinks_of
from wiki_pipeline.render.inputs.outline import PlacedSection, outline
from wiki_pipeline.render.inputs.paths import Listed, PageRef, Stating, Subjected
from wiki_pipeline.render.inputs.surroundings import Surroundings
from wiki_pipeline.render.model import PageModel, Part
from wiki_pipeline.render.parts import asset, callouts, declared, relations
from wiki_pipeline.render.parts.parameter_tables import ParameterTables
from wiki_pipeline.render.parts.prose import Prose
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.vocabulary import Vocabulary

#: A page with fewer headings than this is taken in at a glance.
_HEADINGS_FOR_CONTENTS = 5
#: Of the documents that give one alias, so many are cited.
_WITNESSES = 2
#: What a page looks up among the tables of this package's steps. They follow from documents and decisions alone.
LOOKED_UP = (Listed, Subjected, Stating, Naming, Backlinks, Surroundings, Member, GroupPage)


def page_model(
    tables: Tables,
    entity_id: str,
    vocabulary: Vocabulary,
    language: str | None = None,
    reader: Reader | None = None,
    *,
    exact_marks: bool = False,
) -> PageModel:
    """In `language` if the entity has a page in it, or else in its main language.

    It is written from top to bottom, so that citations are numbered in reading order.
    """
    draft = Draft(tables, entity_id, language, vocabulary, exact_marks)
    page, is_asset = draft.page, any(source.document.kind != "prose" for source in draft.sources)
    around = tables.one(Surroundings, entity_id=entity_id) or Surroundings(entity_id)
    folder = folder_of(tables, entity_id, page.language)
    translations = [one for one in draft.listed.pages.values() if one != page]
    model = PageModel(
        entity_id=entity_id,
        language=page.language,
        path=page.path,
        title=literal(page.title),
        home=f"[{draft.labels('home')}]({draft.href(HOME)})",
        folder=draft.link(folder.title, folder) if folder else "",
        reach=draft.labels("named_in", count=around.named_in) if around.named_in > 1 else "",
        categories=[draft.link(one.title, one) for one in categories_of(tables, entity_id, page.language)],
        translations=[draft.link(Labels(vocabulary, other.language).language, other) for other in translations],
    )
    placed_sections = [] if is_asset else outline(draft)
    model.aliases, model.byline = _aliases(draft), _byline(placed_sections)
    model.facts = declared.fact_lines(draft)
    warnings = callouts.Warnings(draft, placed_sections)
    parameters = ParameterTables(draft, placed_sections)
    model.warnings = [
        *callouts.retirement(draft, placed_sections),
        *warnings.callouts(),
        *callouts.disagreements(draft, parameters),
    ]
    model.summary = " ".join(literal(line.text) + draft.cite(*line.claims) for line in draft.summary)
    model.summary_model = literal(draft.summary[0].model) if draft.summary else ""
    prose = Prose(draft, placed_sections, warnings, parameters)
    if is_asset:
        model.layout, model.parts = "asset", asset.parts(draft)
    else:
        model.definition, model.parts = prose.definition(reader), prose.parts()
    model.contents = _contents(placed_sections)
    model.graph = relations.mermaid(draft)
    model.relations = relations.relation_groups(draft, around, lambda claim: not is_asset and prose.shows(claim))
    backlinks = backlinks_of(tables, entity_id, page.language)
    if is_asset or not any(claim.kind in (Kind.STATEMENT, Kind.GUIDE) for claim in draft.claims):
        model.backlinks = _links(draft, backlinks.pages, backlinks.more)
    else:
        model.folds = [_further_mentions(draft, backlinks)]
    model.folds = [part for part in (*model.folds, *([] if is_asset else [prose.archived()])) if part.markdown]
    model.citations = draft.citations.listed()
    model.links, model.references = sorted(draft.links), sorted(draft.references)
    model.images = sorted(draft.images)
    return model


def _links(draft: Draft, pages: list[PageRef], more: int) -> list[str]:
    return [draft.link(page.title, page) for page in pages] + [draft.labels("more", count=more)] * bool(more)


def _further_mentions(draft: Draft, backlinks: Backlinks) -> Part:
    pages = [page for page in backlinks.pages if page.path not in draft.links]
    heading = draft.labels("further_mentions", count=len(pages) + backlinks.more)
    return Part(heading, markdown=" · ".join(_links(draft, pages, backlinks.more)))


def _aliases(draft: Draft) -> list[str]:
    entity, title = draft.entity, draft.page.title
    stating = {comparable(fact.text): fact.claims for fact in fold(c for c in draft.claims if c.kind == Kind.ALIAS)}
    names = {comparable(name): name for name in reversed((entity.name, *entity.aliases))}
    names.pop(comparable(title), None)
    singular = [key for key in sorted(names) if key[-1:] != "s" or key[:-1] not in (*names, comparable(title))]
    written = [literal(names[key]) + draft.cite(*stating.get(key, ())[:_WITNESSES]) for key in singular]
    # "DiskFull" over a page titled "Disk Full" is what people search for.
    return written + [literal(name) for name in draft.title_spellings if comparable(name) not in names]


def _byline(placed_sections: list[PlacedSection]) -> list[str]:
    if not placed_sections or not placed_sections[0].source.own:
        return []
    document = placed_sections[0].source.document
    # Not `modified_at`, which may be only the time of a checkout.
    dates = (str(document.front_matter.get(field, ""))[:10] for field in DATE_FIELDS)
    date = next((date for date in dates if re.fullmatch(r"\d{4}-\d\d-\d\d", date)), "")
    return list(filter(None, [literal(document.author or ""), date, " ".join(map(code, document.tags))]))


def _contents(placed_sections: list[PlacedSection]) -> list[str]:
    entries = []
    for placed in placed_sections:
        if placed.opening:
            entries.append(f"[{literal(markup.inline(placed.opening))}](#{placed.opening_anchor})")
        if placed.heading and placed.level == 2:
            entries.append(f"[{placed.heading}](#{placed.anchor})")
    headings = sum(bool(placed.heading) for placed in placed_sections)
    return entries if headings >= _HEADINGS_FOR_CONTENTS and len(entries) > 1 else []

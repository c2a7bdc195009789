"""One entity's page in one language, as a model that a template or the site lays out."""

import re

from wiki_pipeline import markup
from wiki_pipeline.encoders.reader import Reader
from wiki_pipeline.parse.structure import DATE_FIELDS
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.catalogue import HOME
from wiki_pipeline.render.inputs.facts import comparable, fold
from wiki_pipeline.render.inputs.outline import PlacedSection, outline
from wiki_pipeline.render.inputs.page_inputs import gather
from wiki_pipeline.render.inputs.paths import PageRef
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
    inputs = gather(tables, entity_id, language)
    page, around = inputs.page, inputs.surroundings
    draft = Draft(tables, inputs, vocabulary, exact_marks)
    model = PageModel(
        entity_id=inputs.entity.entity_id,
        language=page.language,
        path=page.path,
        title=literal(page.title),
        home=f"[{draft.labels('home')}]({draft.href(HOME)})",
        folder=draft.link(inputs.folder.title, inputs.folder) if inputs.folder else "",
        reach=draft.labels("named_in", count=around.named_in) if around.named_in > 1 else "",
        categories=[draft.link(category.title, category) for category in inputs.categories],
        translations=[draft.link(Labels(vocabulary, other.language).language, other) for other in inputs.translations],
    )
    placed_sections = [] if inputs.is_asset else outline(draft)
    model.aliases, model.byline = _aliases(draft), _byline(placed_sections)
    model.facts = declared.fact_lines(draft)
    warnings = callouts.Warnings(draft, placed_sections)
    parameters = ParameterTables(draft, placed_sections)
    model.warnings = [
        *callouts.retirement(draft, placed_sections),
        *warnings.callouts(),
        *callouts.disagreements(draft, parameters),
    ]
    model.summary = " ".join(literal(line.text) + draft.cite(*line.claims) for line in inputs.summary)
    model.summary_model = literal(inputs.summary[0].model) if inputs.summary else ""
    prose = Prose(draft, placed_sections, warnings, parameters)
    if inputs.is_asset:
        model.layout, model.parts = "asset", asset.parts(draft)
    else:
        model.definition, model.parts = prose.definition(reader), prose.parts()
    model.contents = _contents(placed_sections)
    model.graph = relations.mermaid(draft)
    model.relations = relations.relation_groups(draft, lambda claim: not inputs.is_asset and prose.shows(claim))
    if inputs.is_asset or not any(claim.kind in (Kind.STATEMENT, Kind.GUIDE) for claim in draft.claims):
        model.backlinks = _backlinks(draft, inputs.backlinks)
    else:
        model.folds = [_further_mentions(draft)]
    model.folds = [part for part in (*model.folds, *([] if inputs.is_asset else [prose.archived()])) if part.markdown]
    model.citations = draft.citations.listed()
    model.links, model.references = sorted(draft.links), sorted(draft.references)
    model.images = sorted(draft.images)
    return model


def _backlinks(draft: Draft, pages: list[PageRef]) -> list[str]:
    more = draft.inputs.more_backlinks
    return [draft.link(page.title, page) for page in pages] + [draft.labels("more", count=more)] * bool(more)


def _further_mentions(draft: Draft) -> Part:
    pages = [page for page in draft.inputs.backlinks if page.path not in draft.links]
    heading = draft.labels("further_mentions", count=len(pages) + draft.inputs.more_backlinks)
    return Part(heading, markdown=" · ".join(_backlinks(draft, pages)))


def _aliases(draft: Draft) -> list[str]:
    entity, title = draft.inputs.entity, draft.inputs.page.title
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

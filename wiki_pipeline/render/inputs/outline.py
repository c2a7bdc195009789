"""Which sections of which documents a page shows whole, in what order and under what headings."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec import Struct

from wiki_pipeline import markup
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.facts import comparable
from wiki_pipeline.render.inputs.paths import NAMING_KINDS
from wiki_pipeline.render.inputs.sources import Source
from wiki_pipeline.render.inputs.standing import age, standing
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import literal
from wiki_pipeline.render.writing.filenames import anchor
from wiki_pipeline.store.tables.corpus import Claim, Section
from wiki_pipeline.store.tableset import grouped

_CODE_OR_LINK = re.compile(r"^(?!.*!\[)(?:.*`|.*\]\((?!#))")


class PlacedSection(Struct):
    """A section as the page shows it. Its blocks' offsets count from the section's start."""

    source: Source
    section: Section
    text: str
    blocks: list[markup.Block]
    #: The entity's claims in it.
    claims: list[Claim]
    heading: str = ""
    #: As the source writes it, if that is with code or links.
    marked_heading: str = ""
    level: int = 2
    anchor: str = ""
    #: For the first section of each document after the first: the heading that introduces the document.
    opening: str = ""
    opening_anchor: str = ""
    #: The same text in other documents, which is cited instead of repeated.
    copies: list[Section] = []


def outline(draft: Draft) -> list[PlacedSection]:
    """A document about the entity is shown whole. Of any other, the sections about it are."""
    language = draft.language
    sources = [source for source in draft.sources if source.document.language == language]
    draft.headings.claim(draft.page.title)
    placed_sections: list[PlacedSection] = []
    seen: dict[str, PlacedSection] = {}
    is_gathered = any(claim.kind in (Kind.STATEMENT, Kind.GUIDE) for claim in draft.claims)
    for source in sorted(sources, key=partial(_precedence, draft.entity.name)):
        found = _without_copies(_placed_sections(draft, source), seen)
        if not any(placed.blocks for placed in found):
            continue
        opens_page = not placed_sections and (not is_gathered or _may_open_a_page(found))
        if not opens_page:
            _introduce(draft, found[0])
        _set_headings(draft, found, top=2 if opens_page else 3)
        placed_sections += found
    return placed_sections


def _may_open_a_page(placed_sections: list[PlacedSection]) -> bool:
    """A table or a command from a document on something else does not tell a newcomer what the thing is."""
    blocks = (block for placed in placed_sections for block in placed.blocks)
    return placed_sections[0].source.own or any(block.kind not in ("table", "code") for block in blocks)


def _precedence(name: str, source: Source) -> tuple[tuple[float, ...], bool, bool, bool]:
    defines = any(claim.kind == Kind.DEFINITION for claim in source.claims)
    return age(source.document), not source.own, not defines, key(source.document.subject) != key(name)


def _placed_sections(draft: Draft, source: Source) -> Iterator[PlacedSection]:
    by_section = grouped(source.claims, "section_id")
    cited = (draft.tables.get(Section, section_id) for section_id in by_section)
    for section in draft.tables.where(Section, doc_id=source.document.doc_id) if source.own else cited:
        claims = by_section.get(section.section_id, [])
        if source.own or _is_about(section, claims):
            text = source.document.text[section.char_start : section.char_end]
            yield PlacedSection(source, section, text, markup.blocks(text), claims)


def _is_about(section: Section, claims: list[Claim]) -> bool:
    headings = comparable(" ".join(section.heading_path))
    return any(
        claim.kind == Kind.PASSAGE
        or (claim.kind not in (*NAMING_KINDS, Kind.RELATION) and comparable(claim.subject) in headings)
        for claim in claims
        if not claim.gathered
    )


def _without_copies(placed_sections: Iterable[PlacedSection], seen: dict[str, PlacedSection]) -> list[PlacedSection]:
    kept = []
    for placed in placed_sections:
        placed.blocks = [block for block in placed.blocks if block.kind != "front_matter"]
        if placed.blocks and placed.blocks[0].kind == "heading":
            heading = placed.blocks.pop(0)
            placed.heading = markup.inline(heading.text)
            placed.marked_heading = heading.text if _CODE_OR_LINK.search(heading.text) else ""
            placed.anchor = heading.target
        body = placed.text[placed.blocks[0].start : placed.blocks[-1].end] if placed.blocks else ""
        first = seen.setdefault(f"{placed.heading}\n{body}", placed)
        if body and first.source is not placed.source:
            first.copies.append(placed.section)
        else:
            kept.append(placed)
    return kept


def _introduce(draft: Draft, placed: PlacedSection) -> None:
    source = placed.source
    name = source.document.path if source.own else source.document.title
    note = f" ({standing(source.document, draft.labels)})" if source.document.is_retired else ""
    link = draft.link(name, None if source.own else source.page)
    placed.opening = draft.labels("from_document", document=link) + note
    placed.opening_anchor = draft.headings.claim(draft.labels("from_document", document=name) + note)


def _set_headings(draft: Draft, placed_sections: list[PlacedSection], top: int) -> None:
    source = placed_sections[0].source
    titles = {comparable(draft.page.title), comparable(source.document.title) if source.own else ""}
    titles |= set(map(comparable, draft.entity.aliases))
    above: list[tuple[str, ...]] = []
    has_content = False
    for placed in placed_sections:
        heading, path, explicit = placed.heading, placed.section.heading_path, placed.anchor
        placed.anchor = ""
        if heading and not has_content and not above and comparable(heading) in titles:
            placed.heading = ""
            if " " not in heading and " " in draft.page.title and heading not in draft.title_spellings:
                draft.title_spellings.append(heading)
        elif heading:
            above = [outer for outer in above if len(outer) < len(path) and path[: len(outer)] == outer]
            placed.level = min(top + len(above), 6)
            placed.anchor = draft.headings.claim(heading)
            placed.heading = literal(heading)
            above.append(path)
            for fragment in filter(None, (anchor(heading), anchor(explicit))):
                draft.anchors.setdefault((source.document.doc_id, fragment), placed.anchor)
        has_content = has_content or bool(placed.blocks)

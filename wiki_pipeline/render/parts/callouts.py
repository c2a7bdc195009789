"""What a reader must see first: warnings, deprecations, and where sources disagree."""

import re
from collections import Counter

from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.link.names import is_cjk
from wiki_pipeline.markup import Block, prefixed
from wiki_pipeline.render.inputs.facts import WARNING_KINDS, Fact, disputes, fold
from wiki_pipeline.render.inputs.outline import PlacedSection
from wiki_pipeline.render.model import Callout
from wiki_pipeline.render.parts.disputes import by_entity, worded
from wiki_pipeline.render.parts.narrative import Narrator, quoted_blocks
from wiki_pipeline.render.parts.parameter_tables import ParameterTables
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.store.tables.corpus import Claim, Section

#: Of a warning that stays in its section, the top of the page repeats about this many characters.
_DIGEST = 300


class Warnings:
    """All stand at the top. One that belongs to a section or a step also stays there, where it is needed."""

    def __init__(self, draft: Draft, placed_sections: list[PlacedSection]) -> None:
        self._draft = draft
        self._sections = {placed.section.section_id: placed for placed in placed_sections}
        self._opening = next((placed for placed in placed_sections if placed.blocks), None)
        claims = _without_translations(draft, [c for c in draft.claims if c.kind in WARNING_KINDS])
        claims = [claim for claim in claims if not self._is_severity(claim) and not self._is_past(claim)]
        movable = {claim.claim_id: whole for claim in claims if (whole := self._as_moved(claim))}
        claims = _outermost([movable.get(claim.claim_id, claim) for claim in claims])
        self._moved = [claim for claim in claims if claim.claim_id in movable]
        self._facts = fold(claims)

    def callouts(self) -> list[Callout]:
        labels, callouts = self._draft.labels, []
        for kind in WARNING_KINDS:
            title, digests = f"**{labels(kind)}**", []
            for fact in (fact for fact in self._facts if fact.claims[0].kind == kind):
                first = fact.claims[0]
                stays = first.section_id in self._sections and first not in self._moved
                text, places = self._text(fact, stays), self._places(fact)
                if stays:
                    digests.append(labels("colon").join(filter(None, [places, text])))
                else:
                    where = [labels("in_section", section=places)] if places else []
                    callouts.append(Callout(kind, " · ".join([title, *where]), text))
            if len(digests) > 1:
                digests = [prefixed(digest, "- ", "  ") for digest in digests]
            if digests:
                callouts.append(Callout(kind, title, "\n".join(digests)))
        return callouts

    def left_of(self, placed: PlacedSection, block: Block) -> Block | str | None:
        """What stays of a block that a warning was moved out of."""
        offset = placed.section.char_start
        for claim in self._moved if placed is self._opening else ():
            if claim.char_start <= offset + block.start < claim.char_end:
                return ""
            if block.kind == "paragraph" and offset + block.start < claim.char_start < offset + block.end:
                before = placed.source.document.text[offset + block.start : claim.char_start]
                return Block("paragraph", block.start, block.end, re.sub(r"\n\s+", "\n", before))
        return None

    def _is_past(self, claim: Claim) -> bool:
        """The top of a page speaks for its first document. An older one's warning stays in its own section."""
        era = self._draft.document(claim).era
        is_shown = claim.section_id in self._sections
        return bool(era and is_shown and self._opening and era != self._opening.source.document.era)

    def _is_severity(self, claim: Claim) -> bool:
        """A section headed "Warning" beside one headed "Critical" is about a level, and warns of nothing."""
        placed = self._sections.get(claim.section_id)
        if placed is None or not placed.heading or claim.qualifiers.get("label") != placed.heading:
            return False
        levels = self._draft.labels("severities").casefold().split()
        return any(
            other.heading.casefold() in levels and other.section.parent_id == placed.section.parent_id
            for other in self._sections.values()
        )

    def _as_moved(self, claim: Claim) -> Claim | None:
        """A warning of the introduction holds for the whole page. A sentence takes the next ones along."""
        placed = self._opening
        if placed is None or claim.section_id != placed.section.section_id or claim.extractor == "decision":
            return None
        offset = placed.section.char_start
        start, end = claim.char_start - offset, claim.char_end - offset
        block = next((block for block in placed.blocks if block.start <= start < block.end), None)
        if block is None or (block.start < start and block.kind != "paragraph"):
            return None
        others = [other for other in placed.blocks if not start <= other.start < end]
        if block is not placed.blocks[0] and any(other.kind == "code" or other.ordered for other in others):
            return None
        end = offset + max(end, block.end)
        quote = placed.source.document.text[claim.char_start : end]
        introduces = block.kind == "paragraph" and quote.endswith((":", "："))
        return None if introduces else replace(claim, char_end=end, quote=quote)

    def _text(self, fact: Fact, abridged: bool) -> str:
        draft, claim = self._draft, fact.claims[0]
        blocks, title = quoted_blocks(draft, claim), ""
        if len(blocks) == 1 and blocks[0].kind in ("admonition", "quote"):
            title, blocks = blocks[0].text, blocks[0].children
        # A title of one word, such as "IMPORTANT", says no more than the callout does.
        if title and (not blocks or len(title.split()) > 1 or (is_cjk(title) and len(title) > 4)):
            blocks = [Block("heading", 0, 0, title), *blocks]
        document, mark = draft.document(claim), draft.cite(*fact.claims)
        if not abridged:
            return Narrator(draft, document, claim.char_start).write(blocks, mark)
        parts = [part for part in markup.walk(blocks) if not part.children]
        kept: list[str] = []
        for part in parts:
            if part.kind not in ("paragraph", "heading") or sum(map(len, kept)) > _DIGEST:
                break
            kept.append(draft.inline(f"**{part.text}**" if part.kind == "heading" else part.text, document))
        return " ".join(kept + ["…"] * (len(kept) < len(parts))) + mark

    def _places(self, fact: Fact) -> str:
        places = []
        for claim in fact.claims:
            placed = self._sections.get(claim.section_id)
            path = self._draft.tables.get(Section, claim.section_id).heading_path
            if placed is None:
                names = dict.fromkeys([self._draft.document(claim).title, *path[-1:]])
                places.append(literal(" › ".join(names)))
            elif placed.anchor and claim not in self._moved:
                # "Example" alone says little on a page with ten of them.
                depth = placed.level - 1
                names = dict.fromkeys([*path[-depth:][:1], *path[-1:]])
                places.append(f"[{literal(' › '.join(names))}](#{placed.anchor})")
        return self._draft.labels("separator").join(dict.fromkeys(places))


def disagreements(draft: Draft, parameters: ParameterTables) -> list[Callout]:
    labels = draft.labels
    lines = [
        labels("disputed_default", name=code(parameter.name), values=parameters.defaults(parameter))
        for parameter in parameters.all
        if len(parameter.defaults) > 1
    ]
    cyclic = disputes(draft.tables, "cycle")
    disputed = [edge for edge in draft.edges if any(claim.claim_id in cyclic for claim in edge.claims)]
    for edge in disputed:
        if edge.outgoing:
            both = [other for other in disputed if other.name == edge.name]
            marks = draft.cite(*(claim for other in both for claim in other.claims))
            lines.append(labels("disputed_cycle", name=draft.link(edge.name, edge.page)) + marks)
    for dispute in by_entity(draft.tables).get(draft.entity.entity_id, ()):
        lines.append(worded(dispute, draft.vocabulary, labels, draft.citations.claims))
    listed = "\n".join(f"- {line}" for line in lines)
    return [Callout("disagreement", f"**{labels('disagreement')}**", listed)] if lines else []


def retirement(draft: Draft, placed_sections: list[PlacedSection]) -> list[Callout]:
    status = placed_sections[0].source.document.status if placed_sections else "published"
    notice = draft.labels("status", status=draft.labels(status))
    return [Callout("status", notice, "")] if status != "published" else []


def _without_translations(draft: Draft, claims: list[Claim]) -> list[Claim]:
    """Another language's warnings can't be matched to ours by their words, so blocks are counted."""
    language = draft.language
    own = [claim for claim in claims if draft.is_native(claim)]
    foreign = [claim for claim in claims if not draft.is_native(claim)]
    if own or not foreign:
        return own
    counts: Counter[tuple[bool, str]] = Counter()
    for source in draft.sources:
        if source.own:
            is_ours = source.document.language == language
            for block in markup.walk(markup.blocks(source.document.text)):
                counts[is_ours, "quote" if block.kind == "admonition" else block.kind] += 1
    translations = {source.document.doc_id for source in draft.sources if source.own}

    def is_lacking(claim: Claim) -> bool:
        kind = "quote" if claim.quote.startswith((":::", ">", "!!!", "???", "<", "{")) else "paragraph"
        return claim.doc_id not in translations or counts[False, kind] > counts[True, kind]

    return list(filter(is_lacking, foreign))


def _outermost(claims: list[Claim]) -> list[Claim]:
    """Without those inside another, such as the deprecation that a warning box states."""
    reach: dict[str, int] = {}
    kept = set()
    for claim in sorted(claims, key=lambda claim: (claim.char_start, -claim.char_end, claim.kind)):
        if claim.char_end > reach.get(claim.doc_id, 0):
            reach[claim.doc_id] = claim.char_end
            kept.add(claim.claim_id)
    return [claim for claim in claims if claim.claim_id in kept]

"""The body of a page made from prose: its sources' sections in order, then what others add."""

from functools import cached_property, partial

from wiki_pipeline import markup
from wiki_pipeline.encoders.reader import Reader
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.inputs.definitions import best_first
from wiki_pipeline.render.inputs.facts import comparable, fold
from wiki_pipeline.render.inputs.neighbours import named_by
from wiki_pipeline.render.inputs.outline import PlacedSection
from wiki_pipeline.render.model import Part
from wiki_pipeline.render.parts import declared, gathered
from wiki_pipeline.render.parts.callouts import Warnings
from wiki_pipeline.render.parts.narrative import Narrator, quoted
from wiki_pipeline.render.parts.parameter_tables import ParameterTables
from wiki_pipeline.render.parts.withdrawals import as_reviewed, with_marked_rows
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code
from wiki_pipeline.render.writing.name_links import NameLinks
from wiki_pipeline.store.tables.corpus import Claim

#: A definition this near the top is the page's opening, and is not repeated above it.
_OPENING_BLOCKS = 4


class Prose:
    def __init__(
        self, draft: Draft, placed_sections: list[PlacedSection], warnings: Warnings, parameters: ParameterTables
    ) -> None:
        self._draft = draft
        self._sections = placed_sections
        self._warnings = warnings
        self._parameters = parameters
        self._shown = {placed.section.section_id for placed in placed_sections}
        self._shown |= {copy.section_id for placed in placed_sections for copy in placed.copies}
        self._names = {
            source.document.doc_id: NameLinks(draft, named)
            for source in draft.sources
            if source.own and source.document.language == draft.language
            if (named := named_by(draft.tables, source.document, draft.entity.entity_id))
        }
        self._lead: list[Claim] = []

    def definition(self, reader: Reader | None) -> str:
        """Call it before `parts`."""
        definitions = [claim for claim in self._draft.claims if claim.kind == Kind.DEFINITION]
        native = [claim for claim in definitions if self._draft.is_native(claim)]
        shown = [claim for placed in self._sections for claim in placed.claims if claim in native]
        if shown and (self._sections[0].source.own or len(native) == 1):
            return "" if self._opens_page(shown[0]) else self._sentence(shown[0])
        # A page with an introduction of its own doesn't need that of its translation.
        candidates = native or ([] if self._sections else definitions)
        if not candidates:
            return ""
        self._lead = list(best_first(self._draft.tables, candidates, reader)[0].claims)
        summarised = (claim for line in self._draft.summary for claim in line.claims)
        if self._opens_page(self._lead[0]) or any(claim.gathered and claim in self._lead for claim in summarised):
            return ""
        return quoted(self._draft, self._lead[0], self._draft.cite(*self._lead))

    def parts(self) -> list[Part]:
        """A page with no introduction of its own opens with what other documents say."""
        if self._sections and not self._sections[0].opening:
            parts = [*self._whole_sections(), *self._gathered(is_introduced=True)]
        else:
            parts = [*self._gathered(bool(self._lead)), *self._whole_sections()]
        return [part for part in parts if part.heading or part.markdown]

    def shows(self, claim: Claim) -> bool:
        """Whether the page has its sentence, in a whole section or by itself."""
        alone = (*self._lead, *self._elsewhere[False])
        return claim.section_id in self._shown or any(
            other.doc_id == claim.doc_id and overlap(other, claim) for other in alone
        )

    def _gathered(self, is_introduced: bool) -> list[Part]:
        draft, said = self._draft, self._elsewhere[False]
        if is_introduced:
            parts = [gathered.guides(draft), *gathered.topics(draft, said)]
        else:
            parts = [*gathered.topics(draft, said), gathered.guides(draft)]
        return [part for part in (*parts, gathered.mentions(draft)) if part.markdown]

    def _whole_sections(self) -> list[Part]:
        labels, parts = self._draft.labels, []
        last_table = self._parameters.last_section
        for placed in self._sections:
            if placed.opening:
                parts.append(Part(placed.opening))
            parts.append(Part(self._heading(placed), placed.level, self._write(placed)))
            if placed.section.section_id == last_table and (rest := self._parameters.rest()):
                parts.append(Part(markdown=f"**{labels('more_parameters')}**\n\n{rest}"))
        additions = [
            Part(labels("parameters"), markdown="" if last_table else self._parameters.rest()),
            Part(labels("endpoints"), markdown=self._endpoints()),
            *declared.tables(self._draft),
        ]
        return parts + [part for part in additions if part.markdown]

    def archived(self) -> Part:
        return gathered.archived(self._draft, self._elsewhere[True])

    def _opens_page(self, claim: Claim) -> bool:
        blocks = [(placed.section, block) for placed in self._sections[:3] for block in placed.blocks]
        return any(
            section.section_id == claim.section_id and claim.char_start < section.char_start + block.end
            for section, block in blocks[:_OPENING_BLOCKS]
        )

    def _sentence(self, claim: Claim) -> str:
        return self._draft.inline(claim.value, self._draft.document(claim)) + self._draft.cite(claim)

    def _heading(self, placed: PlacedSection) -> str:
        heading = placed.section.heading_path[-1] if placed.section.heading_path else ""
        names = self._names.get(placed.section.doc_id)
        if placed.heading and names and heading in names.named:
            return self._draft.link(heading, names.named[heading])
        if placed.heading and placed.marked_heading:
            marked = self._draft.inline(placed.marked_heading, placed.source.document)
            # Other words would give it another anchor.
            if markup.inline(marked) == markup.inline(placed.heading):
                return " ".join(marked.split())
        return placed.heading

    def _write(self, placed: PlacedSection) -> str:
        if not placed.blocks:
            return ""
        section, citations = placed.section, self._draft.citations
        start, end = section.char_start + placed.blocks[0].start, section.char_start + placed.blocks[-1].end
        mark = citations.span(section.section_id, start, end)
        mark += "".join(citations.span(copy.section_id, copy.char_start, copy.char_end) for copy in placed.copies)
        document, substitute = placed.source.document, partial(self._substitute, placed)
        names = self._names.get(document.doc_id)
        narrator = Narrator(self._draft, document, section.char_start, substitute, names, in_place=True)
        return narrator.write(placed.blocks, mark)

    def _substitute(self, placed: PlacedSection, block: Block) -> Block | str:
        left = self._warnings.left_of(placed, block)
        if left is None:
            left = self._parameters.in_place(placed, with_marked_rows(placed, block, self._draft.labels))
        if isinstance(left, str):
            return left
        return as_reviewed(placed, left or block, self._draft.labels) or ""

    def _endpoints(self) -> str:
        """Those that no table on the page lists already."""
        draft, rows = self._draft, []
        headings = {placed.section.section_id: placed for placed in self._sections if placed.anchor}
        claims = [claim for claim in draft.claims if claim.kind == Kind.ENDPOINT]
        for fact in fold(sorted(claims, key=lambda claim: not self._draft.is_native(claim))):
            first = fact.claims[0]
            if any(claim.section_id in self._shown and "|" in claim.quote.partition("\n")[0] for claim in fact.claims):
                continue
            effect = draft.inline(first.qualifiers.get("effect", ""), draft.document(first))
            if placed := headings.get(first.section_id):
                effect = f"{effect} → [{placed.heading}](#{placed.anchor})".strip()
            method = code(first.qualifiers.get("method", ""))
            rows.append([method, code(first.value) + draft.cite(*fact.claims), effect])
        header = [draft.labels(f"columns.{column}") for column in ("method", "path", "effect")]
        return markup.table(header, rows) if rows else ""

    @cached_property
    def _elsewhere(self) -> dict[bool, list[Claim]]:
        """Single statements from documents and sections that are about something else, by whether those are retired."""
        apart = {name for name, kind in self._draft.kinds.items() if kind.shown != "text"} - {Kind.STATEMENT}
        claims = [
            claim
            for claim in self._draft.claims
            if claim.kind not in apart and claim.section_id not in self._shown and self._draft.is_native(claim)
        ]
        said = {comparable(claim.quote) for claim in self._lead}
        said |= {comparable(claim.quote) for placed in self._sections if claims for claim in placed.claims}
        found: dict[bool, list[Claim]] = {False: [], True: []}
        for claim in claims:
            if comparable(claim.quote) not in said:
                found[self._draft.document(claim).is_retired].append(claim)
        return found

"""The body of a page made from prose: its sources' sections in order, then what others add."""

from functools import cached_property, partial

from wiki_pipeline import markup
from wiki_pipeline.encoders.reader import Reader
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render import declared, gathered
from wiki_pipeline.render.callouts import Warnings
from wiki_pipeline.render.definitions import best_first
from wiki_pipeline.render.draft import Draft
from wiki_pipeline.render.escaping import code
from wiki_pipeline.render.facts import comparable, fold
from wiki_pipeline.render.model import Part
from wiki_pipeline.render.name_links import NameLinks
from wiki_pipeline.render.narrative import Narrator, quoted
from wiki_pipeline.render.outline import Stretch
from wiki_pipeline.render.parameter_tables import ParameterTables
from wiki_pipeline.render.withdrawals import as_reviewed, with_marked_rows
from wiki_pipeline.store.tables.corpus import Claim

#: A definition this near the top is the page's opening, and is not repeated above it.
_OPENING_BLOCKS = 4


class Prose:
    def __init__(self, draft: Draft, stretches: list[Stretch], warnings: Warnings, parameters: ParameterTables) -> None:
        self._draft = draft
        self._stretches = stretches
        self._warnings = warnings
        self._parameters = parameters
        self._shown = {stretch.section.section_id for stretch in stretches}
        self._shown |= {copy.section_id for stretch in stretches for copy in stretch.copies}
        self._names = {
            source.document.doc_id: NameLinks(draft, source.named) for source in draft.material.sources if source.named
        }
        self._lead: list[Claim] = []

    def definition(self, reader: Reader | None) -> str:
        """Call it before `parts`."""
        definitions = [claim for claim in self._draft.claims if claim.kind == Kind.DEFINITION]
        native = [claim for claim in definitions if self._draft.is_native(claim)]
        shown = [claim for stretch in self._stretches for claim in stretch.claims if claim in native]
        if shown and (self._stretches[0].source.own or len(native) == 1):
            return "" if self._opens_page(shown[0]) else self._sentence(shown[0])
        # A page with an introduction of its own doesn't need that of its translation.
        candidates = native or ([] if self._stretches else definitions)
        if not candidates:
            return ""
        self._lead = list(best_first(self._draft.tables, candidates, reader)[0].claims)
        if self._opens_page(self._lead[0]):
            return ""
        return quoted(self._draft, self._lead[0], self._draft.cite(*self._lead))

    def parts(self) -> list[Part]:
        """A page with no introduction of its own opens with what other documents say."""
        if self._stretches and not self._stretches[0].opening:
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
        for stretch in self._stretches:
            if stretch.opening:
                parts.append(Part(stretch.opening))
            parts.append(Part(self._heading(stretch), stretch.level, self._write(stretch)))
            if stretch.section.section_id == last_table and (rest := self._parameters.rest()):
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
        blocks = [(stretch.section, block) for stretch in self._stretches[:3] for block in stretch.blocks]
        return any(
            section.section_id == claim.section_id and claim.char_start < section.char_start + block.end
            for section, block in blocks[:_OPENING_BLOCKS]
        )

    def _sentence(self, claim: Claim) -> str:
        return self._draft.inline(claim.value, self._draft.document(claim)) + self._draft.cite(claim)

    def _heading(self, stretch: Stretch) -> str:
        heading = stretch.section.heading_path[-1] if stretch.section.heading_path else ""
        if stretch.heading and (named := stretch.source.named.get(heading)):
            return self._draft.link(heading, named.page)
        if stretch.heading and stretch.marked_heading:
            marked = self._draft.inline(stretch.marked_heading, stretch.source.document)
            # Other words would give it another anchor.
            if markup.inline(marked) == markup.inline(stretch.heading):
                return " ".join(marked.split())
        return stretch.heading

    def _write(self, stretch: Stretch) -> str:
        if not stretch.blocks:
            return ""
        section, citations = stretch.section, self._draft.citations
        start, end = section.char_start + stretch.blocks[0].start, section.char_start + stretch.blocks[-1].end
        mark = citations.span(section.section_id, start, end)
        mark += "".join(citations.span(copy.section_id, copy.char_start, copy.char_end) for copy in stretch.copies)
        document, substitute = stretch.source.document, partial(self._substitute, stretch)
        names = self._names.get(document.doc_id)
        narrator = Narrator(self._draft, document, section.char_start, substitute, names, in_place=True)
        return narrator.write(stretch.blocks, mark)

    def _substitute(self, stretch: Stretch, block: Block) -> Block | str:
        left = self._warnings.left_of(stretch, block)
        if left is None:
            left = self._parameters.in_place(stretch, with_marked_rows(stretch, block, self._draft.labels))
        if isinstance(left, str):
            return left
        return as_reviewed(stretch, left or block, self._draft.labels) or ""

    def _endpoints(self) -> str:
        """Those that no table on the page lists already."""
        draft, rows = self._draft, []
        headings = {stretch.section.section_id: stretch for stretch in self._stretches if stretch.anchor}
        claims = [claim for claim in draft.claims if claim.kind == Kind.ENDPOINT]
        for fact in fold(sorted(claims, key=lambda claim: not self._draft.is_native(claim))):
            first = fact.claims[0]
            if any(claim.section_id in self._shown and "|" in claim.quote.partition("\n")[0] for claim in fact.claims):
                continue
            effect = draft.inline(first.qualifiers.get("effect", ""), draft.document(first))
            if stretch := headings.get(first.section_id):
                effect = f"{effect} → [{stretch.heading}](#{stretch.anchor})".strip()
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
        said |= {comparable(claim.quote) for stretch in self._stretches if claims for claim in stretch.claims}
        found: dict[bool, list[Claim]] = {False: [], True: []}
        for claim in gathered.unsaid(self._draft, claims):
            if comparable(claim.quote) not in said:
                found[self._draft.document(claim).is_retired].append(claim)
        return found

"""Parameter tables: the sources' own with what other sources add, and one for the parameters in no table."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import pairwise

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COLUMN, COVERS
from wiki_pipeline.markup import Block, Cell
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.facts import Parameter, by_era, comparable, disputes, fold, fold_parameters, unescaped
from wiki_pipeline.render.inputs.outline import PlacedSection
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.store.tables.corpus import Claim

_FIELDS = ("scope", "type", "required", "default", "range")


class ParameterTables:
    def __init__(self, draft: Draft, placed_sections: list[PlacedSection]) -> None:
        self._draft = draft
        self._shown_in = {placed.section.section_id: placed for placed in placed_sections}
        place = {section_id: number for number, section_id in enumerate(self._shown_in)}
        claims = sorted(
            (claim for claim in draft.claims if claim.kind == Kind.PARAMETER),
            key=lambda claim: (not draft.is_native(claim), place.get(claim.section_id, len(place))),
        )
        disputed = draft.tables.memo(disputes)
        self.all = [one for of_era in by_era(draft.tables, claims) for one in fold_parameters(of_era, disputed)]
        self._number = {c.claim_id: number for number, one in enumerate(self.all) for c in one.claims}
        #: The claim of each row or item, for the blocks that hold parameters, by section and offset.
        self._held: dict[tuple[str, int], list[Claim | None]] = {}
        #: The section whose table shows each parameter.
        self._home: dict[int, PlacedSection] = {}
        for placed in placed_sections:
            self._find_tables(placed)

    @property
    def last_section(self) -> str | None:
        """The last section of the first document with a parameter table."""
        first = next(iter(self._home.values()), None)
        sections = [key for key, _ in self._held if first and self._shown_in[key].source is first.source]
        return sections[-1] if sections else None

    def in_place(self, placed: PlacedSection, block: Block) -> str | None:
        """The table that stands for a source's table or list of options."""
        held = self._held.get((placed.section.section_id, block.start))
        if held is None or block.kind not in ("table", "list"):
            return None
        claims = list(filter(None, held))
        if block.kind == "table":
            table = self._source_table(placed, block, held)
        else:
            table = self._table([claim for claim in claims if not self._is_repeat(claim)], in_place=True)
        return "\n\n".join(filter(None, [table, self._pointer(list(filter(self._is_repeat, claims)))]))

    def rest(self) -> str:
        untabled = [one for number, one in enumerate(self.all) if number not in self._home]
        # Here no heading would say that a row is of the past.
        untabled = [one for one in untabled if one.name not in self._current or not self._is_past(one)]
        return self._table([one.claims[0] for one in untabled if self._adds_something(one)])

    def defaults(self, parameter: Parameter) -> str:
        values = (
            self._value(fact.claims[0], fact.text) + self._draft.cite(*fact.claims) for fact in parameter.defaults
        )
        return self._draft.labels("alternative").join(values)

    @cached_property
    def _current(self) -> set[str]:
        return {one.name for one in self.all if not self._is_past(one)}

    def _is_past(self, parameter: Parameter) -> bool:
        return self._draft.document(parameter.claims[0]).is_retired

    def _pointer(self, folded: list[Claim]) -> str:
        """Stands for the rows that were folded into another document's table."""
        if not folded:
            return ""
        labels, home = self._draft.labels, self._home[self._number[folded[0].claim_id]]
        names = labels("separator").join(code(claim.value) for claim in folded) + self._draft.cite(*folded)
        place = f"[{home.heading}](#{home.anchor})" if home.anchor else labels("parameters")
        return labels("folded", names=names, section=place)

    def _adds_something(self, parameter: Parameter) -> bool:
        claim = parameter.claims[0]
        is_specified = any(map(parameter.field, ("type", "required", "default", "range")))
        if claim.section_id in self._shown_in:  # not a bare key of an example that the page shows
            return is_specified or bool(parameter.field("effect"))
        # A translation's scopes may be headings, which don't match ours, so the page is searched for the name.
        places = ("table", "list") if is_specified else ("table", "list", "code")
        name = re.compile(rf"(?<!\w){re.escape(claim.value)}(?!\w)", re.ASCII)
        shown = (
            placed.text[block.start : block.end]
            for placed in self._shown_in.values()
            for block in placed.blocks
            if block.kind in places
        )
        if self._draft.is_native(claim) or not any(map(name.search, shown)):
            return True
        tabled = [self.all[number] for number in self._home]
        return parameter.name in {one.name for one in tabled} and parameter.scope in {one.scope for one in tabled}

    def _find_tables(self, placed: PlacedSection) -> None:
        claims = sorted((c for c in placed.claims if c.kind == Kind.PARAMETER), key=lambda c: c.char_start)
        starts = [claim.char_start - placed.section.char_start for claim in claims]

        def claim_within(start: int, end: int) -> Claim | None:
            at = bisect_left(starts, start)
            return claims[at] if at < len(claims) and starts[at] < end else None

        for block in markup.walk(placed.blocks) if claims else ():
            held: list[Claim | None] = []
            if block.kind == "table":
                ends = [max(cell.end for cell in row) for row in (block.header, *block.rows)]
                held = [claim_within(start, end) for start, end in pairwise(ends)]
            elif block.kind == "list" and all(map(_is_one_paragraph, block.children)):
                held = [claim_within(item.start, item.end) for item in block.children]
                held = held if all(claim and claim.qualifiers.get(COVERS) for claim in held) else []
            if any(held):
                self._held[placed.section.section_id, block.start] = held
                for claim in filter(None, held):
                    self._home.setdefault(self._number[claim.claim_id], placed)

    def _source_table(self, placed: PlacedSection, table: Block, held: list[Claim | None]) -> str:
        """The source's own columns and cells stay, so that nothing is lost that extraction missed."""
        document, offset = placed.source.document, placed.section.char_start
        rejected = [claim for claim in placed.source.withdrawn if claim.kind == Kind.PARAMETER]
        stated = [next((was for was in rejected if now and was.claim_id == now.claim_id), now) for now in held]
        columns = {field: _column_of(field, table, stated) for field in ("default", "effect")}
        header = [self._draft.inline(cell.text, document) for cell in table.header]
        rows = []
        for row, claim in zip(table.rows, held, strict=True):
            if self._is_repeat(claim) if claim else _overlaps(row, offset, rejected):
                continue
            cells = [self._draft.inline(cell.text, document) for cell in row]
            if claim:
                self._annotate(cells, claim, columns)
            rows.append(cells)
        if any(len(cells) > len(header) for cells in rows):
            header.append(self._draft.labels("columns.default"))
        return markup.table(header, rows) if rows else ""

    def _annotate(self, cells: list[str], claim: Claim, columns: dict[str, int | None]) -> None:
        parameter = self._parameter(claim)
        others = [other for other in parameter.claims if other.doc_id != claim.doc_id]
        cells[0] += self._draft.cite(claim, *others)
        for addition in self._other_effects(claim, others):
            cells[-1 if columns["effect"] is None else columns["effect"]] += f"<br>{addition}"
        lacks_default = parameter.defaults and not claim.qualifiers.get("default")
        is_added = lacks_default and parameter.defaults[0].claims[0].doc_id != claim.doc_id
        if len(parameter.defaults) > 1 or is_added or claim.extractor == "decision":
            if (column := columns["default"]) is None:
                cells.append(self._default(claim))
            else:
                cells[column] = self._default(claim)

    def _table(self, claims: list[Claim], in_place: bool = False) -> str:
        rows = [self._row(claim, in_place) for claim in claims]
        fields = dict.fromkeys(["name", *_FIELDS, "effect", *(field for row in rows for field in row)])
        used = [field for field in fields if any(row.get(field) for row in rows)]
        header = [self._draft.labels.get(f"columns.{field}") or literal(field.removeprefix(COLUMN)) for field in used]
        return markup.table(header, [[row.get(field, "") for field in used] for row in rows]) if rows else ""

    def _row(self, claim: Claim, in_place: bool) -> dict[str, str]:
        draft, parameter = self._draft, self._parameter(claim)
        row = {"name": code(claim.value) + draft.cite(claim, *parameter.claims)}
        for giver in reversed([claim, *parameter.claims]):
            for field, text in giver.qualifiers.items():
                if field in _FIELDS or (field.startswith(COLUMN) and giver.doc_id == claim.doc_id):
                    row[field] = draft.inline(text, draft.document(giver))
        if row.get("required") in ("true", "false"):
            row["required"] = draft.labels(row["required"])
        row["default"] = self._default(claim)
        placed = self._shown_in.get(claim.section_id)
        effects = [draft.inline(claim.qualifiers.get("effect", ""), draft.document(claim))]
        if placed and placed.anchor and not in_place and len(effects[0]) > 80:
            effects = [f"→ [{placed.heading}](#{placed.anchor})"]
        others = [other for other in parameter.claims if other.doc_id != claim.doc_id]
        row["effect"] = "<br>".join(filter(None, effects + self._other_effects(claim, others)))
        return row

    def _default(self, claim: Claim) -> str:
        parameter = self._parameter(claim)
        if len(parameter.defaults) > 1:
            return f"⚠ {self.defaults(parameter)}"
        if own := claim.qualifiers.get("default"):
            note = f" ({self._draft.labels('corrected')})" if claim.extractor == "decision" else ""
            return self._value(claim, own) + note
        return self.defaults(parameter)

    def _value(self, claim: Claim, text: str) -> str:
        return self._draft.inline(text, self._draft.document(claim)) if "`" in text else code(unescaped(claim, text))

    def _other_effects(self, claim: Claim, others: list[Claim]) -> list[str]:
        """What other documents in the page's language say of a parameter, where it differs."""
        known = comparable(claim.qualifiers.get("effect", ""))
        saying = [other for other in others if self._draft.is_native(other) and other.qualifiers.get("effect")]
        return [
            self._draft.inline(fact.text, self._draft.document(fact.claims[0])) + self._draft.cite(*fact.claims)
            for fact in fold(saying, lambda other: other.qualifiers["effect"])
            if comparable(fact.text) not in known
        ]

    def _parameter(self, claim: Claim) -> Parameter:
        return self.all[self._number[claim.claim_id]]

    def _is_repeat(self, claim: Claim) -> bool:
        return self._home[self._number[claim.claim_id]].section.doc_id != claim.doc_id


def _column_of(field: str, table: Block, held: list[Claim | None]) -> int | None:
    """The column that most of the rows' claims took this field from."""
    votes = Counter(
        column
        for row, claim in zip(table.rows, held, strict=True)
        if claim and claim.qualifiers.get(field)
        for column, cell in enumerate(row)
        if column and comparable(cell.text) == comparable(claim.qualifiers[field])
    )
    return votes.most_common(1)[0][0] if votes else None


def _overlaps(row: tuple[Cell, ...], offset: int, claims: list[Claim]) -> bool:
    return any(claim.char_start <= offset + row[0].start < claim.char_end for claim in claims)


def _is_one_paragraph(item: Block) -> bool:
    return [child.kind for child in item.children] == ["paragraph"]

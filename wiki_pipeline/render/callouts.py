"""What a reader must see first: warnings, deprecations, and where sources disagree."""

from collections import defaultdict

from wiki_pipeline import markup
from wiki_pipeline.markup import Block
from wiki_pipeline.render.draft import Draft
from wiki_pipeline.render.escaping import code, literal
from wiki_pipeline.render.facts import WARNING_KINDS, Fact, fold
from wiki_pipeline.render.model import Callout
from wiki_pipeline.render.narrative import quoted
from wiki_pipeline.render.outline import Stretch
from wiki_pipeline.render.parameter_tables import ParameterTables
from wiki_pipeline.store.tables.corpus import Claim, Section


class Warnings:
    """Each moves to the top, where it names its section. A pointer to it stays in its place."""

    def __init__(self, draft: Draft, stretches: list[Stretch]) -> None:
        self._draft = draft
        self._stretches = {stretch.section.section_id: stretch for stretch in stretches}
        self._opening = next((stretch.blocks[0] for stretch in stretches if stretch.blocks), None)
        claims = [claim for claim in draft.claims if claim.kind in WARNING_KINDS]
        self._facts = fold(_outermost(_without_translations(draft, claims)))
        self._facts.sort(key=lambda fact: WARNING_KINDS.index(fact.claims[0].kind))
        self._moved: dict[str, list[tuple[Claim, int]]] = defaultdict(list)
        for number, fact in enumerate(self._facts):
            for claim in fact.claims:
                self._moved[claim.section_id].append((claim, number))

    def callouts(self) -> list[Callout]:
        return [
            Callout(
                fact.claims[0].kind,
                " · ".join([f"**{self._name(number)}**", *self._places(fact)]),
                quoted(self._draft, fact.claims[0], self._draft.cite(*fact.claims), unboxed=True),
            )
            for number, fact in enumerate(self._facts)
        ]

    def pointer(self, stretch: Stretch, block: Block) -> str | None:
        """What stays in place of a block that moved whole. A sentence inside a paragraph stays itself."""
        offset = stretch.section.char_start
        for claim, number in self._moved.get(stretch.section.section_id, ()):
            if (
                block.kind != "item"
                and claim.char_start <= offset + block.start < offset + block.end <= claim.char_end
            ):
                is_first = not stretch.source.document.text[claim.char_start : offset + block.start].strip(
                    " >-*"
                )
                if block is self._opening or not is_first:
                    return ""
                return "⚠ *" + self._draft.labels("see_warning", warning=f"**{self._name(number)}**") + "*"
        return None

    def _name(self, number: int) -> str:
        label = self._draft.labels(self._facts[number].claims[0].kind)
        return f"{label} {number + 1}" if len(self._facts) > 1 else label

    def _places(self, fact: Fact) -> list[str]:
        places = []
        for claim in fact.claims:
            stretch = self._stretches.get(claim.section_id)
            if stretch is None:
                path = self._draft.tables.get(Section, claim.section_id).heading_path
                places.append(
                    literal(" › ".join(dict.fromkeys([self._draft.document(claim).title, *path[-1:]])))
                )
            elif stretch.anchor:
                places.append(f"[{stretch.heading}](#{stretch.anchor})")
        listed = self._draft.labels("separator").join(dict.fromkeys(places))
        return [self._draft.labels("in_section", section=listed)] if listed else []


def disagreements(draft: Draft, parameters: ParameterTables) -> list[Callout]:
    labels = draft.labels
    lines = [
        labels("disputed_default", name=code(parameter.name), values=parameters.defaults(parameter))
        for parameter in parameters.all
        if len(parameter.defaults) > 1
    ]
    for edge in draft.material.edges:
        if edge.disputed and edge.outgoing:
            both = [other for other in draft.material.edges if other.disputed and other.name == edge.name]
            marks = draft.cite(*(claim for other in both for claim in other.claims))
            lines.append(labels("disputed_cycle", name=draft.link(edge.name, edge.page)) + marks)
    listed = "\n".join(f"- {line}" for line in lines)
    return [Callout("disagreement", f"**{labels('disagreement')}**", listed)] if lines else []


def retirement(draft: Draft, stretches: list[Stretch]) -> list[Callout]:
    status = stretches[0].source.document.status if stretches else "published"
    notice = draft.labels("status", status=draft.labels(status))
    return [Callout("status", notice, "")] if status != "published" else []


def _without_translations(draft: Draft, claims: list[Claim]) -> list[Claim]:
    """Another language's warnings can't be matched to ours by their words, so its boxes are counted."""
    language = draft.material.page.language
    own = [claim for claim in claims if draft.document(claim).language == language]
    foreign = [claim for claim in claims if draft.document(claim).language != language]
    if own or not foreign:
        return own
    boxes: dict[bool, int] = defaultdict(int)
    for source in draft.material.sources:
        if source.own:
            blocks = markup.walk(markup.blocks(source.document.text))
            boxes[source.document.language == language] += sum(
                b.kind in ("admonition", "quote") for b in blocks
            )
    return foreign if not boxes[True] or boxes[False] > boxes[True] else []


def _outermost(claims: list[Claim]) -> list[Claim]:
    """Without those inside another, such as the deprecation that a warning box states."""
    reach: dict[str, int] = {}
    kept = set()
    for claim in sorted(claims, key=lambda claim: (claim.char_start, -claim.char_end, claim.kind)):
        if claim.char_end > reach.get(claim.doc_id, 0):
            reach[claim.doc_id] = claim.char_end
            kept.add(claim.claim_id)
    return [claim for claim in claims if claim.claim_id in kept]

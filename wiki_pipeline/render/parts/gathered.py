"""What a concept's page takes from documents that are about something else."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from wiki_pipeline import markup
from wiki_pipeline.link.concepts.copies import is_like, near_copies
from wiki_pipeline.link.concepts.statements import precedence
from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.inputs.sources import Source
from wiki_pipeline.render.model import Part
from wiki_pipeline.render.parts.narrative import quoted
from wiki_pipeline.render.writing.draft import Draft
from wiki_pipeline.render.writing.escaping import code, literal
from wiki_pipeline.render.writing.filenames import anchor
from wiki_pipeline.store.tables.corpus import Claim, Section, Sentence

GENERAL = "general"
#: A topic with fewer lines than this is not worth a heading.
_LINES_OF_A_TOPIC = 2
_OPENING_BYTES = range(20, 260)
#: A sentence further down than this does not say what its guide is for.
_OPENING_SENTENCES = 5
_BRACKETED = re.compile(r"`[^`]*`|\[([^\[\]]+)\]")
_PIECE = re.compile(r"`+(?P<code>[^`]+)`+|(?P<words>[^`\s](?:[^`]*[^`\s])?)|`")
#: A guide's claim, with the sentence to show for it.
_Guide = tuple[Source, Claim, Sentence | None]


def guides(draft: Draft) -> Part:
    """The documents and sections whose titles name it."""
    kinds = (Kind.STATEMENT, Kind.DEFINITION)
    said = [markup.plain(claim.value) for claim in draft.claims if claim.gathered and claim.kind in kinds]
    titles = (guide for guide in _guides(draft) if not _is_a_line(guide[1]))
    found = ((source, claim, _opening(draft, source, claim, said)) for source, claim in titles)
    return _pointers(draft, "guides", found)


def mentions(draft: Draft) -> Part:
    """The documents that only name it in passing, each with the line that does, unless the page quotes that."""
    evidence = {(claim.doc_id, claim.char_start) for edge in draft.edges for claim in edge.claims[:1]}
    evidence |= {(claim.doc_id, claim.char_start) for claim in draft.claims if claim.kind == Kind.DEFINITION}
    lines = (
        (source, claim, _sentence_at(draft, claim))
        for source, claim in _guides(draft)
        if _is_a_line(claim) and (claim.doc_id, claim.char_start) not in evidence
    )
    return _pointers(draft, "comes_up", lines)


def _pointers(draft: Draft, label: str, found: Iterable[_Guide]) -> Part:
    lines = []
    for source, claim, first in found:
        title = source.page.title if source.page else source.document.title
        line = draft.link(title, source.page)
        path = draft.tables.get(Section, claim.section_id).heading_path
        if _place(claim) and source.page and path and path[-1] != source.document.title:
            place = f"{draft.href(source.page.path)}#{anchor(path[-1])}"
            line = f"[{literal(title)} › {literal(path[-1])}]({place})"
        if first:
            line += draft.labels("colon") + _with_code(first.words)
        mark = draft.citations.span(first.section_id, first.char_start, first.char_end) if first else draft.cite(claim)
        lines.append(f"- {line}{mark}")
    return Part(draft.labels(label), markdown="\n".join(lines))


def _with_code(words: str) -> str:
    """A sentence's words have no markup but backticks, and the brackets of a link that is defined elsewhere."""

    def written(piece: re.Match[str]) -> str:
        return code(piece["code"]) if piece["code"] else literal(piece["words"] or "")

    return _PIECE.sub(written, _BRACKETED.sub(lambda found: found[1] or found[0], words.strip("*:：")))


def _guides(draft: Draft) -> list[tuple[Source, Claim]]:
    found = [
        (source, claim)
        for source in draft.sources
        for claim in source.claims
        if claim.kind == Kind.GUIDE and draft.is_native(claim) and not source.own
    ]
    return sorted(found, key=lambda guide: (_place(guide[1]), guide[0].document.title))


def _place(guide: Claim) -> int:
    """0 for a whole document."""
    return {"section": 1, "line": 2}.get(guide.qualifiers.get("of", ""), 0)


def _is_a_line(guide: Claim) -> bool:
    return guide.qualifiers.get("of") == "line"


def _sentence_at(draft: Draft, line: Claim) -> Sentence | None:
    sentences = draft.tables.where(Sentence, doc_id=line.doc_id)
    return next((row for row in sentences if row.char_start == line.char_start), None)


def _opening(draft: Draft, source: Source, guide: Claim, said: list[str]) -> Sentence | None:
    """The first sentence under a title or heading, unless that is a stub, overruled or `said` already."""
    sentences = draft.tables.where(Sentence, doc_id=guide.doc_id)
    if _place(guide):
        sentences = [row for row in sentences if row.section_id == guide.section_id]
    sentences = [row for row in sentences if row.place != "heading"][:_OPENING_SENTENCES]
    # Under a later heading, such as "Context", a sentence may be about something else.
    near = (row for row in sentences if row.section_id == sentences[0].section_id or guide.subject in row.words)
    first = next((row for row in near if row.place == "paragraph" and row.words[-1] in ".:!。：！"), None)
    if not first or first.words[-1] in ":：" or len(first.words.encode()) not in _OPENING_BYTES:
        return None
    is_overruled = any(overlap(row, first) for row in source.withdrawn)
    return None if is_overruled or any(is_like(first.words, words) for words in said) else first


def topics(draft: Draft, claims: Iterable[Claim]) -> list[Part]:
    """Claims that have no topic lead the general one."""
    lines = _lines(claims)
    sizes = Counter(line[0].qualifiers.get("topic", GENERAL) for line in lines)
    by_topic: dict[str, list[list[Claim]]] = defaultdict(list)
    for line in lines:
        topic = line[0].qualifiers.get("topic", GENERAL)
        by_topic[topic if sizes[topic] >= _LINES_OF_A_TOPIC else GENERAL].append(line)
    return [
        Part(draft.labels.get(f"topics.{topic}") or literal(topic.capitalize()), markdown=_listed(draft, lines))
        for topic, lines in sorted(by_topic.items(), key=lambda item: (item[0] != GENERAL, item[0]))
    ]


def archived(draft: Draft, claims: Iterable[Claim]) -> Part:
    return Part(draft.labels("from_archived"), markdown=_listed(draft, _lines(claims)))


def _lines(claims: Iterable[Claim]) -> list[list[Claim]]:
    in_order = sorted(claims, key=lambda claim: (claim.kind == Kind.STATEMENT, precedence(claim)))
    return near_copies(in_order, lambda claim: markup.plain(claim.value))


def _listed(draft: Draft, lines: Iterable[list[Claim]]) -> str:
    pages = {source.document.doc_id: source.page for source in draft.sources}
    items = []
    for line in lines:
        text, page = quoted(draft, line[0], draft.cite(*line)), pages[line[0].doc_id]
        if page and page != draft.page and "\n\n" not in text:
            text += f" — {draft.link(page.title, page)}"
        items.append("- " + text.replace("\n", "\n  "))
    return "\n".join(items)

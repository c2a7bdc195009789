"""From Markdown to a document: its title, its sections and their chunks."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC
from typing import Any

from msgspec.structs import replace

from wiki_pipeline import markup
from wiki_pipeline.markup import Block
from wiki_pipeline.parse import chunking, front_matter
from wiki_pipeline.parse.dates import moment_of
from wiki_pipeline.parse.language import language_of
from wiki_pipeline.records import ParsedChunk, ParsedDocument, ParsedSection

DATE_FIELDS = (
    *("last_reviewed_on", "last_reviewed", "last_update", "last_updated", "lastmod", "last_modified_at"),
    *("last_modified", "modified", "updated", "updated_at", "date"),
)
_PICTURE = re.compile(r"!\[[^][]*+\](?:\([^()]*+\)|\[[^][]*+\])|<img\b[^<>]*+>")
_PROSE_SAMPLE = 20_000
#: Every section under a heading or title repeats it, and a rule under a paragraph makes that a heading.
_LONGEST_HEADING = 500


def from_markdown(
    text: str,
    *,
    page_starts: Sequence[int] = (),
    ocr_spans: Sequence[tuple[int, int, float]] = (),
    titled_by_heading: bool = True,
    fallback_title: str | None = None,
    **fields: Any,
) -> ParsedDocument:
    """`fields` are those of `ParsedDocument`, and win over what the text says unless they are empty.

    `page_starts` holds the offset at which each page begins, and `ocr_spans` what OCR read, with its confidence.
    `fallback_title` is one from the file's properties, which is often stale and so counts only where the text has none.
    """
    blocks = markup.blocks(text)
    matter, notices = front_matter.read(text, blocks)
    stated = _words(matter.get("language") or matter.get("lang")) or ""
    code = re.fullmatch(r"([a-z]{2})(?:[-_]\w+)*", stated.lower())
    title = (
        _words(matter.get("title"))
        or (_opening_heading(blocks) if titled_by_heading else None)
        or fallback_title
        or None
    )
    found: dict[str, Any] = {
        "title": title and title[:_LONGEST_HEADING],
        "language": code[1] if code else language_of(_prose(title, blocks)),
        "author": _words(matter.get("author") or matter.get("authors")),
        "modified_at": next(filter(None, (timestamp(matter.get(name)) for name in DATE_FIELDS)), None),
        "front_matter": matter,
    }
    found |= {name: value for name, value in fields.items() if value}
    if not found["modified_at"] and (name := next((name for name in DATE_FIELDS if matter.get(name)), None)):
        notices.append(f"its `{name}` is not a date that can be read in only one way; write it as YYYY-MM-DD")
    found["notices"] = (*notices, *found.get("notices", ()))
    sections = _sections(text, blocks, page_starts)
    if ocr_spans:
        sections = tuple(replace(one, chunks=tuple(_with_ocr(c, ocr_spans) for c in one.chunks)) for one in sections)
    return ParsedDocument(text=text, sections=sections, **found)


def _with_ocr(chunk: ParsedChunk, spans: Sequence[tuple[int, int, float]]) -> ParsedChunk:
    within = (confidence for start, end, confidence in spans if start < chunk.char_end and chunk.char_start < end)
    return replace(chunk, ocr_confidence=min(within, default=None))


def timestamp(value: Any) -> str | None:
    """RFC 3339 for a date or time, taking UTC where no zone is given. None for anything else."""
    if isinstance(value, dict):
        value = value.get("date")
    try:
        moment = moment_of(str(value))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def _sections(text: str, blocks: list[Block], page_starts: Sequence[int]) -> tuple[ParsedSection, ...]:
    groups: list[tuple[Block | None, int, list[Block]]] = [(None, 0, [])]
    for position, block in enumerate(blocks):
        if block.kind == "heading" and _heading(block):
            before = blocks[position - 1].end if position else 0
            line_start = text.rfind("\n", before, block.start) + 1
            groups.append((block, line_start or (block.start if position else 0), []))
        else:
            groups[-1][2].append(block)
    if len(groups) > 1 and not text[: groups[1][1]].strip():
        groups[:2] = [(groups[1][0], 0, groups[1][2])]

    sections: list[ParsedSection] = []
    above: list[tuple[int, int]] = []  # the level and position of each heading that is still open
    ends = [start for _, start, _ in groups[1:]] + [len(text)]
    for (heading, start, body), end in zip(groups, ends, strict=True):
        path: tuple[str, ...] = ()
        parent = None
        if heading:
            while above and above[-1][0] >= heading.level:
                above.pop()
            parent = above[-1][1] if above else None
            path = (*(sections[parent].heading_path if parent is not None else ()), _heading(heading))
            above.append((heading.level, len(sections)))
        chunks = _paged(text, body, page_starts) if page_starts else chunking.chunks(text, body)
        page = bisect_right(page_starts, start) or None
        sections.append(ParsedSection(path, start, end, parent, page, tuple(chunks)))
    return tuple(sections)


def _paged(text: str, blocks: list[Block], page_starts: Sequence[int]) -> list[ParsedChunk]:
    """Chunks that each lie on the page that they name."""
    pages: dict[int, list[Block]] = {}
    for block in blocks:
        pages.setdefault(bisect_right(page_starts, block.start), []).append(block)
    chunks = [chunk for group in pages.values() for chunk in chunking.chunks(text, group)]
    return [replace(chunk, page=bisect_right(page_starts, chunk.char_start) or None) for chunk in chunks]


def _opening_heading(blocks: list[Block]) -> str | None:
    """The first heading, if it stands over the whole document or opens it at the top level."""
    headings = [block for block in blocks if block.kind == "heading"]
    if not headings:
        return None
    first = headings[0]
    opens = not any(block.kind == "paragraph" and _is_prose(block) for block in blocks if block.start < first.start)
    stands_alone = all(other.level > first.level for other in headings[1:])
    is_title = (opens or stands_alone) if first.level == 1 else (opens and stands_alone)
    return _heading(first) or None if is_title else None


def _heading(heading: Block) -> str:
    """Its words. Badges, logos and struck words count only when there are no others."""
    words = markup.inline(_PICTURE.sub("", heading.text)) or markup.inline(heading.text.replace("~~", ""))
    return words[:_LONGEST_HEADING].rstrip()


def _is_prose(paragraph: Block) -> bool:
    return not paragraph.text.startswith(("[", "![", "<"))


def _prose(title: str | None, blocks: list[Block]) -> str:
    parts, size = [title or ""], 0
    for block in markup.walk(blocks):
        if block.kind in ("paragraph", "heading"):
            parts.append(block.text[:_PROSE_SAMPLE])
        elif block.kind == "table":
            parts.append(" ".join(cell.text for row in (block.header, *block.rows[:50]) for cell in row))
        else:
            continue
        size += len(parts[-1])
        if size > _PROSE_SAMPLE:
            break
    return "\n".join(parts)


def _words(value: Any) -> str | None:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_words, value))) or None
    if isinstance(value, dict):
        return _words(value.get("name"))
    return None if value is None else " ".join(str(value).split()) or None

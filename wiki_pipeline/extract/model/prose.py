"""The part of a section that a model is sent: its paragraphs, less those that the rules have fully read."""

import re
from collections.abc import Sequence

from wiki_pipeline import markup
from wiki_pipeline.extract.check import COVERS
from wiki_pipeline.extract.model.locating import LINK_TARGET, Span
from wiki_pipeline.extract.words import sentences
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.llm import tokens
from wiki_pipeline.records import Kind, SectionText, Statement

_LINK = re.compile(rf"!?\[([^\[\]]*){LINK_TARGET}")
# Shorter than this in bytes, a section's prose is a label such as "For example:".
_SHORTEST = 16
_BREAK = "\n\n"


def unread_paragraphs(section: SectionText, by_rules: Sequence[Statement]) -> list[Span]:
    """Code, tables, comments and front matter are not prose. An entry of an option list is read whole."""
    read = bytearray(len(section.text))
    for claim in by_rules:
        if claim.kind in (Kind.PARAMETER, Kind.ENDPOINT) and COVERS in claim.qualifiers:
            read[claim.char_start : claim.char_end] = b"\1" * (claim.char_end - claim.char_start)
    steps = {claim.value for claim in by_rules if claim.kind == Kind.STEP}
    return [
        (block.start, block.end)
        for block in markup.walk(markup.blocks(section.text))
        if block.kind == "paragraph"
        and not read[block.start]
        and not (block.text in steps and len(block.text.split()) < 6)
        and re.search(r"\w", _LINK.sub("", block.text))
    ]


def pieces(section: SectionText, paragraphs: Sequence[Span], room: int) -> list[str]:
    """The text to send, in pieces of at most `room` tokens that each start with the heading path."""
    body = _BREAK.join(_LINK.sub(r"\1", section.text[start:end]) for start, end in paragraphs)
    if len(body.encode(errors="replace")) < _SHORTEST:
        return []
    heading = f"# {' > '.join(' '.join(name.split()) for name in section.heading_path)}"[:400]
    return _within(f"{heading}\n{body}", room)


def _within(piece: str, room: int) -> list[str]:
    parts = halves(piece) if tokens.likely(piece) > room else []
    return [small for part in parts for small in _within(part, room)] or [piece]


def halves(piece: str) -> list[str]:
    """A piece cut in two between paragraphs, or else sentences. None if it is a short sentence.

    The text picks the place, and not its length, so that an edit seldom moves a cut.
    """
    heading, _, body = piece.partition("\n")
    places = [found.start() for found in re.finditer(_BREAK, body)]
    places = places or [start for start, _ in sentences(body)[1:]]
    places = places or ([len(body) // 2] if len(body) > 600 else [])
    if not places:
        return []
    middle = places[len(places) // 4 : len(places) - len(places) // 4]
    cut = min(middle, key=lambda at: fingerprint(body[at : at + 40]))
    return [f"{heading}\n{part.strip()}" for part in (body[:cut], body[cut:])]

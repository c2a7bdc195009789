"""The part of an asset's page that a question needs, as plain text within a budget of tokens."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from wiki_pipeline.discovery import words
from wiki_pipeline.llm import tokens
from wiki_pipeline.store.tables.warehouse import PARTS, Annotation, Asset

#: How many lines each kind may take in one round. The others take one.
_LINES_PER_ROUND = {"column": 12, "join": 2, "field": 4}
#: Of these, past queries give more than anyone needs.
_MOST_DRAFTED = {"use": 2, "avoid": 2, "difference": 2, "example": 1, "filter": 3, "aggregate": 3, "join": 5}
_LONGEST_COMMENT = 100
_FALLBACK = ("use", "schema")
_ROOM_FOR_COUNT = 10


class Line(NamedTuple):
    text: str
    cost: int
    stems: frozenset[str]
    other_id: str
    written: bool
    claim_id: str


class Knowledge:
    """All that could be handed over about one asset."""

    def __init__(self, asset: Asset, notes: Sequence[Annotation], labels: dict[str, str]) -> None:
        self._labels = labels
        self._lines: dict[str, list[Line]] = {"column": list(_columns(asset))}
        for note in notes:
            if note.kind not in ("column", "description"):
                self._lines.setdefault(note.kind, []).append(_annotation(note))
        #: The assets that it is joined with.
        self.joined = {note.other_id for note in notes if note.kind == "join"}
        shards = asset.shards
        self._heading = " ".join(filter(None, [f"{asset.asset_id}:", asset.description]))
        if shards:
            self._heading = (
                f"{asset.asset_id} ({len(shards)} shards, {shards[0]} to {shards[-1]}): {asset.description}"
            )

    def slice(
        self, parts: Sequence[str], stems: Collection[str], beside: Collection[str], budget: int
    ) -> tuple[str, list[str]]:
        """The text and the claims that it rests on. `beside` are the other assets of the answer."""
        kinds = self._kinds(parts) or self._kinds(_FALLBACK)
        heading = _cut(self._heading.strip().removesuffix(":"), budget // 4)
        room = budget - tokens.generous(heading) - _ROOM_FOR_COUNT
        waiting = {kind: self._most_useful(kind, stems, beside) for kind in kinds}
        taken: dict[str, list[Line]] = {kind: [] for kind in kinds}
        while any(waiting.values()):
            # Columns choose first: no query can be written without them.
            for kind in sorted(kinds, key=lambda kind: kind != "column"):
                for _ in range(min(len(waiting[kind]), _LINES_PER_ROUND.get(kind, 1))):
                    line = waiting[kind].pop()
                    label = 0 if taken[kind] else tokens.generous(self._labels[kind]) + 2
                    if line.written and not taken[kind] and line.cost + label > room > budget // 4:
                        line = _line(_cut(line.text, room // 2), line.claim_id)
                    if line.cost + label > room or (kind == "column" and room < line.cost * 2):
                        waiting[kind].clear()
                        break
                    room -= line.cost + label
                    taken[kind].append(line)
        text = [heading]
        for kind, lines in taken.items():
            text += [f"{self._labels[kind]}:", *(line.text for line in lines)] if lines else []
            if kind == "column" and lines and (more := len(self._lines[kind]) - len(lines)):
                text.append(f"- … +{more}")
        cited = (line.claim_id for lines in taken.values() for line in lines)
        return "\n".join(text), list(dict.fromkeys(cited))

    def _kinds(self, parts: Sequence[str]) -> list[str]:
        return [kind for part in parts for kind in PARTS.get(part, ()) if self._lines.get(kind)]

    def _most_useful(self, kind: str, stems: Collection[str], beside: Collection[str]) -> list[Line]:
        """Last is best: a person's, then what joins the answer's other assets, then what is asked about."""
        lines = sorted(
            self._lines[kind],
            key=lambda line: (
                not line.written,
                line.other_id not in beside,
                -len(line.stems.intersection(stems)),
            ),
        )
        most = _MOST_DRAFTED.get(kind, len(lines)) + sum(line.written for line in lines)
        return lines[:most][::-1]


def _line(text: str, claim_id: str, about: str = "", other_id: str = "", written: bool = False) -> Line:
    return Line(text, tokens.generous(text) + 1, frozenset(words.stems(about)), other_id, written, claim_id)


def _annotation(note: Annotation) -> Line:
    drafted = note.origin != "written"
    match note.kind:
        case "avoid" if drafted and note.other_id:
            said = f"{note.text}; use {note.other_id}"
        case "difference" | "lineage" | "feeds" | "bi" if drafted:
            said = ": ".join(filter(None, [note.other_id, note.text]))
        case _:
            said = " -- ".join(filter(None, [note.sql, note.text]))
    # A line break may end a comment in SQL, so those of a query with one are kept.
    text = "- " + (said if "--" in note.sql else " ".join(said.split()))
    return _line(text, note.claim_ids[0], f"{note.text} {note.sql[:200]}", note.other_id, not drafted)


def _columns(asset: Asset) -> Iterator[Line]:
    for name, kind, comment in zip(
        asset.column_names, asset.column_types, asset.column_comments, strict=True
    ):
        typed = " ".join(filter(None, [name, kind.partition("<")[0]]))
        short = comment if len(comment) <= _LONGEST_COMMENT else f"{comment[:_LONGEST_COMMENT]}…"
        yield _line(f"- {typed} -- {short}" if short else f"- {typed}", asset.claim_ids[-1], name)


def _cut(text: str, budget: int) -> str:
    kept = text
    while kept and (cost := tokens.generous(kept + "…")) > budget:
        kept = kept[: min(len(kept) - 1, len(kept) * budget // cost)]
    return text if kept == text else f"{kept}…"

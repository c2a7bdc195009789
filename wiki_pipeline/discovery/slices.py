"""The part of an asset's page that a question needs, as plain text within a budget of tokens."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence, Set
from functools import cache
from itertools import chain
from typing import NamedTuple

from wiki_pipeline.discovery.terms import words
from wiki_pipeline.llm import tokens
from wiki_pipeline.store.tables.warehouse import PARTS, Annotation, Asset

#: How many lines each kind may take in one round. The others take one.
_LINES_PER_ROUND = {"column": 12, "join": 2, "field": 4}
#: Of these, past queries give more than anyone needs.
_MOST_DRAFTED = {"use": 2, "avoid": 2, "difference": 2, "example": 1, "filter": 3, "aggregate": 3, "join": 5}
_LONGEST_COMMENT = 100
_FALLBACK = ("use", "schema")
_ROOM_FOR_COUNT = 10
_TOKENS_IN_COLUMN = 8  # at least, as a rule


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
        self._lines: dict[str, list[Line]] = {}
        self._asset, self._column = asset, cache(self._make_column)
        self._columns_with = defaultdict(list)
        for at, name in enumerate(asset.column_names):
            for stem in set(words.stems(name)):
                self._columns_with[stem].append(at)
        for note in notes:
            if note.kind not in ("column", "description"):
                self._lines.setdefault(note.kind, []).append(_annotation(note))
        #: The assets that it is joined with.
        self.joined = {note.other_id for note in notes if note.kind == "join"}
        shards = asset.shards
        self._heading = " ".join(filter(None, [f"{asset.asset_id}:", asset.description]))
        if shards:
            self._heading = f"{asset.asset_id} ({len(shards)} shards, {shards[0]} to {shards[-1]}): {asset.description}"

    def slice(
        self, parts: Sequence[str], stems: Set[str], beside: Collection[str], budget: int
    ) -> tuple[str, list[str]]:
        """The text and the claims that it rests on. `beside` are the other assets of the answer."""
        kinds = self._kinds(parts) or self._kinds(_FALLBACK)
        heading = _cut(self._heading.strip().removesuffix(":"), budget // 4)
        room = budget - tokens.generous(heading) - _ROOM_FOR_COUNT
        waiting = {kind: self._most_useful(kind, stems, beside) for kind in kinds if kind != "column"}
        if "column" in kinds:
            waiting["column"] = self._useful_columns(stems, budget // _TOKENS_IN_COLUMN)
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
            if kind == "column" and lines and (more := len(self._asset.column_names) - len(lines)):
                text.append(f"- … +{more}")
        cited = (line.claim_id for lines in taken.values() for line in lines)
        return "\n".join(text), list(dict.fromkeys(cited))

    def _kinds(self, parts: Sequence[str]) -> list[str]:
        kinds = (kind for part in parts for kind in PARTS.get(part, ()))
        return [kind for kind in kinds if kind in self._lines or (kind == "column" and self._asset.column_names)]

    def _most_useful(self, kind: str, stems: Set[str], beside: Collection[str]) -> list[Line]:
        """Last is best: a person's, then what joins the answer's other assets, then what is asked about."""
        lines = self._lines[kind]
        order = [
            (not line.written, line.other_id not in beside, -len(line.stems.intersection(stems))) for line in lines
        ]
        most = _MOST_DRAFTED.get(kind, len(lines)) + sum(line.written for line in lines)
        return [lines[at] for at in reversed(sorted(range(len(lines)), key=order.__getitem__)[:most])]

    def _useful_columns(self, stems: Set[str], most: int) -> list[Line]:
        """A table may have thousands, so only those that could fit are made into lines."""
        matches = Counter(chain.from_iterable(self._columns_with.get(stem, ()) for stem in stems))
        asked = sorted(sorted(matches), key=matches.__getitem__, reverse=True)
        chosen = list(dict.fromkeys([*asked[:most], *range(min(most, len(self._asset.column_names)))]))
        return [self._column(at) for at in reversed(chosen[:most])]

    def _make_column(self, at: int) -> Line:
        name, kind = self._asset.column_names[at], self._asset.column_types[at]
        typed, comment = " ".join(filter(None, [name, kind.partition("<")[0]])), self._asset.column_comments[at]
        short = comment if len(comment) <= _LONGEST_COMMENT else f"{comment[:_LONGEST_COMMENT]}…"
        return _line(f"- {typed} -- {short}" if short else f"- {typed}", self._asset.claim_ids[-1])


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


def _cut(text: str, budget: int) -> str:
    kept = text
    while kept and (cost := tokens.generous(kept + "…")) > budget:
        kept = kept[: min(len(kept) - 1, len(kept) * budget // cost)]
    return text if kept == text else f"{kept}…"

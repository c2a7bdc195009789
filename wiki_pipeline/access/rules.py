"""Who may read a document: everyone whom each of its conditions admits."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from wiki_pipeline.settings.access import AccessRule

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_WIDEST_FIRST = ("public", "internal", "restricted", "confidential")


class Condition(NamedTuple):
    visibility: str
    principals: tuple[str, ...] = ()

    def admits(self, principals: frozenset[str]) -> bool:
        if self.visibility in ("public", "internal"):
            return self.visibility == "public" or bool(principals)
        return not principals.isdisjoint(self.principals)


def own_condition(front_matter: Mapping[str, Any]) -> Condition:
    """What a document's front matter asks for. A visibility that we don't know hides the document."""
    fields = {str(key).lower(): value for key, value in front_matter.items()}
    listed = fields.get("principals") or ()
    names = listed if isinstance(listed, list | tuple) else str(listed).split(",")
    principals = tuple(sorted({_principal(name) for name in names} - {""}))
    visibility = str(fields.get("visibility") or "public").strip().lower()
    if visibility not in _WIDEST_FIRST:
        visibility = "confidential"
    if principals and "visibility" not in fields:
        visibility = "restricted"
    return Condition(visibility, principals)


def _principal(name: object) -> str:
    # YAML reads `- group: hr` as a mapping.
    if isinstance(name, Mapping):
        return ",".join(f"{kind}:{who}" for kind, who in name.items())
    return str(name).strip()


class Rules:
    def __init__(self, rules: Sequence[AccessRule]) -> None:
        self._rules = [(rule, _patterns(rule.paths)) for rule in rules]

    def conditions(self, source: str, path: str, own: Condition | None = None) -> list[Condition]:
        found = [
            Condition(rule.visibility, rule.principals)
            for rule, patterns in self._rules
            if rule.source in (None, source) and patterns.match_file(_folded(path))
        ] or [Condition("internal")]
        if own:
            # Front matter that raises the level and lists nobody keeps the readers that its path lists.
            found.append(own if own.principals else Condition(own.visibility, narrowest(found).principals))
        return found


def _patterns(paths: str | Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    lines = [paths] if isinstance(paths, str) else paths
    return GitIgnoreSpec.from_lines(_folded(line).replace("\\", "/").removeprefix("./") for line in lines)


def _folded(path: str) -> str:
    """So that neither renaming hr/ to HR/, nor the way that macOS spells accents, discloses anything."""
    return unicodedata.normalize("NFC", path).lower()


def narrowest(conditions: Sequence[Condition]) -> Condition:
    """The conditions as one, for showing: the strictest level, and the principals who pass them all."""
    visibility = max((condition.visibility for condition in conditions), key=_WIDEST_FIRST.index)
    lists = [set(c.principals) for c in conditions if c.visibility in ("restricted", "confidential")]
    return Condition(visibility, tuple(sorted(set.intersection(*lists))) if lists else ())

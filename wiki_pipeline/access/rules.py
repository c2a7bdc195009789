"""Who may read a document: everyone whom each of its conditions admits."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from wiki_pipeline.settings.access import WIDEST_FIRST, AccessRule
from wiki_pipeline.text.path_patterns import from_shell, matcher, wary_matcher


class Condition(NamedTuple):
    visibility: str
    principals: tuple[str, ...] = ()

    def admits(self, principals: frozenset[str]) -> bool:
        if self.visibility in ("public", "internal"):
            return self.visibility == "public" or bool(principals)
        return not principals.isdisjoint(self.principals)

    def implies(self, other: "Condition") -> bool:
        if WIDEST_FIRST.index(self.visibility) < WIDEST_FIRST.index(other.visibility):
            return False
        return other.visibility in ("public", "internal") or set(self.principals) <= set(other.principals)


def own_condition(front_matter: Mapping[str, Any]) -> Condition:
    """What a document's front matter asks for. A visibility that we don't know hides the document."""
    fields = _fields(front_matter)
    listed = fields.get("principals") or ()
    names = listed if isinstance(listed, list | tuple) else str(listed).split(",")
    principals = tuple(sorted({_principal(name) for name in names} - {""}))
    visibility = _stated_visibility(fields)
    if visibility not in WIDEST_FIRST:
        visibility = "confidential"
    if principals and "visibility" not in fields:
        visibility = "restricted"
    return Condition(visibility, principals)


def doubts(front_matter: Mapping[str, Any]) -> list[str]:
    """What the author should hear of if `own_condition` hides the document by a slip."""
    stated = _stated_visibility(_fields(front_matter))
    if stated in WIDEST_FIRST:
        return []
    return [f"its visibility “{stated}” is none of {', '.join(WIDEST_FIRST)}, so it counts as confidential."]


def _fields(front_matter: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).lower(): value for key, value in front_matter.items()}


def _stated_visibility(fields: Mapping[str, Any]) -> str:
    return str(fields.get("visibility") or "public").strip().lower()


def _principal(name: object) -> str:
    # YAML reads `- group: hr` as a mapping.
    if isinstance(name, Mapping):
        return ",".join(f"{kind}:{who}" for kind, who in name.items())
    return str(name).strip()


class Rules:
    def __init__(self, rules: Sequence[AccessRule]) -> None:
        self._rules = [(rule, _matcher(rule)) for rule in rules]

    def conditions(self, source: str, path: str, own: Condition | None = None) -> list[Condition]:
        found = [
            Condition(rule.visibility, rule.principals)
            for rule, matches in self._rules
            if rule.source in (None, source) and matches(_folded(path))
        ] or [Condition("internal")]
        if own:
            # Front matter that raises the level and lists nobody keeps the readers that its path lists.
            found.append(own if own.principals else Condition(own.visibility, narrowest(found).principals))
        return found

    def may_show(self, source: str, document: str, picture: str) -> bool:
        """Whoever may read a document gets its pictures, so a picture must have no rule of its own."""
        met, needed = self.conditions(source, document), self.conditions(source, picture)
        return all(rule in met for rule in needed if rule.visibility in ("restricted", "confidential"))

    def opens(self, source: str, before: str, after: str) -> bool:
        """Whether a file that moves so may gain readers."""
        now = self.conditions(source, after)
        return not all(any(one.implies(then) for one in now) for then in self.conditions(source, before))


def _matcher(rule: AccessRule) -> Callable[[str], bool]:
    patterns = [rule.paths] if isinstance(rule.paths, str) else rule.paths
    # Only `public` is wider than the default, so any other rule may safely match too much.
    make = matcher if rule.visibility == "public" else wary_matcher
    return make([from_shell(_folded(pattern)) for pattern in patterns], "`paths` of an access rule")


def _folded(path: str) -> str:
    """So that neither renaming hr/ to HR/, nor the way that macOS spells accents, discloses anything."""
    return unicodedata.normalize("NFC", path).lower()


def narrowest(conditions: Sequence[Condition]) -> Condition:
    """The conditions as one, for showing: the strictest level, and the principals who pass them all."""
    visibility = max((condition.visibility for condition in conditions), key=WIDEST_FIRST.index)
    lists = [set(c.principals) for c in conditions if c.visibility in ("restricted", "confidential")]
    return Condition(visibility, tuple(sorted(set.intersection(*lists))) if lists else ())

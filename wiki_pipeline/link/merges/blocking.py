"""The pairs of entities that may be one thing, found without comparing all pairs."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from wiki_pipeline.link import names
from wiki_pipeline.link.entities.partition import Partition
from wiki_pipeline.link.merges.likeness import Form, Lexicon
from wiki_pipeline.link.merges.profiles import Profile, Profiles
from wiki_pipeline.store.tableset import grouped

# The likeness that a pair needs. The more the documents say of each, the less their names alone count.
_LIKELY_FOR_A_RELEASE, _LIKELY, _LIKELY_IF_WELL_KNOWN, _NEARLY_THE_SAME = 0.42, 0.5, 0.58, 0.85
# What a pair scores when an alias, a shared context or a description bears it out.
_BY_EVIDENCE = 0.85
# A word that more names than this share proposes nothing, which keeps the work linear.
_LARGEST_BLOCK = 100
_MOST_COMPARED = 8
_MOST_NAMES = 6
_MOST_CLIPPED = 3  # letters
_BRACKETED = re.compile(r"(.+) \(([A-Z]{2,8})\)")


class Pair(Struct, frozen=True):
    keep: Profile  # the one whose name a merge keeps
    other: Profile
    score: float
    reason: str


class _Name(Struct, frozen=True, eq=False):
    profile: Profile
    written: str
    form: Form
    is_alias: bool


def likely_pairs(profiles: Profiles) -> list[Pair]:
    """Each entity with its one best partner, and no pair that others already imply. Likeliest first."""
    index = _Index(profiles)
    joined = Partition(len(profiles.by_id))
    pairs = []
    # Variants choose first, so that the name they choose is free to choose one that differs more.
    for profile in sorted(profiles.candidates, key=index.right_to_stay, reverse=True):
        new = (pair for pair in index.pairs(profile) if joined.root(pair.keep.place) != joined.root(pair.other.place))
        if best := max(new, key=lambda pair: pair.score, default=None):
            joined.join(best.keep.place, best.other.place)
            pairs.append(best)
    return sorted(pairs, key=lambda pair: -pair.score)


class _Index:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        written = {profile: _names_of(profile) for profile in profiles.candidates}
        self._lexicon = Lexicon((name for found in written.values() for name in found), profiles.vocabulary)
        forms = self._lexicon.forms
        self._names = {
            profile: [_Name(profile, name, forms[name], number > 0) for number, name in enumerate(found)]
            for profile, found in written.items()
        }
        ranked = sorted(written, key=self.right_to_stay)
        self._blocks: dict[str, list[_Name]] = defaultdict(list)
        # Releases are each paired with a plain name, not with one another.
        for name in (name for profile in ranked for name in self._names[profile] if not name.form.version):
            for block in _blocks_of(name):
                self._blocks[block].append(name)
        self._defined = grouped((profile for profile in ranked if profile.meaning), "meaning")

    def pairs(self, profile: Profile) -> Iterator[Pair]:
        # Three that share a definition, or two that differ in a number, were written from a template.
        if len(alike := self._defined.get(profile.meaning, [])) == 2:
            is_numbered = any(self._names[one][0].form.version for one in alike)
            if not (is_numbered or self._profiles.known_apart(*alike) or _defined_together(*alike)):
                yield Pair(alike[0], alike[1], _BY_EVIDENCE, "both are defined in the same words")
        for name in self._names[profile]:
            for near in self._near(name):
                keep, other = sorted((near.profile, profile), key=self.right_to_stay)
                score, reason = self._judge(name, near)
                if score and not self._profiles.known_apart(keep, other):
                    yield Pair(keep, other, score, reason)

    def _judge(self, name: _Name, near: _Name) -> tuple[float, str]:
        """The score and reason of a pair, or zero if it is not worth asking about."""
        one, other = name.profile, near.profile
        if name.is_alias and near.is_alias:  # an acronym that two things claim is no sign that they are one
            return 0, ""
        score, reason = self._lexicon.likeness(name.form, near.form)
        if one.is_guide or other.is_guide:  # titles share words, and differ by a step or a year
            is_alike = score >= _NEARLY_THE_SAME and name.form.version == near.form.version
            return score * is_alike, reason
        if name.is_alias or near.is_alias:
            # A short form and a number are as often another product: "AD 2020".
            likely = _LIKELY if name.form.version != near.form.version else _BY_EVIDENCE
            return likely * (score >= _NEARLY_THE_SAME), "one is like an alias of the other"
        if _as_initials(name) in near.form.initials:
            is_shared = not one.is_spelt_out and self._profiles.share_a_context(one, other)
            return _BY_EVIDENCE * is_shared, "one name is the initials of the other, and they are used together"
        if one.neighbours & other.neighbours and _is_clipped(name.form, near.form):
            return _BY_EVIDENCE, "one name is the other cut short, and both are related to the same thing"
        if _LIKELY <= score < _BY_EVIDENCE:
            if one.is_called(near.written) or other.is_called(name.written):
                return _BY_EVIDENCE, "one is described under the other's name"
            if one.neighbours & other.neighbours:
                return _BY_EVIDENCE, f"{reason}, and both are related to the same thing"
        if self._profiles.told_apart(one, other):
            needed = _NEARLY_THE_SAME
        elif one.well_known or other.well_known:
            needed = _LIKELY_IF_WELL_KNOWN
        else:
            needed = _LIKELY_FOR_A_RELEASE if name.form.version else _LIKELY
        return score * (score >= needed), reason

    def right_to_stay(self, profile: Profile) -> tuple[bool, bool, bool, int, int]:
        form = self._names[profile][0].form
        return not profile.entity.defined, bool(form.version), not form.plain, -profile.claims, profile.place

    def _near(self, name: _Name) -> list[_Name]:
        shared: dict[_Name, float] = defaultdict(float)
        for block in _blocks_of(name):
            members = self._blocks.get(block, ())
            for member in members if len(members) <= _LARGEST_BLOCK else ():
                if member.profile is not name.profile:
                    shared[member] += (len(members) * len(member.form.words)) ** -0.5
        return heapq.nlargest(_MOST_COMPARED, shared, key=shared.__getitem__)


def _defined_together(one: Profile, other: Profile) -> bool:
    return bool(one.evidence and other.evidence and one.evidence.doc_id == other.evidence.doc_id)


def _is_clipped(one: Form, other: Form) -> bool:
    """By a few letters, within a word: "Postgres" for PostgreSQL."""
    short, long = sorted(("".join(form.words) for form in (one, other)), key=len)
    is_within = not set(one.words) < set(other.words) and not set(other.words) < set(one.words)
    return is_within and long.startswith(short) and 0 < len(long) - len(short) <= _MOST_CLIPPED < len(short)


def _names_of(profile: Profile) -> list[str]:
    name, aliases = profile.entity.name, profile.entity.aliases
    bracketed = _BRACKETED.fullmatch(name)  # an alias, perhaps, that no rule was sure of
    return [*(bracketed.groups() if bracketed else [name]), *aliases][:_MOST_NAMES]


def _as_initials(name: _Name) -> str:
    return names.key(name.written.removesuffix("s")).replace("&", "") if names.is_acronym(name.written) else ""


def _blocks_of(name: _Name) -> list[str]:
    """Its words, all of them together, its initials, and what a slip of the pen leaves whole: one end."""
    words, joined = name.form.words, "".join(name.form.words)
    ends = [f"{joined[:4]}…", f"…{joined[-4:]}"] if len(joined) > 5 else []
    blocks = [*words, " ".join(sorted(words)), *name.form.initials, _as_initials(name), *ends]
    return list(filter(None, dict.fromkeys(blocks)))

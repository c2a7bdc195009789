"""The pairs of entities that may be one thing, found without comparing all pairs."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from wiki_pipeline.link.likeness import Form, form_of, likeness
from wiki_pipeline.link.names import key
from wiki_pipeline.link.profiles import Profile, Profiles

_LIKELY = 0.5
_LIKELY_SECOND = 0.68
# Two things that are each described at length are seldom one, unless their names are all but the same.
_LIKELY_DESPITE_DESCRIPTIONS = 0.85
# A word that more names than this share proposes nothing, which keeps the work linear.
_LARGEST_BLOCK = 100
_MOST_COMPARED = 8
_SHARE_OF_NEAREST = 0.25
_KIND_WEIGHT = 0.5
_MOST_NAMES = 6
_BRACKETED = re.compile(r"(.+) \(([A-Z]{3,8})\)")


class Pair(Struct, frozen=True):
    keep: Profile  # the one whose name a merge keeps
    other: Profile
    score: float
    reason: str

    def partner_of(self, one: Profile) -> Profile:
        return self.other if self.keep is one else self.keep


def likely_pairs(profiles: Profiles) -> list[Pair]:
    """One or two pairs for each entity, with the plainest names that are most like it. Likeliest first."""
    index = _Index(profiles)
    pairs: dict[frozenset[int], Pair] = {}
    best = {
        profile: max(index.pairs(profile), key=lambda pair: pair.score, default=None) for profile in profiles.candidates
    }
    for pair in filter(None, [*best.values(), *index.second_pairs(best), *index.pairs_by_maker()]):
        if not profiles.known_apart(pair.keep, pair.other):
            pairs.setdefault(frozenset((pair.keep.place, pair.other.place)), pair)
    return sorted(pairs.values(), key=lambda pair: -pair.score)


class _Index:
    def __init__(self, profiles: Profiles) -> None:
        self._profiles = profiles
        self._kinds = frozenset(profiles.vocabulary.load("linking")["kinds"])
        incidental = frozenset(profiles.vocabulary.load("linking")["incidental"])
        self._forms: dict[int, list[Form]] = {}
        for profile in profiles.candidates:
            written = [profile.entity.name, *profile.entity.aliases][:_MOST_NAMES]
            if bracketed := _BRACKETED.fullmatch(written[0]):  # an alias, perhaps, that no rule was sure of
                written += bracketed.groups()
            forms = dict.fromkeys(form_of(name, incidental) for name in written)
            self._forms[profile.place] = [form for form in forms if form.words]
        distinct = {form.words for forms in self._forms.values() for form in forms}
        counts = Counter(word for words in distinct for word in set(words))
        self._weights = {word: math.log(1 + (len(distinct) + 20) / count) for word, count in counts.items()}
        for word in self._kinds & self._weights.keys():
            self._weights[word] *= _KIND_WEIGHT
        # Releases of one thing are each paired with its plain name, not with one another.
        self._targets: list[tuple[Profile, Form]] = [
            (profile, form)
            for profile in profiles.candidates
            for form in self._forms[profile.place]
            if not form.version
        ]
        self._blocks: dict[str, list[int]] = defaultdict(list)
        for number, (_, form) in enumerate(self._targets):
            for block in _blocks_of(form):
                self._blocks[block].append(number)

    def pairs(self, profile: Profile) -> Iterator[Pair]:
        for form in self._forms[profile.place]:
            for other, other_form in self._near(profile, form):
                score, reason = likeness(form, other_form, self._weights)
                score *= 1 if other_form.plain else 0.8
                if score < _LIKELY or not self._profiles.share_a_scope(profile, other):
                    continue
                if form == other_form and form.plain:
                    if self._forms[profile.place][0] != form and self._forms[other.place][0] != form:
                        continue  # an acronym that two things claim is no sign that they are one
                    score, reason = 0.8, "one is the other's alias, but not the alias of that alone"
                if score >= _LIKELY_DESPITE_DESCRIPTIONS or not (
                    self._profiles.told_apart(profile, other)
                    or ((profile.at_length or other.at_length) and self._narrows(form, other_form))
                ):
                    keep, merged = sorted((other, profile), key=self._right_to_stay)
                    yield Pair(keep, merged, score, reason)

    def second_pairs(self, best: dict[Profile, Pair | None]) -> Iterator[Pair]:
        """For "Tomcat 9", whose best is a bare "Tomcat", the fuller name that this in turn is most like."""
        for profile, first in best.items():
            if first is None or first.other is not profile or (onward := best[first.keep]) is None:
                continue
            fuller = onward.partner_of(first.keep)
            own, bare, full = (self._forms[one.place][0] for one in (profile, first.keep, fuller))
            score = first.score * onward.score
            is_release = own.version and full.plain and len(full.words) >= len(bare.words)
            if is_release and score >= _LIKELY_SECOND and not self._profiles.told_apart(profile, fuller):
                yield Pair(fuller, profile, score, f'both are like "{first.keep.entity.name}"')

    def pairs_by_maker(self) -> Iterator[Pair]:
        """A name and the same with its maker in front, which a manual may each describe at length."""
        makers = tuple(f"{maker} " for maker in self._profiles.vocabulary.load("linking")["makers"])
        by_key = {key(profile.entity.name): profile for profile in self._profiles.candidates}
        for profile in self._profiles.candidates:
            name = profile.entity.name
            for maker in filter(name.lower().startswith, makers):
                if bare := by_key.get(key(name[len(maker) :])):
                    keep, other = sorted((bare, profile), key=self._right_to_stay)
                    yield Pair(keep, other, _LIKELY_DESPITE_DESCRIPTIONS, "one name only adds its maker's")

    def _narrows(self, one: Form, other: Form) -> bool:
        """Whether added words make another thing: "Apache Kafka" is Kafka, "Kafka tuning" is not."""
        short, long = sorted((one.words, other.words), key=len)
        kept = long[:-1] if long[-1] in self._kinds and long[-1] not in short else long
        return set(short) < set(long) and (kept[-1:] != short[-1:] or len(kept) > len(short) + 1)

    def _right_to_stay(self, profile: Profile) -> tuple[bool, bool, int, int]:
        plain = any(form.plain for form in self._forms[profile.place][:1])
        return not profile.entity.defined, not plain, -profile.claims, profile.place

    def _near(self, profile: Profile, form: Form) -> list[tuple[Profile, Form]]:
        shared: dict[int, float] = defaultdict(float)
        for block in _blocks_of(form):
            members = self._blocks.get(block, ())
            if 0 < len(members) <= _LARGEST_BLOCK:
                weight = len(members) ** -0.5
                for number in members:
                    shared[number] += weight
        # Names that share much less than the nearest does are not worth comparing.
        least = _SHARE_OF_NEAREST * max((w for n, w in shared.items() if self._targets[n][0] is not profile), default=0)
        shared = {number: weight for number, weight in shared.items() if weight >= least}
        nearest = sorted(shared, key=lambda number: -shared[number] / len(self._targets[number][1].words) ** 0.5)
        found = (self._targets[number] for number in nearest[: _MOST_COMPARED + 1])
        return [target for target in found if target[0] is not profile]


def _blocks_of(form: Form) -> list[str]:
    """Its words, itself, its initials, and what a slip of the pen leaves whole: its letters or one end."""
    ends = [f"{form.joined[:5]}…", f"…{form.joined[-5:]}"] if len(form.joined) > 5 else []
    letters = "".join(sorted(set(form.joined))) + "?"
    initials = [text for text in (form.initials, form.initials[1:]) if len(text) > 2]
    return list(dict.fromkeys([*form.words, form.joined, *initials, letters, *ends]))

"""The one step of linking that may call a model. Its rows let every other step be pure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.link.entities.partition import Partition
from wiki_pipeline.link.entities.ties import BY_VECTORS
from wiki_pipeline.link.inputs import Placed
from wiki_pipeline.link.merges.blocking import Pair, likely_pairs
from wiki_pipeline.link.merges.profiles import Profile, Profiles
from wiki_pipeline.store.steps import value
from wiki_pipeline.store.tables.review import Verdict
from wiki_pipeline.store.tableset import Tables

if TYPE_CHECKING:
    from wiki_pipeline.index import Embedder
    from wiki_pipeline.link.merges.neighbours import Embed
    from wiki_pipeline.llm.model import Model

# Embedding more names than this would be felt in a first build. Rules still look at them all.
_MOST_EMBEDDED = 5000
# Each name in a chain is compared with this many others, which keeps the calls linear.
_MOST_CHECKED_IN_A_CHAIN = 5
_CHAINED_SCORE = 0.5


class Judging:
    """Call it with grouped tables. It gives the model's verdicts, and the pairs that only vectors propose."""

    def __init__(
        self, home: Home, model: "Model | None", embedder: "Embedder | None" = None, embed: "Embed | None" = None
    ) -> None:
        self._home, self._model, self._embedder, self._embed = home, model, embedder, embed
        #: A line for each pair whose call failed.
        self.failures: list[str] = []

    @property
    def version(self) -> str:
        """Of what `near_names` depends on."""
        return fingerprint(self._home.settings.embedding, self._embedder is None)

    def __call__(self, grouped: Tables) -> list[Verdict]:
        near = [row for row in near_names(grouped) if all(grouped.has(Placed, doc_id=one) for one in row.doc_ids)]
        if self._model is None:
            return near
        profiles = Profiles(grouped, self._home.vocabulary)
        pairs = [Pair(keep, other, row.score, row.reason) for row in near for keep, other in [profiles.judged(row)]]
        verdicts = dict(zip(map(_ends, pairs), near, strict=True))
        for pair, verdict, reason in self._ask(self._model, profiles, pairs):
            verdicts[_ends(pair)] = _verdict(pair, verdict, reason, f"model:{self._model.name}")
        return sorted(verdicts.values(), key=lambda verdict: -verdict.score)

    def by_vectors(self, grouped: Tables) -> list[Pair]:
        if (embedder := self._embedder) is None:
            return []
        from wiki_pipeline.link.merges.neighbours import near_pairs

        profiles = Profiles(grouped, self._home.vocabulary)
        readable = [
            profile
            for profile in profiles.candidates
            if not profile.is_guide  # titles on one topic are near in meaning, and still two guides
            and not any(map(str.isdigit, profile.entity.name))  # vectors cannot tell `node-1` from `node-2`
            and embedder.understands(profile.entity.name)
            and embedder.may_read(profile.is_confidential)
        ]
        readable.sort(key=lambda profile: -profile.claims)
        return list(near_pairs(profiles, readable[:_MOST_EMBEDDED], self._embed or embedder.embed))

    def _ask(self, model: "Model", profiles: Profiles, near: Sequence[Pair]) -> list[tuple[Pair, str, str]]:
        from wiki_pipeline.link.merges.judging import Judge

        judge = Judge(model, profiles)
        pairs: dict[frozenset[int], Pair] = {}
        for pair in (*likely_pairs(profiles), *near):
            pairs.setdefault(_ends(pair), pair)
        judged = judge.ask(list(pairs.values())[: self._home.settings.linking.max_judged_pairs])
        merged = [pair for pair, verdict, _ in judged if verdict == "MERGE"]
        answered = {_ends(pair) for pair, _, _ in judged}
        across = [pair for pair in _across_chains(profiles, merged) if _ends(pair) not in answered]
        judged += judge.ask(across)
        self.failures = judge.failures
        # Where no answer comes, a chain waits as it would for an UNCERTAIN.
        return [(pair, "UNCERTAIN", pair.reason) for pair in across] + judged


@value(None)
def near_names(tables: Tables, _: str) -> list[Verdict]:
    """It may be deferred, and so cite documents that are gone."""
    pairs = sorted(tables.setting(Judging).by_vectors(tables), key=lambda pair: -pair.score)
    return [_verdict(pair, "UNCERTAIN", pair.reason, BY_VECTORS) for pair in pairs]


def _across_chains(profiles: Profiles, merged: Sequence[Pair]) -> Iterator[Pair]:
    """The pairs that these merges would join in turn: A with C, after A with B and B with C."""
    chains = Partition(len(profiles.by_id))
    for pair in merged:
        chains.join(pair.keep.place, pair.other.place)
    members: dict[int, list[Profile]] = defaultdict(list)
    for profile in dict.fromkeys(side for pair in merged for side in (pair.keep, pair.other)):
        earlier = members[chains.root(profile.place)]
        for other in earlier[-_MOST_CHECKED_IN_A_CHAIN:]:
            yield Pair(other, profile, _CHAINED_SCORE, "other merges would join them")
        earlier.append(profile)


def _ends(pair: Pair) -> frozenset[int]:
    return frozenset((pair.keep.place, pair.other.place))


def _verdict(pair: Pair, verdict: str, reason: str, by: str) -> Verdict:
    (left, left_name), (right, right_name) = pair.keep.use, pair.other.use
    doc_ids = tuple(dict.fromkeys((left, right)))
    return Verdict(left, left_name, right, right_name, verdict, reason, by, pair.score, doc_ids)

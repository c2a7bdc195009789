"""The one step of linking that may call a model. Its rows let every other step be pure."""

from typing import TYPE_CHECKING

from wiki_pipeline.home import Home
from wiki_pipeline.link.blocking import Pair, likely_pairs
from wiki_pipeline.link.clusters import identify
from wiki_pipeline.link.profiles import Profiles
from wiki_pipeline.store.tables.review import Verdict
from wiki_pipeline.store.tableset import Tables

if TYPE_CHECKING:
    from wiki_pipeline.index import Embedder
    from wiki_pipeline.link.neighbours import Embed
    from wiki_pipeline.llm.model import Model

# Embedding more names than this would be felt in a first build. Rules still look at them all.
_MOST_EMBEDDED = 5000


def judge(
    tables: Tables, home: Home, model: "Model | None", embedder: "Embedder | None", embed: "Embed"
) -> Tables:
    """Adds a verdict for the pairs that the model judged, and for those that only vectors propose."""
    unjudged = tables.with_rows({Verdict: []})
    if model is None and embedder is None:
        return unjudged
    profiles = Profiles(identify(unjudged, Tables(), home.vocabulary), home.vocabulary)
    near = _near_pairs(profiles, embedder, embed) if embedder else []
    verdicts = {_ends(pair): _verdict(profiles, pair, "UNCERTAIN", pair.reason, "vectors") for pair in near}
    if model:
        from wiki_pipeline.link.judging import ask

        pairs: dict[frozenset[int], Pair] = {}
        for pair in (*likely_pairs(profiles), *near):
            pairs.setdefault(_ends(pair), pair)
        likeliest = list(pairs.values())[: home.settings.linking.max_judged_pairs]
        for pair, verdict, reason in ask(model, profiles, likeliest):
            verdicts[_ends(pair)] = _verdict(profiles, pair, verdict, reason, f"model:{model.name}")
    return tables.with_rows({Verdict: sorted(verdicts.values(), key=lambda verdict: -verdict.score)})


def _near_pairs(profiles: Profiles, embedder: "Embedder", embed: "Embed") -> list[Pair]:
    from wiki_pipeline.link.neighbours import near_pairs

    readable = [
        profile
        for profile in profiles.candidates
        if not any(map(str.isdigit, profile.entity.name))  # vectors cannot tell `node-1` from `node-2`
        and embedder.understands(profile.entity.name)
        and embedder.may_read(any(row.visibility == "confidential" for row in profiles.documents(profile)))
    ]
    readable.sort(key=lambda profile: -profile.claims)
    return list(near_pairs(profiles, readable[:_MOST_EMBEDDED], embed))


def _ends(pair: Pair) -> frozenset[int]:
    return frozenset((pair.keep.place, pair.other.place))


def _verdict(profiles: Profiles, pair: Pair, verdict: str, reason: str, by: str) -> Verdict:
    (left, left_name), (right, right_name) = profiles.use(pair.keep), profiles.use(pair.other)
    doc_ids = tuple(dict.fromkeys((left.doc_id, right.doc_id)))
    return Verdict(left.doc_id, left_name, right.doc_id, right_name, verdict, reason, by, pair.score, doc_ids)

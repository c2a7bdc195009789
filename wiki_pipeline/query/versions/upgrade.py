"""What publishing one version in place of another does: the claims that it gains, loses and changes, and its scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from msgspec import Struct

from wiki_pipeline.home.view import View
from wiki_pipeline.query.scoring.evaluate import Case, Evaluation, evaluate
from wiki_pipeline.query.versions.changes import in_quotes
from wiki_pipeline.store.tables.corpus import Claim, Document

_SHARES = {
    "answers right": "answers.right",
    "answers refused": "answers.refused",
    "absent ones not found": "answers.absent",
    "search Hit@10": "search.hit_at_10",
    "search MRR": "search.mrr",
    "discovery Hit@10": "discovery.hit_at_10",
    "discovery MRR": "discovery.mrr",
    "knowledge coverage": "coverage.share",
}


class ClaimChange(Struct, frozen=True):
    path: str
    before: str | None
    after: str | None
    quote: str


class Upgrade(Struct, frozen=True):
    gained: list[ClaimChange]
    lost: list[ClaimChange]
    changed: list[ClaimChange]
    #: What `wiki eval` gives for each of the two. None without questions.
    before: Evaluation | None = None
    after: Evaluation | None = None
    #: The questions that only the new version gets right, and those that only the old one does.
    mended: list[str] = []
    broken: list[str] = []

    @property
    def claims(self) -> dict[str, list[ClaimChange]]:
        return {"gained": self.gained, "lost": self.lost, "changed": self.changed}

    def scores(self) -> list[tuple[str, float, float]]:
        """Each share that the questions measure, before and after."""
        rows = []
        for name, field in _SHARES.items():
            part, share = field.split(".")
            old, new = (getattr(getattr(side, part, None), share, None) for side in (self.before, self.after))
            rows += [] if old is None or new is None else [(name, old, new)]
        return rows


def compare(old: View, new: View, cases: Sequence[Case] = ()) -> Upgrade:
    changes = list(_claim_changes(old, new))
    before, after = (evaluate(view, cases) if cases else None for view in (old, new))
    return Upgrade(
        gained=[change for change in changes if not change.before],
        lost=[change for change in changes if not change.after],
        changed=[change for change in changes if change.before and change.after],
        before=before,
        after=after,
        mended=sorted(_missed(before) - _missed(after)),
        broken=sorted(_missed(after) - _missed(before)),
    )


def _claim_changes(old: View, new: View) -> Iterator[ClaimChange]:
    """A claim has changed if its section has a new one of its kind, with its value or else its quote."""
    paths = {document.doc_id: document.path for view in (old, new) for document in view.tables.rows(Document)}
    was, now = ({(claim.claim_id, claim.subject): claim for claim in view.tables.rows(Claim)} for view in (old, new))
    lost = {key: claim for key, claim in was.items() if key not in now}
    gained = {key: claim for key, claim in now.items() if key not in was}
    for sameness in (attrgetter("section_id", "kind", "value"), attrgetter("section_id", "kind", "quote")):
        heirs = defaultdict(list)
        for key, claim in gained.items():
            heirs[sameness(claim)].append(key)
        for key, claim in list(lost.items()):
            if keys := heirs[sameness(claim)]:
                pair = lost.pop(key), gained.pop(keys.pop(0))
                before, after = map(_in_words, pair)
                if before == after:  # they differ in the words that they quote
                    before, after = (_in_words(one) + in_quotes(one) for one in pair)
                yield ClaimChange(paths[pair[1].doc_id], before, after, pair[1].quote)
    yield from (ClaimChange(paths[claim.doc_id], _in_words(claim), None, claim.quote) for claim in lost.values())
    yield from (ClaimChange(paths[claim.doc_id], None, _in_words(claim), claim.quote) for claim in gained.values())


def _in_words(claim: Claim) -> str:
    fields = dict(claim.qualifiers)
    said = f"{claim.subject}: {fields.pop('predicate', claim.kind)} {claim.value or claim.quote}"
    return " ".join(", ".join([said, *(f"{name} {text}" for name, text in fields.items())]).split())


def _missed(evaluation: Evaluation | None) -> set[str]:
    answers = evaluation.answers.misses if evaluation and evaluation.answers else ()
    return {miss.question for miss in answers} | {miss.question for miss in (evaluation.misses if evaluation else ())}

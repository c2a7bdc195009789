"""What goes with a source's own words, in a search result or an answer, where people have overruled some."""

from collections.abc import Collection

from wiki_pipeline.records import Kind, overlap
from wiki_pipeline.render.writing.labels import Labels
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.review import Decision, WithdrawnClaim
from wiki_pipeline.store.tableset import Tables

_LONGEST_QUOTE = 100


def is_corrected(tables: Tables, claim: Claim) -> bool:
    """Whether a person put something into it. One that only lost a field or a sentence is still its source's."""
    if claim.extractor != "decision":
        return False
    was = tables.one(WithdrawnClaim, claim_id=claim.claim_id)
    if was is None or was.subject != claim.subject or not claim.qualifiers.items() <= was.qualifiers.items():
        return True
    return was.value != claim.value and was.quote == claim.quote


def review_notes(
    tables: Tables, doc_id: str, start: int, end: int, labels: Labels, shown: Collection[Claim] = ()
) -> tuple[str, ...]:
    """Plain text, one note for each thing that was decided about this span, but for lines that are `shown` marked."""
    withdrawn = [
        claim
        for claim in tables.where(WithdrawnClaim, doc_id=doc_id)
        if claim.kind not in (Kind.ALIAS, Kind.CATEGORY) and claim.char_start < end and start < claim.char_end
    ]
    told = {row.claim_id: note for row in withdrawn if row not in shown and (note := _note(tables, row, labels))}
    spans = [*shown, *(claim for claim in withdrawn if claim.claim_id in told)]
    is_more = any(not any(overlap(claim, span) for span in spans) for claim in withdrawn)
    return (*dict.fromkeys(told.values()), *[labels("partly_overruled")] * is_more)


def _note(tables: Tables, claim: Claim, labels: Labels) -> str | None:
    """None if there is no more to say than that it was overruled."""
    # Linking is slow to import, and most answers quote nothing that was overruled.
    from wiki_pipeline.link.review.corrections import withdrawn_by
    from wiki_pipeline.link.review.lines import mark_of
    from wiki_pipeline.link.review.settlements import kept_value

    if mark := mark_of(claim):
        words = f"“{shortened(claim.quote)}”"
        if instead := claim.qualifiers.get("instead"):
            mark, words = "corrected", labels("instead", right=f"“{instead}”", wrong=words)
        return labels(mark) + labels("colon") + words
    by_decision = tables.memo(withdrawn_by)
    for decision in reversed(tables.rows(Decision)):
        if claim in by_decision.get(decision.decision_id, ()):
            right, default = kept_value(decision), claim.qualifiers.get("default")
            if default and (right := right or decision.data.get("set", {}).get("default")):
                words = labels("default_instead", name=claim.value, right=right, wrong=default)
            elif right and claim.kind == Kind.DISPUTED:
                words = labels("instead", right=right, wrong=claim.value)
            else:
                return None
            return labels("partly_overruled") + labels("colon") + words
    return None


def shortened(quote: str) -> str:
    """A line's words, for a message."""
    words = " ".join(quote.replace("|", " ").replace("`", "").split())
    return words if len(words) <= _LONGEST_QUOTE else f"{words[:_LONGEST_QUOTE]}…"

"""Tells an edit that only rewords documents, as most do, from one that can change which names are one entity."""

from collections.abc import Sequence

from msgspec.structs import replace

from wiki_pipeline.link.grouping import BY_VECTORS
from wiki_pipeline.link.uses import Uses
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.review import Decision, Verdict
from wiki_pipeline.store.tableset import Tables


def groups_alike(new: Tables, old: Tables) -> bool:
    """Whether `Grouping` sees the same in both. This must cover all that it reads."""
    decisions = list(new.rows(Decision))
    if decisions != list(old.rows(Decision)) or _by_models(new) != _by_models(old):
        return False
    if len(new.rows(Document)) != len(old.rows(Document)):
        return False
    sides = (side for decision in decisions for side in decision.data.get("sides", ()))
    quotes = [cited.get("quote") or "" for side in sides for cited in side.get("evidence", ())]
    for now, before in zip(new.rows(Document), old.rows(Document), strict=True):
        claims, earlier = new.where(Claim, doc_id=now.doc_id), old.where(Claim, doc_id=before.doc_id)
        if (now, claims) != (before, earlier) and _seen(now, claims, quotes) != _seen(before, earlier, quotes):
            return False
    return True


def _by_models(tables: Tables) -> list[Verdict]:
    return [verdict for verdict in tables.rows(Verdict) if verdict.judge != BY_VECTORS]


def _seen(document: Document, claims: Sequence[Claim], quotes: Sequence[str]) -> object:
    """Of its text, only whether it holds each quote by which a decision cites a document."""
    uses = Uses([replace(document, text="", revision="", modified_at=None)], claims, ())
    return uses.all, uses.aliases, uses.categories, uses.table_ids, [quote in document.text for quote in quotes]

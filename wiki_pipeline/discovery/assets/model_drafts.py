"""What a chat model adds: more annotations, and better wording for drift patches. All of it is checked."""

from typing import Literal

import msgspec
from msgspec.structs import replace
from pydantic import BaseModel

from wiki_pipeline.discovery.assets import drift, patches
from wiki_pipeline.discovery.assets.patches import Change, Patch
from wiki_pipeline.discovery.terms import words
from wiki_pipeline.home import Home
from wiki_pipeline.llm import Model, ModelFailed
from wiki_pipeline.store.tables.corpus import Claim, Document
from wiki_pipeline.store.tables.warehouse import Annotation, Asset, DriftItem, ModelAnnotation
from wiki_pipeline.store.tableset import Tables

_SCENARIOS_SHOWN = 8
_LONGEST_SOURCE = 2500
_LONGEST_TEXT = 200
_SHORTEST_QUOTE = 4


class DraftedAnnotation(BaseModel):
    kind: Literal["use", "avoid", "alias", "entity"]
    text: str
    source: int
    quote: str


class DraftedAnnotations(BaseModel):
    annotations: list[DraftedAnnotation]


class RewrittenAnnotation(BaseModel):
    text: str
    sql: str


class Intent(BaseModel):
    intent: str


def annotate(tables: Tables, home: Home, model: Model) -> tuple[list[ModelAnnotation], list[str]]:
    """For the most used assets. And a line for each call that failed."""
    prompt = home.vocabulary.load("discovery")["prompts"]["draft"]
    stop = words.stop_stems(home.vocabulary)

    def draft(asset: Asset) -> list[ModelAnnotation]:
        notes = tables.where(Annotation, asset_id=asset.asset_id)
        said = [note for note in notes if note.kind in ("description", "use") and note.origin != "model"]
        claim_ids = [*asset.claim_ids, *(note.claim_ids[0] for note in said[:_SCENARIOS_SHOWN])]
        claims = [tables.get(Claim, claim_id) for claim_id in claim_ids]
        if not model.may_read(_confidential(tables, claims[0].doc_id)):
            return []
        claims = [claim for claim in claims if model.may_read(_confidential(tables, claim.doc_id))]
        doc_ids = tuple(dict.fromkeys(claim.doc_id for claim in claims))
        sources = [f"[{number}] {claim.quote[:_LONGEST_SOURCE]}" for number, claim in enumerate(claims, 1)]
        shown = "\n\n".join([f"Table: {asset.asset_id}", *sources])
        reply = model.ask("annotate", prompt, shown, DraftedAnnotations, _confidential(tables, *doc_ids))
        return [
            ModelAnnotation(
                asset.asset_id,
                each.kind,
                each.text,
                each.quote,
                claims[each.source - 1].claim_id,
                model.name,
                doc_ids,
            )
            for each in {(each.kind, each.text): each for each in reply.annotations}.values()
            if 1 <= each.source <= len(claims) and _supported(each, claims[each.source - 1], stop)
        ]

    chosen = sorted(tables.rows(Asset), key=lambda asset: -asset.uses)[: home.settings.discovery.model_drafts]
    replies = model.map(draft, chosen, "Annotating assets")
    failures = [f"Annotating a table failed: {reply}" for reply in replies if isinstance(reply, ModelFailed)]
    return [row for reply in replies if not isinstance(reply, ModelFailed) for row in reply], failures


def _supported(drafted: DraftedAnnotation, claim: Claim, stop: frozenset[str]) -> bool:
    """The quote is the source's own. A name occurs in it, and a scenario shares a word with it."""
    if len(drafted.quote.strip()) < _SHORTEST_QUOTE or drafted.quote not in claim.quote:
        return False
    said, quoted = set(words.stems(drafted.text)) - stop, set(words.stems(drafted.quote))
    if not said or len(drafted.text) > _LONGEST_TEXT:
        return False
    return said <= quoted if drafted.kind in ("alias", "entity") else not said.isdisjoint(quoted)


def reword(items: list[DriftItem], tables: Tables, home: Home, model: Model) -> tuple[list[DriftItem], list[str]]:
    """Where a rule can only delete or footnote what a person wrote, the model may do better."""
    prompt = home.vocabulary.load("discovery")["prompts"]["patch"]

    def reworded(item: DriftItem) -> DriftItem:
        change, confidential = msgspec.convert(item.data, Change), _confidential(tables, *item.doc_ids)

        def better(patch: Patch) -> Patch:
            shown = f"{drift.summary(change)}\n\nText: {patch.text}\nSQL: {patch.sql}"
            reply = model.ask("drift", prompt, shown, RewrittenAnnotation, confidential)
            stale = change.event == "dropped" and patches.mention(change).search(f"{reply.text} {reply.sql}")
            usable = (reply.text or reply.sql) and not stale
            return replace(patch, new_text=reply.text, new_sql=reply.sql) if usable else patch

        if not change.column or change.event == "renamed" or not model.may_read(confidential):
            return item
        drafted = tuple(better(patch) if patch.written else patch for patch in change.patches)
        return drift.described(item, replace(change, patches=drafted))

    replies = model.map(reworded, items)
    failures = [f"Rewording a patch failed: {reply}" for reply in replies if isinstance(reply, ModelFailed)]
    done = zip(items, replies, strict=True)
    return [item if isinstance(reply, ModelFailed) else reply for item, reply in done], failures


def _confidential(tables: Tables, *doc_ids: str) -> bool:
    return any(tables.get(Document, doc_id).visibility == "confidential" for doc_id in doc_ids)

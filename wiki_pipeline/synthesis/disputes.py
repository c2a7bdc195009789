"""A model's second look at the contradictions that the rules found in prose. It can clear one, and never raise one."""

from collections.abc import Iterator
from itertools import combinations
from typing import Literal

from pydantic import BaseModel

from wiki_pipeline import markup
from wiki_pipeline.llm import Model, ModelFailed
from wiki_pipeline.llm.batches import Batches, BatchItem
from wiki_pipeline.store.tables.corpus import Claim, Document, Section
from wiki_pipeline.store.tables.knowledge import Conflict
from wiki_pipeline.store.tables.summaries import FalseAlarm
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.synthesis.audiences import audience

_LONGEST_QUOTE = 400
#: Underscores would be read as Markdown.
_BLANK = "\ufffc"


class Comparison(BaseModel):
    asks: str
    same: Literal["yes", "no", "unsure"]


def false_alarms(tables: Tables, model: Model) -> tuple[list[FalseAlarm], list[str]]:
    """The pairs of sentences that it takes to be about different things, and a line for each call that failed."""
    prompt = model.home.vocabulary.load("synthesis")["contradiction"]
    # One pair to a call, so that a verdict rests on two documents and holds for all who may read both.
    batches = Batches(model, "contradiction", prompt, Comparison, str, lambda reply, _: [[reply.same]], most=1)
    pairs, failures = [pair for pair in _opposed(tables) if model.may_read(_is_confidential(tables, pair))], []
    # A small model's "no" can turn on which sentence comes first, so it must say so in both orders.
    for reverse in (False, True):
        texts = ("\n".join(sorted((_line(tables, claim) for claim in pair), reverse=reverse)) for pair in pairs)
        questions = [
            BatchItem(text, "", "", _is_confidential(tables, pair)) for text, pair in zip(texts, pairs, strict=True)
        ]
        answers = batches.answer_all(questions, "contradictions")
        failures += [f"Judging a contradiction failed: {one}" for one in answers if isinstance(one, ModelFailed)]
        pairs = [pair for pair, answer in zip(pairs, answers, strict=True) if answer == ["no"]]
    ends = dict.fromkeys((one.doc_id, one.char_start, other.doc_id, other.char_start) for one, other in pairs)
    return [FalseAlarm(*one, model.name, (one[0], one[2])) for one in ends], failures


def _is_confidential(tables: Tables, pair: tuple[Claim, Claim]) -> bool:
    return any(audience(tables, claim).is_confidential for claim in pair)


def _opposed(tables: Tables) -> Iterator[tuple[Claim, Claim]]:
    for conflict in tables.where(Conflict, kind="prose"):
        claims = [tables.get(Claim, claim_id) for claim_id in conflict.claim_ids]
        yield from (
            pair for pair in combinations(claims, 2) if pair[0].qualifiers["side"] != pair[1].qualifiers["side"]
        )


def _line(tables: Tables, claim: Claim) -> str:
    place = [tables.get(Document, claim.doc_id).title, *tables.get(Section, claim.section_id).heading_path[-2:]]
    blanked = claim.quote if claim.value == claim.quote else claim.quote.replace(claim.value, _BLANK)
    said = " ".join(markup.plain(blanked).split()).replace(_BLANK, "___")
    return f"{said[:_LONGEST_QUOTE]} (page: {' > '.join(dict.fromkeys(place))})"

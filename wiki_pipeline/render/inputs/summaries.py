"""What is left of a model's summary of a page or a community."""

from msgspec import Struct

from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.summaries import Summary
from wiki_pipeline.store.tableset import Tables


class Sentence(Struct):
    text: str
    model: str
    claims: list[Claim]


def summary(tables: Tables, target_id: str, language: str) -> list[Sentence]:
    """The sentences whose claims all still stand."""
    sentences = []
    for row in tables.where(Summary, target_id=target_id):
        claims = [claim for key in row.claim_ids if (claim := tables.one(Claim, claim_id=key))]
        if row.language == language and len(claims) == len(row.claim_ids):
            sentences.append(Sentence(row.sentence, row.model, claims))
    return sentences

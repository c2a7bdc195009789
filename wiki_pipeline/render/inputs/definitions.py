"""Which of an entity's definitions says best what it is."""

from collections.abc import Iterable
from functools import partial

from wiki_pipeline import markup
from wiki_pipeline.encoders.reader import Reader
from wiki_pipeline.records import Kind
from wiki_pipeline.render.inputs.facts import Fact, fold, source_of
from wiki_pipeline.render.inputs.standing import age
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tableset import Tables

_MOST_READ = 8


def best_first(tables: Tables, claims: Iterable[Claim], reader: Reader | None = None) -> list[Fact]:
    """By rank. The reader chooses among the best if no document is about the thing itself."""
    definitions = sorted((claim for claim in claims if claim.kind == Kind.DEFINITION), key=partial(rank, tables))
    found = fold(definitions, lambda claim: claim.quote)
    equals = [fact for fact in found[:_MOST_READ] if rank(tables, fact.claims[0]) == rank(tables, definitions[0])]
    if reader and len(equals) > 1 and not _is_own(tables, definitions[0]):
        texts = [markup.plain(fact.text) for fact in equals]
        if reader.reads(texts[0], source_of(tables, definitions[0]).language):
            scores = reader.scores(f"What is {definitions[0].subject}?", texts)
            found[: len(equals)] = [equals[at] for at in sorted(range(len(equals)), key=lambda at: -scores[at])]
    return found


def rank(tables: Tables, claim: Claim) -> tuple[tuple[float, ...], bool, bool, bool]:
    """Current ones first, and of those a person's, then one from the thing's own document, then a glossary's."""
    return age(source_of(tables, claim)), claim.extractor != "decision", not _is_own(tables, claim), claim.gathered


def _is_own(tables: Tables, claim: Claim) -> bool:
    return claim.subject == source_of(tables, claim).subject

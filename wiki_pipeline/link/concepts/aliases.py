"""The long and short forms of concepts, as claims."""

from collections.abc import Iterator

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.forms import Pair, abbreviations
from wiki_pipeline.link.concepts.makers import WithMaker
from wiki_pipeline.link.concepts.weighing import Usage, spots_of
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim


def find(corpus: Corpus) -> Iterator[Claim]:
    """One for each two forms that the document joins."""
    tables, doc_id, pairs = corpus.tables, corpus.doc_id, []
    for row in tables.where(WithMaker, doc_id=doc_id):
        usages = [usage for usage in tables.where(Usage, key=row.long_key) if usage.written == row.long]
        spots = list(spots_of(tables, doc_id, usages))
        pairs += [Pair(row.short, row.long, spot.sentence) for spot in spots[: row.places]]
    found: dict[tuple[str, str], Claim] = {}
    for pair in (*pairs, *abbreviations(tables, doc_id)):
        if corpus.terms.are_joined(pair.name, pair.other):
            for claim in corpus.claim(Kind.ALIAS, pair.name, pair.other, pair.sentence):
                found.setdefault((pair.name, pair.other), claim)
    return iter(found.values())

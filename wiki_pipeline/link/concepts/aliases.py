"""The long and short forms of concepts, as claims."""

from collections.abc import Iterator

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim


def find(corpus: Corpus) -> Iterator[Claim]:
    """One for each document that joins two forms."""
    found: dict[tuple[str, str, str], Claim] = {}
    for pair in corpus.terms.pairs:
        for claim in corpus.claim(Kind.ALIAS, pair.name, pair.other, pair.sentence):
            found.setdefault((claim.doc_id, pair.name, pair.other), claim)
    return iter(found.values())

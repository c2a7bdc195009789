"""The long and short forms of concepts, as claims."""

from collections.abc import Iterator

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.forms import Pair, abbreviations
from wiki_pipeline.link.concepts.makers import WithMaker
from wiki_pipeline.link.concepts.spots import find_spots
from wiki_pipeline.link.concepts.weighing import Spellings
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim


def find(corpus: Corpus) -> Iterator[Claim]:
    """One for each two forms that the document joins."""
    pairs = [
        Pair(row.short, row.long, spot.sentence)
        for row in corpus.tables.where(WithMaker, doc_id=corpus.doc_id)
        for spot in find_spots(corpus.sentences, corpus.tables.get(Spellings, corpus.doc_id).keys, corpus.lexicon)
        if spot.written == row.long
    ]
    found: dict[tuple[str, str], Claim] = {}
    for pair in (*pairs, *abbreviations(corpus.tables, corpus.doc_id)):
        if corpus.terms.are_joined(pair.name, pair.other):
            for claim in corpus.claim(Kind.ALIAS, pair.name, pair.other, pair.sentence):
                found.setdefault((pair.name, pair.other), claim)
    return iter(found.values())

"""Whether a sentence says what a concept is."""

from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.concepts.grammar import ASIDE, ENTRY_MARK
from wiki_pipeline.link.concepts.spots import Spot

_OPENS = r"(?:@{concepts.definitions.articles} ?)?"
_COPULA = (
    rf"{ASIDE}(?:,[^,]{{1,60}},)? ?"
    rf"(?:@{{concepts.definitions.verbs}}|{ENTRY_MARK}[Aa]n? |is (?=[A-Z0-9]\w*['’]s ))"
    r"(?! ?@{concepts.definitions.opinions})"
)


def defines(spot: Spot, corpus: Corpus) -> bool:
    words, lexicon = spot.sentence.words, corpus.lexicon
    return bool(lexicon.regex(_OPENS).fullmatch(words, 0, spot.start) and lexicon.regex(_COPULA).match(words, spot.end))

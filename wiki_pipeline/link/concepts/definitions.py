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
# "... a tool", or "... a board that": a class, or a clause that says which. "... a mess" is neither.
_CLASS = (
    r"(?:(?!@{concepts.statements.after_names})[^\s,]+,? ){0,6}?"
    r"(?:@{subjects.kinds}|@{concepts.names.bodies}|@{concepts.definitions.classes}|@{concepts.definitions.clauses})"
)
_CHINESE = r"(?:是|指)[^。，]{0,30}?的[^。，]{0,8}?(?:@{subjects.kinds}|@{concepts.chinese.heads})[，。]"


def defines(spot: Spot, corpus: Corpus) -> bool:
    words, lexicon = spot.sentence.words, corpus.lexicon
    if not lexicon.regex(_OPENS).fullmatch(words, 0, spot.start):
        return False
    if not (verb := lexicon.regex(_COPULA).match(words, spot.end)):
        return bool(lexicon.regex(rf" ?{_CHINESE}").match(words, spot.end))
    is_explicit = not verb[0].isascii() or lexicon.occurs("concepts.definitions.explicit", verb[0])
    return is_explicit or bool(lexicon.regex(rf" ?{_CLASS}").match(words, verb.end()))

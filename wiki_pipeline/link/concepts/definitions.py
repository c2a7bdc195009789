"""Whether a sentence says what a concept is."""

from wiki_pipeline.link.concepts import grammar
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
# The words of a noun phrase, with no verb or second noun phrase among them.
_NO_NOUN = r"@{subjects.function_words}|@{concepts.statements.verbs}|@{concepts.statements.after_names}|of "
_NOUN = rf"(?:(?!{_NO_NOUN})[\w/-]+ ){{0,4}}"
_A_CLASS = r"(?:@{subjects.kinds}|@{concepts.names.bodies}|@{concepts.definitions.classes})"
_A_OR_OUR = r"(?:an?|our|[A-Z]\w+['’]s) (?!@{concepts.definitions.opinions})"
# "our travel agency", "the HR system". After "the", any other noun may open a clause or be next in a list.
_DESCRIPTION = rf"(?:(?P<the>the )|{_A_OR_OUR}){_NOUN}(?(the){_A_CLASS}|[a-z]+)"
_APPOSITION = (
    rf"{ASIDE}(?:,| [-–—]| ?\(|，|（) ?(?:which is )?{_DESCRIPTION}{ASIDE}"
    r"(?:[.;)]|,(?! (?:and|or|an?|the|our) )| [-–—] | for | @{concepts.definitions.clauses})"
)
# Before its comma, a name may only end an opening phrase: "In Ledger, the report for each month ...".
_AN_OPENING = r"(?:@{procedures.circumstances}|@{concepts.statements.cases}|within|following|unlike|like)[^,]*"
_USED_AS = grammar.WE_USE, rf"{ASIDE} as (?:an?|our|the) "
_OURS_IS = rf"(?:Our|[A-Z]\w+['’]s) {_NOUN}{_A_CLASS} is ", rf"{ASIDE}[.,;]"
_NAMED_AFTER = rf"(?:The|Our) (?=\S+ ){_NOUN}{_A_CLASS}, ", rf"{ASIDE}, (?:is|has|[a-z]+s) "


def _can_be_quoted(spot: Spot, corpus: Corpus) -> bool:
    quote, lexicon = corpus.quote(spot.sentence), corpus.lexicon
    return grammar.heads_an_entry(spot, quote, lexicon) or (
        grammar.stands_alone(spot, quote, lexicon)
        and not grammar.leans_on_a_pronoun(spot, grammar.Part.SUBJECT, lexicon)
    )


def describes(spot: Spot, corpus: Corpus) -> bool:
    """ "Book it in Ledger, our booking tool", "we use Ledger as our booking tool", "our booking tool is Ledger"."""
    words, regex = spot.sentence.words, corpus.lexicon.regex
    if any(
        regex(left).fullmatch(words, 0, spot.start) and regex(right).match(words, spot.end)
        for left, right in (_USED_AS, _OURS_IS, _NAMED_AFTER)
    ):
        return _can_be_quoted(spot, corpus)
    if not (found := regex(_APPOSITION).match(words, spot.end)):
        return False
    ends_an_opening = found[0].startswith(",") and regex(_AN_OPENING).fullmatch(words, 0, spot.start)
    is_doubtful = ends_an_opening or grammar.is_listed(spot) or grammar.sets_a_scene(words, corpus.lexicon)
    return not is_doubtful and _can_be_quoted(spot, corpus)


def defines(spot: Spot, corpus: Corpus) -> bool:
    words, lexicon = spot.sentence.words, corpus.lexicon
    if not (lexicon.regex(_OPENS).fullmatch(words, 0, spot.start) and _can_be_quoted(spot, corpus)):
        return False
    if not (verb := lexicon.regex(_COPULA).match(words, spot.end)):
        return bool(lexicon.regex(rf" ?{_CHINESE}").match(words, spot.end))
    is_explicit = not verb[0].isascii() or lexicon.occurs("concepts.definitions.explicit", verb[0])
    return is_explicit or bool(lexicon.regex(rf" ?{_CLASS}").match(words, verb.end()))

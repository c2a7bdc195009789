"""Whether a title or a heading names a thing, or a task, a question or an occasion."""

import re

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.names import is_cjk, is_identifier

#: The lists of words that have capitals in every organisation.
NO_NAMES = ("concepts.names.ordinary", "subjects.formats", "subjects.times")
_MOST_WORDS = 6
_MOST_CHARACTERS = 12
_DATE = (
    r"(?i)(?:19|20)\d\d[-/. 年]\d|\d[-/.](?:19|20)\d\d|\d月\d"
    r"|\b(?:MONTH)[a-z]*\.?,? \d|\d(?:st|nd|rd|th)? (?:MONTH)[a-z]*\b|\b(?:Q[1-4]|FY) ?\d"
)
_ADVERB = re.compile(r"^[A-Z][a-z]{4,}ly (?=[a-z])")
_CLAUSE = re.compile(r"[?？!！:：,，;；|]| [-–—] |^\d+[.)] ")


def may_name_a_thing(title: str, lexicon: Lexicon) -> bool:
    if is_identifier(title):
        return title.count("-") < _MOST_WORDS - 2 and not is_dated(title, lexicon)
    if len(title.split()) > _MOST_WORDS or len(names.HAS_HAN.findall(title)) > _MOST_CHARACTERS or len(title) < 2:
        return False
    if _CLAUSE.search(title) or is_dated(title, lexicon) or names.is_generic(title, lexicon):
        return False
    if lexicon.opens("statements.questions.listed_openers", title) and (" " in title or is_cjk(title)):
        return False
    unjoined = lexicon.regex(r" (?:@{concepts.names.joints}|and) (?=[A-Z])| of ").sub(" ", title)
    return not (
        names.is_task(_ADVERB.sub("", title), lexicon)
        or (lexicon.occurs("subjects.function_words", unjoined) and (" " in title or is_cjk(title)))
        or lexicon.closes("concepts.names.documents", title)
    )


def is_dated(title: str, lexicon: Lexicon) -> bool:
    return bool(lexicon.regex(_DATE.replace("MONTH", "|".join(lexicon.entry("concepts.names.months")))).search(title))

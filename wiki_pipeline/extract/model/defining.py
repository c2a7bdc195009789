"""Whether a sentence says what a thing is, and not merely something true of it."""

import re

from wiki_pipeline import markup
from wiki_pipeline.extract.model.locating import Folded
from wiki_pipeline.extract.words import any_of, sentences
from wiki_pipeline.vocabulary import Vocabulary

_BRACKETS = r"(?:\s*[(（][^()（）]{1,80}[)）])?"
# "Webhooks are HTTP callbacks that": a plural has no article to tell it from "Webhooks are slow".
_PLURAL = r"are\s+(?:[\w-]+\s+){0,3}[\w-]+s\s+(?:that|which|for)\b"


class Defining:
    def __init__(self, vocabulary: Vocabulary) -> None:
        words, shared = vocabulary.load("extraction")["check"], vocabulary.load("concepts")["definitions"]
        article, pronoun = any_of(shared["articles"]), any_of(words["pronouns"])
        opinion = any_of([*shared["opinions"], *words["remarks"]])
        verb = rf"(?:{any_of([*shared['verbs'], *words['defining']])}|{_PLURAL})(?!\s*{opinion})"
        subjects = vocabulary.load("subjects")  # for the noun in "the Ledger service is"
        noun = rf"(?:\s*{any_of([*subjects['kinds'], *subjects['components']])})?"
        self._adverbs = re.compile(rf"{any_of(words['defining_adverbs'])}\s*")
        self._opening = re.compile(rf"(?:(?!{any_of(words['supposing'])})[^,，]{{1,40}}[,，]\s*)?(?:{article}\s+)?")
        self._is = re.compile(
            rf"{noun}{_BRACKETS}\s*(?:(?:[,，][^,，]{{1,80}}[,，]\s*)?{verb}|[,:–—-]\s*{article}\s+(?!{opinion}))"
        )
        self._it_is = re.compile(rf"{pronoun}{noun}\s*{verb}")
        self._is_called = re.compile(rf"{any_of(words['terming'])}\s*(?:{article}\s+)?$")

    def defines(self, quote: str, name: str) -> bool:
        start, end = sentences(quote)[0]
        sentence = " ".join(markup.inline(quote[start:end]).split())
        if sentence.endswith(("?", "？")):
            return False
        for first, last in Folded(sentence).find(name):
            before, after = self._adverbs.sub("", sentence[:first]), self._adverbs.sub("", sentence[last:])
            if self._opening.fullmatch(before) and self._is.match(after):
                return True
            if self._is_called.search(before) and not re.search(r"\w", after):
                return True
        return bool(self._it_is.match(self._adverbs.sub("", sentence)))

"""Whether a sentence says what a thing is, and not merely something true of it."""

import re

from wiki_pipeline.extract.model.locating import Folded
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.vocabulary import Vocabulary

_BRACKETS = r"(?:\s*[(（][^()（）]{1,80}[)）])?"
# "Webhooks are HTTP callbacks that" and "PII is data that" have no article to tell them from "Webhooks are slow".
_BARE = (
    r"\b(?:are\s+(?!not\b|often|sometimes|usually)(?:(?!(?:like|by|as|to|in|on|for|from|with) )[\w-]+\s+){0,3}"
    r"[\w-]{2,}s\s+(?:that|which|who|for)"
    r"|is\s+(?!(?:not|so|true|clear)\b)[a-z]+(?<!ed)(?<!ant)(?<!ble)(?<!ly)(?<!al)\s+(?:that|which))\b"
)
# Plain text may run a heading and its first sentence together.
_UNDER_A_HEADING = r"(?<=[a-z]) (?=(?:An?|The) )"
# "The token is a secret" and "the start time is the earliest date" are about one that the text has just named.
_ONE_JUST_NAMED = re.compile(r"\b[Tt]he (?:[a-z]+ (?:is|are) |[a-z ]+? (?:is|are) the )")
# "A file containing keys" says which kind as "a file that contains keys" does.
_PARTICIPLE = r"(?<=[a-z] )(?<!\ban )(?<!\ba )(?<!ly )(?:contain|consist|hold|represent|describ|identify)ing\b"


class Defining:
    def __init__(self, vocabulary: Vocabulary) -> None:
        words, shared = vocabulary.load("extraction")["check"], vocabulary.load("concepts")["definitions"]
        article, pronoun = any_of(shared["articles"]), any_of(words["pronouns"])
        opinion = any_of([*shared["opinions"], *words["remarks"]])
        subjects = vocabulary.load("subjects")
        kinds = any_of([*subjects["kinds"], *subjects["components"]])
        noun = rf"(?:\s*{kinds})?"  # "the Ledger service is"
        # What follows says which kind: "a tool", "a set of" or "the board that", but not "a possibility" or "the tool".
        leading = rf"(?!\s*{opinion})\s*(?:(?!{any_of(words['leading_away'])})[^\s,;:]+ ){{0,6}}?"
        clause = rf"(?:(?:of|in|with|within) (?:\S+ ){{1,5}}?)?(?:{any_of(shared['clauses'])}|{_PARTICIPLE})"
        kind = rf"(?:{leading}{clause}|(?<![Tt]he){leading}(?:{kinds}|{any_of(shared['classes'])}|of\b))"
        verbs = {*shared["verbs"], *words["defining"]}
        plain = {verb for verb in verbs if verb.split()[-1] in (*shared["articles"], "our")}
        verb = rf"(?:(?:[–—-] )?{any_of(verbs - plain)}(?!\s*{opinion})|{any_of(plain)}{kind}|{_BARE})"
        self._idle = re.compile(rf"{any_of(words['defining_adverbs'])}\s*|[`\"“”]")
        self._occasion = re.compile(
            rf"{any_of(words['occasions'])}|\byou (?:just )?[a-z]+[^e\W]ed\b|(?:\b[A-Z]\.){{2}}$"
        )
        self._opening = re.compile(
            rf"(?:(?![^,，]{{0,12}}{any_of(words['supposing'])})[^,，]{{1,40}}"
            rf"(?:[,，:]| [–—-] |{_UNDER_A_HEADING})\s*)?(?:{article}\s+)?"
        )
        # "Ledger, a log of payments," and "Ledger: a log", but not "However, a log is kept".
        phrase = rf"{article}(?={kind})(?:(?!{any_of(words['finite'])})[^,])+"
        enclosed = rf"(?<!ly),\s*(?=an? ){phrase},(?! (?:{article}|and)\b)"
        # "Port: the port that was used" and "Tags - a list for this host" describe fields of one record.
        labelled = r"[:–—-]\s+(?=[Aa]n? (?!\w+['’]s|.*\bthis\b))"
        apposed = rf"{enclosed}|{labelled}{phrase}(?:$|,|(?<=that )|(?<=which ))"
        self._is = re.compile(rf"{noun}{_BRACKETS}\s*(?:(?:[,，][^,，]{{1,80}}[,，]\s*)?{verb}|{apposed})")
        self._it_is = re.compile(rf"(?!This (?:is|means)){pronoun}{noun}\s*{verb}")
        # What is called so must be described here: "this ID" and "the result" point back.
        pointing = rf"(?:[^,]*, )?(?:{pronoun}|[Tt]h[eo]se |[Tt]he [a-z]+ (?:is|are) )"
        called = rf"(?!{pointing}).*{any_of(words['terming'])}\s*(?:{article}\s+)?"
        self._is_called = re.compile(f"{called}$")
        term = r"(?P<term>[^,，:：]{2,60}?)"
        self._terms = (
            re.compile(self._opening.pattern + rf"{term}(?!{noun[:-1]}){self._is.pattern}"),
            re.compile(rf"{called}{term}\W*$"),
        )

    def terms(self, sentence: str) -> list[str]:
        """The words that it may define, if they are a name. "" stands for "it"."""
        plain = self._idle.sub("", sentence)
        found = [match["term"] for pattern in self._terms if (match := pattern.match(plain))]
        return [term for term in ([""] if self._it_is.match(plain) else found) if self.defines(sentence, term)]

    def defines(self, sentence: str, name: str) -> bool:
        """With no name, whether it defines "it"."""
        if self._occasion.search(sentence):
            return False
        for first, last in Folded(sentence).find(name):
            before, after = (self._idle.sub("", part) for part in (sentence[:first], sentence[last:]))
            is_just_named = _ONE_JUST_NAMED.match(sentence, max(first - len("the "), 0))
            if self._opening.fullmatch(before) and self._is.match(after) and not is_just_named:
                return True
            if self._is_called.match(before) and not re.search(r"\w", after):
                return True
        return not name and bool(self._it_is.match(self._idle.sub("", sentence)))

"""Whether a sentence gives a thing another name or a category, and does not merely hold both words.

A false alias would merge two entities, so the wording must lead straight up to it.
"""

import re

from wiki_pipeline.extract.model.locating import Span
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.vocabulary import Vocabulary
from wiki_pipeline.vocabulary.kinds import Declaration

_ANOTHER_NAME = re.compile(r"(?<![\w-])[A-Z][a-z]|`\w[^`]*`")
_ASIDE = re.compile(r"[`\"”]|\s*[(（][^()（）]*[)）]")
# "Vault's diary", "Vault and Safe Stores" and "Vault en Español" go on after "Vault".
_GOES_ON = re.compile(r"['’]s| (?!(?:or|in|at|by|for|is) )[a-z]+ [A-Z]")
_MARKS = r"[^\w;；]*"


class Naming:
    def __init__(self, vocabulary: Vocabulary) -> None:
        words = vocabulary.load("extraction")["check"]
        self._itself = re.compile(any_of(words["pronouns"]))
        self._filler = filler = rf"{any_of(words['naming_fillers'])}|[a-z]+ly\b"
        self._fillers = rf"(?:{_MARKS}(?:{filler}))*{_MARKS}"
        self._labelling = re.compile(rf"(?<![\w-])(?!{filler})[\w-]+`? {any_of(words['labelling'])}\W+$")
        self._articles = set(vocabulary.load("linking")["articles"])
        self._leading_away = set(words["leading_away"])
        follower = any_of([*words["after_a_noun"], *words["leading_away"]])
        # A participle starts a clause in "a store holding keys", and is part of the phrase in "a log shipping tool".
        clause = rf"(?:[a-z]+ly\s+)?(?:{follower}|[a-z]+(?:ed|ing)\s+{follower}|[a-z]+ing\s+[a-z]+[^s\W]s\b)"
        # "A cache and queue" ends there, and "a Vault and Consul client" does not.
        joined = rf"(?:,|,?\s*(?:and|or|but)\b)\s*(?:{clause}|[a-z]+(?:s|ed|ing)\b|[\w-]+[.;]?$)"
        self._phrase_end = re.compile(rf"\s*(?:$|[.;:!)–—，。；：）、]|-\s|{clause}|{joined})")

    def gives_alias(self, sentence: str, subject: Span | None, alias: Span, schema: Declaration) -> bool:
        cue = any_of(schema.cues)
        if subject is None:
            before = sentence[: alias[0]]
            opens = re.fullmatch(rf"{self._fillers}(?:{cue}{self._fillers})+", before)
            return bool(opens or (self._itself.search(before) and re.search(rf"{cue}{self._fillers}$", before)))
        first, second = sorted((subject, alias))
        between = sentence[first[1] : second[0]]
        # One word may be left over: "the Ledger service, which the team calls".
        others = re.sub(rf"\([^()]*\)|which(?: [a-z]+){{0,2}}|{cue}|{self._filler}", "", between)
        # In "In Ledger, the key is called Vault", the sentence has another subject.
        is_a_place = sentence.partition(" ")[0].lower() in self._leading_away
        is_apart = len(re.findall(r"[a-z]+", others)) > 1 or (is_a_place and "," not in sentence[: first[0]])
        if is_apart or _GOES_ON.match(sentence, second[1]) or self._labelling.search(sentence, 0, second[0]):
            return False
        return not _ANOTHER_NAME.search(between) and bool(
            re.search(rf"{cue}{self._fillers}$", f"{sentence[: first[0]]} {between}")
            or re.match(rf"{_MARKS}for\s+{cue}", sentence[second[1] :])
        )

    def gives_category(self, sentence: str, subject: Span | None, category: Span, schema: Declaration) -> bool:
        stop = subject[0] if subject and subject > category else len(sentence)
        if not self._phrase_end.match(_ASIDE.sub("", sentence[category[1] : stop])):
            return False
        if subject and subject > category:  # "Among the stores is Vault"
            return not _ANOTHER_NAME.search(sentence, category[1], subject[0])
        before = sentence[subject[1] if subject else 0 : category[0]]
        *earlier, lead = re.split(any_of(schema.cues), before)
        if not earlier:  # "Vault, a store, is old"
            words = before.strip(" ,(").lower().split()
            return bool(self._articles.intersection(words[:1])) and self._leading_away.isdisjoint(words)
        if _ANOTHER_NAME.search(earlier[0], 0 if subject else 1) or not (subject or self._itself.search(before)):
            return False
        words = re.sub(r"^\s*(?:one\s+)?of\b", "a", lead).lower().split()
        is_a_name = sentence[category[0]].isupper() and words and not self._articles.intersection(words)
        return not is_a_name and self._leading_away.isdisjoint(words)

"""The check of a summary's sentence against the claims that it cites."""

import re
from collections.abc import Mapping

from wiki_pipeline.extract.model.locating import Folded
from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.index.terms import terms, words
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.vocabulary import Vocabulary

_WORD = re.compile(r"[A-Za-z0-9]+(?:[-_./:,]+[A-Za-z0-9]+)*")
_CODE_OR_MARKUP = re.compile(r"(?<=`)[^`\s][^`]*(?=`)|<[^<>]*>|\]\(")
_LONGEST = 600


class SentenceCheck:
    def __init__(self, vocabulary: Vocabulary) -> None:
        rules = vocabulary.load("synthesis")
        self._connecting = set(words(" ".join(rules["connecting_words"])))
        self._least_shared = rules["least_shared"]
        self._negation = re.compile(any_of(vocabulary.load("extraction")["check"]["negations"]))
        self._phrases = RelationPhrases(vocabulary)

    def new_words(self, sentence: str, source: str) -> set[str]:
        return set(words(sentence)) - self._connecting - set(terms(source))

    def problem(self, sentence: str, cited: Mapping[str, Claim]) -> str | None:
        """Why the cited facts, given as text and claim, do not hold the sentence."""
        if not cited:
            return "it cites no claim"
        said = set(words(sentence)) - self._connecting
        if not said or len(sentence) > _LONGEST:
            return "it is not a sentence"
        source = "\n".join(f"{claim.subject}: {text}" for text, claim in cited.items())
        folded = Folded(source)
        for name in [*_CODE_OR_MARKUP.findall(sentence), *_WORD.findall(sentence)]:
            is_plain = name.isalpha() and name.islower()
            opens = sentence.startswith(name) and name.istitle() and not self.new_words(name, source)
            if not (is_plain or opens or folded.first(name)):
                return f"“{name}” is in no claim that it cites"
        if len(self.new_words(sentence, source)) > round(len(said) * (1 - self._least_shared), 6):
            return "it says more than the claims that it cites"
        if self._negation.search(sentence) and not self._negation.search(source):
            return "it denies what the claims that it cites state"
        for claim in cited.values():
            if claim.kind == Kind.RELATION and self._reverses(sentence, source, claim):
                return "it states a relation the other way round"
        return None

    def _reverses(self, sentence: str, source: str, claim: Claim) -> bool:
        backward = (claim.value, claim.qualifiers.get("predicate", ""), claim.subject)
        return self._phrases.states(sentence, *backward) and not self._phrases.states(source, *backward)

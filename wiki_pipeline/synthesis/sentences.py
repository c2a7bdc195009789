"""The check of a summary's sentence against the claims that it cites."""

import re
from collections.abc import Collection, Mapping
from itertools import permutations

from wiki_pipeline.extract.model.locating import Folded
from wiki_pipeline.extract.phrases import RelationPhrases
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.index.terms import terms, words
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.vocabulary import Vocabulary

_WORD = re.compile(r"[A-Za-z0-9]+(?:[-_./:,]+[A-Za-z0-9]+)*")
_CODE_OR_MARKUP = re.compile(r"(?<=`)[^`\s][^`]*(?=`)|<[^<>]*>|\]\(")
_NAME = re.compile(r"(?<=`)\w[^`]*(?=`)|\b[A-Z][\w-]*(?: [A-Z][\w-]*)*")
_PRONOUN = re.compile(r"\b[Ii]t\b|它")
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
        if not self._negation.search(sentence) and said & self._denied_words(source):
            return "it states what the claims that it cites deny"
        return self._wrong_relation(sentence, source, cited.values())

    def _denied_words(self, source: str) -> set[str]:
        """Those that the source has only straight after a "not"."""
        undenied, *rest = self._negation.split(source)
        denied, elsewhere = set(), set(words(undenied))
        for after in rest:
            content = [word for word in words(after) if word not in self._connecting]
            denied.update(content[:1])
            elsewhere.update(content[1:])
        return denied - elsewhere

    def _wrong_relation(self, sentence: str, source: str, cited: Collection[Claim]) -> str | None:
        stated = {(c.subject, c.qualifiers.get("predicate"), c.value) for c in cited if c.kind == Kind.RELATION}
        names = [name for subject, _, object_ in stated for name in (subject, object_)]
        names += [claim.subject for claim in cited] + _NAME.findall(sentence)
        named = [name for name in sorted(set(names)) if name in sentence and name.lower() not in self._connecting]
        for predicate in sorted({verb.predicate for verb in self._phrases.verbs(sentence)}):
            for subject, object_ in permutations(named, 2):
                said = (subject, predicate, object_)
                if said in stated or not self._phrases.states(sentence, *said) or self._phrases.states(source, *said):
                    continue
                if self._phrases.states(source, object_, predicate, subject):
                    return "it states a relation the other way round"
                own = (claim.quote for claim in cited if claim.subject == subject)
                if not any(self._phrases.states(subject.join(_PRONOUN.split(quote)), *said) for quote in own):
                    return "it states a relation that the claims that it cites do not"
        return None

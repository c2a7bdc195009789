"""Whether a quote says what a claim says. True words can still be put together into a false fact."""

import re

from wiki_pipeline.extract.model.defining import Defining
from wiki_pipeline.extract.model.locating import Folded, Span
from wiki_pipeline.extract.model.naming import Naming
from wiki_pipeline.extract.phrases import RelationPhrases, Verb
from wiki_pipeline.extract.words import any_of, sentences
from wiki_pipeline.kinds import Declaration
from wiki_pipeline.records import Kind, Statement
from wiki_pipeline.vocabulary import Vocabulary

_LITERAL = re.compile(r"`[^`]+`|(?<![\w.-])\d[\d.,]*")
_IDENTIFIER = re.compile(r"`[A-Za-z_-][^`]*`|\b[a-z]+(?:_[a-z0-9]+)+\b")


class Unsupported(Exception):
    """The source does not bear a claim out. The message is the reason that users read."""


class Doubt(Exception):
    """The quote joins both ends of a relation, in words that are not on the list."""


class Meaning:
    def __init__(self, vocabulary: Vocabulary, phrases: RelationPhrases) -> None:
        words = vocabulary.load("extraction")["check"]
        self._phrases = phrases
        self._negation, self._default, self._setting = (
            re.compile(any_of(words[name])) for name in ("negations", "defaults", "settings")
        )
        self._bound = re.compile(rf"{any_of(words['bounds'])}\W*$")
        self._naming = Naming(vocabulary)
        self._defining = Defining(vocabulary)

    def require(self, claim: Statement, quote: str, schema: Declaration, title: str = "") -> None:
        """Raises `Unsupported` or `Doubt` unless the quote states the claim. `title` is its document's."""
        if claim.kind == Kind.RELATION:
            self._relation(claim, quote)
            return
        cued = not schema.cues or re.search(any_of(schema.cues), quote)
        if not (cued or (claim.kind == Kind.ALIAS and re.search(rf"[(（]\W*{re.escape(claim.value)}", quote))):
            raise Unsupported(f"no word of its quote says that this is its {claim.kind}")
        if claim.kind == Kind.PARAMETER:
            self._parameter(claim, quote)
        elif claim.kind == Kind.STEP:
            if re.search(rf"{self._negation.pattern}\W+{re.escape(claim.value)}", quote):
                raise Unsupported("its quote denies it")
        elif claim.kind == Kind.ENDPOINT:
            self._endpoint(claim, quote)
        elif claim.kind == Kind.DEFINITION:
            if not self._defining.defines(quote, claim.subject or title):
                raise Unsupported("its quote does not say what its subject is")
        else:
            self._property(claim, quote, schema)

    def is_hedged(self, quote: str) -> bool:
        """Whether a word of the quote might deny, suppose or ask. Then only a person can settle a doubt."""
        return any(
            self._phrases.denied(quote[start:end], Verb(0, 0, "", False, 0, 0), end - start)
            for start, end in sentences(quote)
        )

    def _relation(self, claim: Statement, quote: str) -> None:
        predicate = claim.qualifiers.get("predicate", "")
        if predicate not in self._phrases.predicates:
            raise Unsupported("its type is not on the list of relations")
        sentence, subject, object_ = _together(quote, claim.subject, claim.value)
        if subject is None:
            raise Unsupported("no sentence of its quote names both ends")
        if self._phrases.states(quote, claim.subject, predicate, claim.value):
            return
        start, end = _gap(subject, object_)
        verbs = [verb for verb in self._phrases.verbs(sentence) if start <= verb.start < end]
        if any(verb.predicate != predicate for verb in verbs) or len(verbs) > 1:
            raise Unsupported("its quote states another relation")
        if verbs and verbs[0].backward != (object_ < subject):
            raise Unsupported("its quote states it the other way round")
        if (verbs and self._phrases.denied(sentence, verbs[0], end)) or self._negation.search(sentence, start, end):
            raise Unsupported("its quote denies it, or only supposes it")
        if not re.search(r"\w", re.sub(self._phrases.conjunction, "", sentence[start:end])):
            raise Unsupported("its quote only lists the two")
        raise Doubt

    def _property(self, claim: Statement, quote: str, schema: Declaration) -> None:
        """An alias, a category, or a claim of a user's own kind."""
        sentence, subject, value = _together(quote, claim.subject, claim.value)
        if subject is None and claim.kind in (Kind.ALIAS, Kind.CATEGORY) and Folded(quote).first(claim.subject):
            raise Unsupported("no sentence of its quote names both")
        start, end = _gap(subject, value) if subject else (0, value[0])
        if self._negation.search(sentence, 0 if claim.kind == Kind.ALIAS else start, end):
            raise Unsupported("its quote denies it")
        verbs = [verb for verb in self._phrases.verbs(sentence) if start <= verb.start < end]
        if claim.kind == Kind.CATEGORY:
            verbs = [verb for verb in verbs if verb.predicate != "is_a"]
        elif claim.kind == Kind.ALIAS:  # "which the team calls Big Book" is no call
            verbs = [
                verb
                for verb in verbs
                if verb.predicate != "calls"
                or self._phrases.states(sentence, claim.subject, "calls", claim.value)
                or self._phrases.states(sentence, claim.value, "calls", claim.subject)
            ]
        if verbs and claim.kind in (Kind.ALIAS, Kind.CATEGORY):
            raise Unsupported("its quote states another relation")
        gives = {"alias": self._naming.gives_alias, "category": self._naming.gives_category}.get(claim.kind)
        if gives and schema.cues and not gives(sentence, subject, value, schema):
            raise Unsupported(f"its quote does not give that as its {claim.kind}")

    def _endpoint(self, claim: Statement, quote: str) -> None:
        path = Folded(quote).first(claim.value) or (0, 0)
        clause = re.split(r"[,;，；。]|\.\s", quote[: path[0]])[-1]
        if self._negation.search(clause):
            raise Unsupported("its quote denies it")
        if method := claim.qualifiers.get("method"):
            paths = re.findall(rf"\b{re.escape(method)}[\s`*]+(/[^\s`*]*)", quote)
            if paths and not any(Folded(other).first(claim.value) for other in paths):
                raise Unsupported("its quote gives that method to another path")

    def _parameter(self, claim: Statement, quote: str) -> None:
        if not claim.qualifiers:
            raise Unsupported("it says nothing about the parameter")
        if "default" not in claim.qualifiers:
            return
        folded = Folded(quote)
        places = [
            (name, value) for name in folded.find(claim.value) for value in folded.find(claim.qualifiers["default"])
        ]
        if not any(self._is_default(quote, name, value) for name, value in places if name != value):
            raise Unsupported("its quote does not give that value as this parameter's default")

    def _is_default(self, quote: str, name: Span, value: Span) -> bool:
        def rivals(pattern: re.Pattern[str], start: int, end: int) -> bool:
            return any(
                start <= found.start() < end and not any(_overlap(found.span(), own) for own in (name, value))
                for found in pattern.finditer(quote)
            )

        if self._bound.search(quote, 0, value[0]):
            return False
        cues = [found.span() for found in self._default.finditer(quote)]
        # The "not" of "if not set" denies nothing.
        plain = self._default.sub(lambda cue: " " * len(cue[0]), quote)
        return not rivals(_IDENTIFIER, *_gap(name, value)) and any(
            not rivals(_LITERAL, *_gap(cue, value))
            and not self._setting.search(quote, *_gap(cue, value))
            and not (value < cue and re.search(self._phrases.conjunction, quote[value[1] : cue[0]]))
            and not self._negation.search(plain, max(0, min(cue[0] - 10, value[0])), max(cue, value)[0])
            for cue in cues
        )


def _together(quote: str, subject: str, value: str) -> tuple[str, Span | None, Span]:
    """The sentence that names both, and their places in it, nearest to each other. Else the value alone."""
    for start, end in sentences(quote):
        sentence = Folded(quote[start:end])
        pairs = [(a, b) for a in sentence.find(subject) for b in sentence.find(value) if not _overlap(a, b)]
        if pairs:
            return sentence.source, *min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0]))
    return quote, None, Folded(quote).first(value) or (0, 0)


def _gap(one: Span, other: Span) -> Span:
    return min(one, other)[1], max(one, other)[0]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]

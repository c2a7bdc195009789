"""Whether a quote says what a claim says. True words can still be put together into a false fact."""

import re
from collections.abc import Mapping
from functools import cache

from wiki_pipeline.extract.model.defining import Defining
from wiki_pipeline.extract.model.locating import Folded, Span
from wiki_pipeline.extract.model.naming import Naming
from wiki_pipeline.extract.phrases import Verb
from wiki_pipeline.extract.rules import names, parties
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.records import Kind
from wiki_pipeline.vocabulary.kinds import Declaration

LITERAL = re.compile(r"`[^`]+`|(?<![\w.-])\d(?:[\d.,]*\d)?")
IDENTIFIER = re.compile(r"`[A-Za-z_-][^`\s=]*`|\b[a-z]+(?:_[a-z0-9]+)+\b")
# What stands between a thing and its owner, and between an owner and its thing. Programs can do all but the `sure`.
_OWNED = (
    r"`?(?: \([^()]*\)|,[^,]*,)?,?(?: (?:@{extraction.check.before_an_owner}|[a-z]+ly|[a-z]+ed and|built and))* "
    r"(?:(?P<sure>@{owners.sentences.owned})|@{owners.sentences.managed})(?: and \w+)? by (?:the |our )?`?"
)
_OWNS = r"(?:\W+\w+)??\W+(?:(?P<sure>@{owners.sentences.owns})|@{owners.sentences.manages})(?: the| our| all)?\W+"
_WHOLE = r"`?(?:$|[.,;:]| \(| @{owners.parties.ends}| @{owners.sentences.nouns})"
# "In Dublin, A calls B" does not make Dublin call, nor "A uses B as a C" use C, nor "A calls B's owner" call B.
_GOVERNED = r"(?:@{relations.sentence.prepositions}|\b(?i:at|via)) (?:@{relations.prose.determiners} )?`?$"
_ASIDE = re.compile(r"\b(?:as|is|are|and [a-z]+s)\b")
_PART = (
    r"`?(?:\)| \([^()]*\))?(?:(?: [a-z]+)?['’]s\b| [A-Z&]| (?!@{subjects.function_words}|@{subjects.kinds}"
    r"|@{subjects.components}|@{relations.prose.heads}|@{relations.sentence.after_objects}|but\b|[a-z]+(?:ing|ly)\b"
    r"|@{relations.sentence.adverbs}|@{relations.sentence.clause_openers}|@{relations.sentence.relatives})[a-z])"
)
# "Create a Lambda function that uses Vault" is about one function.
_ONE_OF_ITS_KIND = re.compile(r"\b[Aa]n? `?$")
# So is "the Lambda function", and in "Stream manager" the capital is only the sentence's.
_ONE_THAT_IS_KNOWN = r"The [^ ]+ @{relations.prose.heads} |[A-Z][a-z]+ (?:@{subjects.kinds}|@{subjects.components}) "
_LISTED = re.compile(r"`?, (?:`[^`]+`, )*`?")
_PLAIN_VERB = r"\b(?:[Gg]et|[Pp]ost|[Pp]ut|[Pp]atch|[Dd]elete)\b"
#: Words between a parameter and its default.
_FURTHEST = 12
_any_of = cache(any_of)


class Unsupported(Exception):
    """The source does not bear a claim out. The message is the reason that users read."""


class Doubt(Exception):
    """The quote joins both ends of a relation, in words that are not on the list."""


class Meaning:
    """It reads one sentence, without its markup. An empty subject is the section's, which goes unnamed."""

    def __init__(self, lexicon: Lexicon) -> None:
        vocabulary = lexicon.vocabulary
        words = vocabulary.load("extraction")["check"]
        self._lexicon, self._phrases = lexicon, lexicon.relations
        self._negation, self._default, self._setting = (
            re.compile(any_of(words[name])) for name in ("negations", "defaults", "settings")
        )
        self._bound = re.compile(rf"{any_of(words['bounds'])}\W*$")
        self._naming = Naming(vocabulary)
        self.defining = Defining(vocabulary)

    def require(self, kind: Declaration, sentence: str, subject: str, value: str, fields: Mapping[str, str]) -> None:
        """Raises `Unsupported` or `Doubt` unless the sentence states the claim."""
        if not self.is_cued(sentence, kind):
            raise Unsupported(f"no word of its quote says that this is its {kind.name}")
        match kind.name:
            case Kind.RELATION:
                self._relation(sentence, subject, fields.get("predicate", ""), value)
            case Kind.PARAMETER:
                self._parameter(sentence, value, fields)
            case Kind.ENDPOINT:
                if not self.is_cued(re.sub(_PLAIN_VERB, "", sentence), kind):
                    raise Unsupported("no word of its quote says that this is its endpoint")
                self._endpoint(sentence, value, fields.get("method"))
            case Kind.STEP:
                if re.search(rf"{self._negation.pattern}\W+{re.escape(value)}", sentence):
                    raise Unsupported("its quote denies it")
            case Kind.DEFINITION:
                if not self.defining.defines(sentence, subject):
                    raise Unsupported("its quote does not say what its subject is")
            case Kind.OWNER if kind.value_field == "owner":
                self._owner(sentence, subject, value)
            case _:
                self._property(kind, sentence, subject, value)

    def holds(self, kind: Declaration, sentence: str, subject: str, value: str, **fields: str) -> bool:
        try:
            self.require(kind, sentence, subject, value, fields)
        except (Unsupported, Doubt):
            return False
        return True

    def is_name(self, words: str) -> bool:
        words = " ".join(re.sub(r"[`*]|(?<=[a-z]) (?:and|for)(?= [A-Z]\w+ [A-Z])", "", words).split())
        lexicon = self._lexicon
        is_clause = lexicon.opens("subjects.determiners", words) or lexicon.occurs("extraction.check.in_no_name", words)
        # A heading may run into its first sentence: "Channel A channel collects".
        is_cut = re.fullmatch(r"[a-z]+-[a-z]+ed|.* (?:An?|The)", words)
        return names.is_name(words, lexicon) and not (is_clause or is_cut)

    def is_cued(self, sentence: str, kind: Declaration) -> bool:
        return not kind.cues or bool(re.search(_any_of(tuple(kind.cues)), sentence))

    def is_hedged(self, sentence: str) -> bool:
        """Whether one of its words might deny, suppose or ask. Then only a person can settle a doubt."""
        return self._phrases.denied(sentence, Verb(0, 0, "", False, 0, 0), len(sentence))

    def _relation(self, sentence: str, name: str, predicate: str, other: str) -> None:
        if predicate not in self._phrases.predicates:
            raise Unsupported("its type is not on the list of relations")
        subject, object_ = _together(sentence, name, other)
        if subject is None:
            raise Unsupported("its quote does not name both ends")
        if self._phrases.states(sentence, name, predicate, other):
            if not self._are_whole(sentence, *sorted((subject, object_))):
                raise Unsupported("one of its ends is only part of a longer phrase")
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

    def _are_whole(self, sentence: str, left: Span, right: Span) -> bool:
        regex = self._lexicon.regex
        verbs = [verb for verb in self._phrases.verbs(sentence) if verb.start < right[0]]
        return not (
            regex(_GOVERNED).search(sentence, 0, left[0])
            or (_ONE_OF_ITS_KIND.search(sentence, 0, left[0]) and " that " in sentence[left[1] : right[0]])
            or ((known := regex(_ONE_THAT_IS_KNOWN).match(sentence)) and left[1] < known.end() - 1)
            or any(sentence.endswith(" to ", 0, verb.start) for verb in verbs[-1:])
            or any(_ASIDE.search(sentence, verb.end, right[0]) for verb in verbs[-1:])
            or any(regex(_PART).match(sentence, left[1], verb.start) for verb in verbs if verb.start > left[1])
            or regex(_PART).match(sentence, right[1])
        )

    def _owner(self, sentence: str, name: str, party: str) -> None:
        lexicon, (thing, owner) = self._lexicon, _together(sentence, name, party)
        before = sentence[: max(thing or owner, owner)[0]]
        if any(lexicon.occurs(f"owners.sentences.{words}", before) for words in ("doubts", "conditions")):
            raise Unsupported("its quote denies it, or only supposes it")
        between = sentence[slice(*_gap(thing, owner))] if thing else before
        if thing and owner < thing:
            is_whole = lexicon.regex(_WHOLE).match(sentence, thing[1]) and not before[: owner[0]].endswith(" of ")
            said = lexicon.regex(_OWNS).fullmatch(between) if is_whole else None
        else:
            said = lexicon.regex(("" if thing else "@{extraction.check.pronouns}") + _OWNED).fullmatch(between)
        if not (said and parties.is_party(party, lexicon) and (said["sure"] or parties.is_team(party, lexicon))):
            raise Unsupported("its quote does not give that as its owner")

    def _property(self, kind: Declaration, sentence: str, name: str, words: str) -> None:
        """An alias, a category, or a claim of a user's own kind."""
        subject, value = _together(sentence, name, words)
        if name and subject is None and kind.name in (Kind.ALIAS, Kind.CATEGORY):
            raise Unsupported("it only repeats its subject")
        start, end = _gap(subject, value) if subject else (0, value[0])
        if self._negation.search(sentence, 0 if kind.name == Kind.ALIAS else start, end):
            raise Unsupported("its quote denies it")
        gives = {"alias": self._naming.gives_alias, "category": self._naming.gives_category}.get(kind.name)
        said = {verb.predicate for verb in self._phrases.verbs(sentence) if start <= verb.start < end} - {"is_a"}
        # "Which the team calls Big Book" is no call.
        if not any(self._phrases.states(sentence, a, "calls", b) for a, b in ((name, words), (words, name))):
            said.discard("calls")
        if gives and said:
            raise Unsupported("its quote states another relation")
        if gives and kind.cues and not gives(sentence, subject, value, kind):
            raise Unsupported(f"its quote does not give that as its {kind.name}")

    def _endpoint(self, quote: str, value: str, method: str | None) -> None:
        path = Folded(quote).first(value) or (0, 0)
        clause = re.split(r"[,;，；。]|\.\s", quote[: path[0]])[-1]
        if self._negation.search(clause):
            raise Unsupported("its quote denies it")
        if method:
            paths = re.findall(rf"\b{re.escape(method)}[\s`*]+(/[^\s`*]*)", quote)
            if paths and not any(Folded(other).first(value) for other in paths):
                raise Unsupported("its quote gives that method to another path")

    def _parameter(self, quote: str, parameter: str, fields: Mapping[str, str]) -> None:
        if not set(fields.values()) - {parameter}:
            raise Unsupported("it says nothing about the parameter")
        if self._lexicon.regex(r"`? @{subjects.kinds}").match(quote.partition(parameter)[2]):
            raise Unsupported("its quote names a thing, and no parameter")
        if "default" not in fields:
            return
        folded = Folded(quote)
        places = [(name, value) for name in folded.find(parameter) for value in folded.find(fields["default"])]
        if not any(self._is_default(quote, name, value) for name, value in places if name != value):
            raise Unsupported("its quote does not give that value as this parameter's default")

    def _is_default(self, quote: str, name: Span, value: Span) -> bool:
        def rivals(pattern: re.Pattern[str], start: int, end: int) -> bool:
            return any(
                start <= found.start() < end and not any(_overlap(found.span(), own) for own in (name, value))
                for found in pattern.finditer(quote)
            )

        between = re.findall(r"\w+", quote[slice(*_gap(name, value))])
        if self._bound.search(quote, 0, value[0]) or len(between) > _FURTHEST or between[:1] in (["and"], ["or"]):
            return False
        if _LISTED.fullmatch(quote, *_gap(name, value)):
            return False
        cues = [found.span() for found in self._default.finditer(quote) if not quote.count("`", 0, found.start()) % 2]
        # The "not" of "if not set" denies nothing.
        plain = self._default.sub(lambda cue: " " * len(cue[0]), quote)
        return not rivals(IDENTIFIER, *_gap(name, value)) and any(
            not rivals(LITERAL, *_gap(cue, value))
            and not self._setting.search(quote, *_gap(cue, value))
            and not (value < cue and re.search(self._phrases.conjunction, quote[value[1] : cue[0]]))
            and not self._negation.search(plain, max(0, min(cue[0] - 10, value[0])), max(cue, value)[0])
            for cue in cues
        )


def _together(sentence: str, subject: str, value: str) -> tuple[Span | None, Span]:
    """The places of both that are nearest to each other. Else of the value alone."""
    text = Folded(sentence)
    pairs = [(a, b) for a in text.find(subject) for b in text.find(value) if not _overlap(a, b)]
    return min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0])) if pairs else (None, text.first(value) or (0, 0))


def _gap(one: Span, other: Span) -> Span:
    return min(one, other)[1], max(one, other)[0]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]

"""The relations that one masked sentence asserts."""

import re
from collections.abc import Iterator
from functools import lru_cache

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.link.concepts.relations.clauses import IT, WE, Grammar, Noun
from wiki_pipeline.link.concepts.relations.verbs import Phrase, Shape, Verb, Verbs

#: The subject, the predicate and the object.
Triple = tuple[str, str, str]
_USES = Phrase("uses", Shape.FINITE, "depends_on", "forward")

_CLAUSE_BREAK = re.compile(r"(?:[,;:，；：]| [-–—]|\b(?:but|as|because|since)) ?\Z")
_SETTLED = re.compile(r"\b([Ww]e)(?: will|'ll)(?: continue to)?(?= use )")
_SERVED = re.compile(r" as (?:an?|the|our) (?:[\w-]+ ){1,3}for(?= )")


@lru_cache(maxsize=8)
class Reader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self._verbs, self._grammar = lexicon, Verbs(lexicon), Grammar(lexicon)
        self._pronoun = lexicon.regex("@{relations.prose.speakers}|@{relations.prose.pronouns}")
        self._means = lexicon.regex("@{relations.prose.means}")
        self._causatives = lexicon.entry("relations.prose.causatives")
        self._operating = lexicon.entry("relations.prose.operating")
        self._causative = re.compile(rf"\b(?:{'|'.join(map(re.escape, self._causatives)) or '(?!)'})\b")

    def may_state(self, words: str) -> bool:
        return not words.endswith(("?", "？")) and (self._verbs.may_be_in(words) or bool(self._means.search(words)))

    def has_pronoun(self, words: str) -> bool:
        return bool(self._pronoun.search(words))

    def topic(self, text: str) -> str | None:
        """The one name that the sentence is about."""
        nouns, _ = self._grammar.opening(text)
        is_plain = len(nouns) == 1 and nouns[0].name not in (WE, IT) and nouns[0].head not in self._grammar.outputs
        return nouns[0].name if is_plain else None

    def read(self, text: str, is_settled: bool) -> Iterator[Triple]:
        """`is_settled` says that the sentence records a decision."""
        text = (
            (_SETTLED.sub(r"\1", text) if is_settled else text).replace("e're ", "e are ").replace("e've ", "e have ")
        )
        taken: set[tuple[int, int]] = set()
        for verb, subjects in self._clauses(text):
            objects, end = self._grammar.objects(text, verb)
            if subjects and objects and not self._is_open(text, subjects[0].start, end):
                triples = [t for noun in subjects for other in objects for t in self._triple(noun, verb.phrase, other)]
                if triples and (subjects[0].start, end) not in taken:
                    taken.add((subjects[0].start, end))
                    yield from triples

    def _clauses(self, text: str) -> Iterator[tuple[Verb, list[Noun]]]:
        """The more exact readings first."""
        grammar = self._grammar
        verbs = list(self._verbs.find(text))
        for verb in verbs:
            objects, end = grammar.objects(text, verb)
            if objects and (subjects := grammar.subjects(text, verb)):
                # "We use A as the proxy for B" says that B does.
                if subjects[0].name == WE and (served := _SERVED.match(text, end)):
                    users, _ = grammar.objects(text, verb._replace(end=served.end()))
                    subjects = [user._replace(start=subjects[0].start) for user in users] or subjects
                yield verb, subjects
        yield from self._caused(text)
        for means in self._means.finditer(text):
            if any(verb.start < means.start() < verb.end for verb in verbs):
                continue
            if self._lexicon.closes("relations.sentence.prepositions", text[: means.start()].rstrip()):
                continue
            nouns, end = grammar.opening(text)
            if 0 < end < means.start() and grammar.keeps_subject(text, end, means.start()):
                yield Verb(means.start(), means.end(), _USES), nouns

    def _caused(self, text: str) -> Iterator[tuple[Verb, list[Noun]]]:
        """ "We run A on B" is read as "A runs on B"."""
        for found in self._causative.finditer(text):
            act = Verb(found.start(), found.end(), _USES._replace(shape=Shape.BASE))
            nouns, end = self._grammar.objects(text, act)
            if nouns and (actors := self._grammar.subjects(text, act)):
                if actors[0].name == WE and found[0] in self._operating:
                    yield act, actors
                said = self._causatives[found[0]].removeprefix("is ")
                for verb in self._verbs.find(said + text[end:]):
                    if not verb.start:
                        said_of = [noun._replace(start=actors[0].start) for noun in nouns]
                        yield verb._replace(start=end, end=verb.end + end - len(said)), said_of

    def _triple(self, subject: Noun, phrase: Phrase, object_: Noun) -> Iterator[Triple]:
        grammar = self._grammar
        if (phrase.role == "carried") != (subject.head in grammar.outputs):
            return
        if phrase.role == "backward":
            subject, object_ = object_, subject
        is_people = subject.name == WE or subject.head in grammar.people
        if (is_people and phrase.predicate not in ("depends_on", "part_of")) or object_.name in (WE, IT):
            return
        if phrase.predicate == "manages" and object_.head in grammar.holdings:
            return
        yield subject.name, phrase.predicate, object_.name

    def _is_open(self, text: str, start: int, end: int) -> bool:
        """Whether the clause is denied, supposed or asked of the reader."""
        lexicon = self._lexicon
        if lexicon.occurs("relations.prose.conditions", text[:end]) or lexicon.opens("procedures.verbs", text):
            return True
        if lexicon.regex(r"[^,]{1,40}, @{procedures.verbs} (?:the|an?) ").match(text):
            return True
        if lexicon.regex(r",? @{relations.prose.provisos}").match(text, end):
            return True
        start = start if _CLAUSE_BREAK.search(text, 0, start) else 0
        said = lexicon.regex("@{relations.sentence.not_denials}|@{relations.prose.links}").sub("", text[start:end])
        return lexicon.occurs("relations.sentence.denials", said) or lexicon.occurs("relations.prose.hedges", said)

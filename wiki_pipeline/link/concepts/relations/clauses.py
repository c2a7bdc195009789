"""A shallow grammar: which names are a verb's subjects, and which its objects. It reads masked sentences."""

import re
from typing import NamedTuple

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.words import any_of
from wiki_pipeline.link.concepts.relations.ends import NAME
from wiki_pipeline.link.concepts.relations.verbs import Shape, Verb
from wiki_pipeline.text.scripts import HAN

#: Stand in for a name where the sentence says "we" or "it".
WE, IT = "we", "it"
_NEAR, _MODIFIERS = 120, 3
_IS_NAME = re.compile(NAME)
_ATTACHED = re.compile(rf"(?<!part )\b(?:of|for|in|with|from) (?:[\w-]+ |{NAME} ){{0,2}}\Z")
_CIRCUMSTANCE = re.compile(rf" (?:for|in|on|within) (?:the |our |each )?(?:{NAME}|[\w-]+)(?: [\w-]+)?")
_PASSIVE = re.compile(r" (?:is|are) (?:[a-z]+(?:ed|en)|built|run|kept|held) ")
_APPOSITION = re.compile(r", (?:an?|the|our|which) [^,;:]{1,80},| [-–—] (?:an?|the|our) [^,;:–—]{1,80} [-–—]")

_NAMED_AFTER = re.compile(rf"(?:The|Our) (?:[a-z-]+ ){{0,3}}[a-z]+, {NAME},")


class Noun(NamedTuple):
    #: A masked name, `WE` or `IT`.
    name: str
    #: Where its phrase starts.
    start: int
    #: The last plain word after the name.
    head: str = ""


class Grammar:
    def __init__(self, lexicon: Lexicon) -> None:
        def words(*keys: str) -> str:
            return any_of(word for key in keys for word in lexicon.entry(key))

        def nouns(*keys: str) -> list[str]:
            return [word + ending for key in keys for word in lexicon.entry(key) for ending in ("", "s")]

        prose, sentence = "relations.prose.", "relations.sentence."
        self.outputs, self.people = frozenset(nouns(prose + "outputs")), frozenset(nouns(prose + "people"))
        self.holdings = frozenset(nouns(prose + "holdings"))
        self._heads = frozenset(nouns(prose + "heads", "subjects.kinds", "subjects.components"))
        self._determiners = frozenset(lexicon.entry(prose + "determiners"))
        stops = [sentence + key for key in ("prepositions", "after_objects", "conjunctions", "clause_openers")]
        stops += [sentence + "relatives", prose + "auxiliaries", prose + "determiners", "subjects.determiners"]
        self._stops = frozenset(word for key in stops for word in lexicon.entry(key))
        self._speakers = frozenset(lexicon.entry(prose + "speakers"))
        self._makers = frozenset(lexicon.entry("linking.makers"))
        self._gerunds = frozenset(lexicon.entry(prose + "gerunds"))
        self._pronouns = frozenset(lexicon.entry(prose + "pronouns"))
        adverb = rf"(?:{words(sentence + 'adverbs', prose + 'adverbs')}|\b[a-z]{{3,}}ly\b)"
        preposition = words(sentence + "prepositions")
        self._adverbs = re.compile(rf"(?: ?{adverb})* ?\Z")
        self._auxiliary = re.compile(rf"\b(?:(?:is|are)(?: {adverb})*(?: being)?|ha(?:s|ve)(?: {adverb})* been)\Z")
        self._instances = re.compile(rf"(?: (?!{preposition})[a-z-]+){{1,3}},? {words(prose + 'instances')}")
        self._covered = re.compile(rf"{words(prose + 'instances', sentence + 'joiners')}(?<=as) \Z")
        self._tool = re.compile(words(prose + "tools"))
        self._link = re.compile(rf" ?{words(prose + 'links')}\Z")
        self._relative = re.compile(r", which\Z")
        self._described = re.compile(
            rf" is (?:an?|the|our) (?:(?!{preposition})[\w-]+,? |{NAME} ){{0,5}}(?:[\w-]+|{NAME}),?(?: that| which)?\Z"
        )
        self._joined = re.compile(r"(?:,? and|,? but|,|，|，?并且?)\Z")
        self._clause = re.compile(rf"(?:\A\W*?|[,;:，；：] ?| [-–—] |{words(prose + 'openers')} ?)(?=\w|{NAME})")
        self._new_subject = re.compile(
            rf"[;:；：]|{words(sentence + 'relatives', sentence + 'clause_openers', prose + 'speakers')}"
            rf"|(?:, |\band |，)(?:the )?{NAME} ?(?:[a-z]+s\b|are\b|[{HAN}])"
        )
        chinese = any_of(w for w in self._heads | self.people | self._pronouns | self._speakers if not w.isascii())
        self._token = re.compile(rf" ?({NAME}(?![-/])|{chinese}|'s\b|(?a:\w[\w'-]*(?:[./][\w-]+)*))")
        self._list = re.compile(r",? (?:and|as well as|&)(?= )|(,)(?= )| ?(、)| ?(?:和|与|以及|及)")
        self._finite = re.compile(rf"(?: {adverb})* (?:(?:is|are)(?: {adverb})* [a-z]+ed|[a-z]+[^s\W]s)(?= )| ?[{HAN}]")
        self._after_object = re.compile(
            rf" ?(?:\Z|[.,;:!，。；：、–—]|- |{words(prose + 'after_names')}|{adverb}"
            r"|[a-z]+(?:ed|ing) (?:in|on|by|at|with|via|to)\b)"
        )

    def subjects(self, text: str, verb: Verb) -> list[Noun]:
        shape = verb.phrase.shape
        end = self._before_adverbs(text, verb.start)
        helper = (self._auxiliary if shape in (Shape.GERUND, Shape.PARTICIPLE) else self._link).search(
            text, max(0, end - _NEAR), end
        )
        if helper:
            end = self._before_adverbs(text, helper.start())
        elif shape is Shape.BASE and text.endswith(" to", 0, end):
            return self._tools(text, end - len(" to"))
        elif shape is Shape.PARTICIPLE and text.endswith(" and", 0, end):
            return self._goes_on(text, end)
        elif shape in (Shape.GERUND, Shape.PARTICIPLE):
            return self._modified(text, verb, end)
        if (word := text[:end].rpartition(" ")[2]).lower() in self._speakers:
            return [Noun(WE, end - len(word))]
        if relative := self._relative.search(text, 0, end):
            return self._describes(text, end) or self._last_noun(text, relative.start())
        for start in self._clause.finditer(text, 0, end + 1):
            nouns, close = self._nouns(text, start.end(), end)
            is_placed = nouns and nouns[-1].head and _CIRCUMSTANCE.fullmatch(text, close, end)
            is_set_off = start.start() and _NAMED_AFTER.fullmatch(text, 0, end)
            if is_placed or is_set_off or (not start.start() and _APPOSITION.fullmatch(text, close, end)):
                close = end
            if nouns and close == end and not self._covered.search(text, 0, start.end()):
                # A bare stem after a singular name is a noun: "the Ledger host".
                is_plural = len(nouns) > 1 or nouns[0].name == WE or nouns[0].head.endswith(("s", *self.people))
                return nouns if helper or shape is not Shape.BASE or is_plural else []
        if joined := self._joined.search(text, 0, end):
            nouns, close = self.opening(text)
            agrees = helper or shape is Shape.FINITE or (nouns and nouns[0].name == WE and " to " not in text[:end])
            return nouns if agrees and not self._new_subject.search(text, close, joined.end()) else []
        return self._describes(text, end) if text.endswith((" that", " which"), 0, end) else []

    def objects(self, text: str, verb: Verb) -> tuple[list[Noun], int]:
        """With the place where they end."""
        covering = self._instances.match(text, verb.end)
        nouns, end = self._nouns(text, covering.end() if covering else verb.end, verb.limit or len(text))
        if verb.limit:
            return nouns if not text[end : verb.limit].strip() else [], end
        if len(nouns) > 1 and not self._ends_object(text, end):
            # In "A calls B and C reads D", C starts a clause of its own.
            return nouns[:-1], end
        return [noun for noun in nouns if noun.name not in (WE, IT) and self._ends_object(text, end)], end

    def opening(self, text: str) -> tuple[list[Noun], int]:
        """The subjects of the sentence's first verb, which one short phrase and a comma may precede."""
        for start in (0, text.find(", ", 0, 25) + 2):
            nouns, end = self._nouns(text, start, len(text))
            if nouns and (nouns[0].name == WE or self._finite.match(text, end)):
                return nouns, end
        return [], 0

    def keeps_subject(self, text: str, start: int, end: int) -> bool:
        return not self._new_subject.search(text, start, end)

    def _ends_object(self, text: str, end: int) -> bool:
        following = self._token.match(text, end)
        if following and following[1] in ("is", "are", "or", "of"):
            return False
        return bool((following and following[1] in self._stops) or self._after_object.match(text, end))

    def _before_adverbs(self, text: str, end: int) -> int:
        found = self._adverbs.search(text, max(0, end - 40), end)
        return found.start() if found else end

    def _tools(self, text: str, end: int) -> list[Noun]:
        """A, in "we use A to deploy B" and in "A uses a key to read from B"."""
        for use in self._tool.finditer(text, 0, end):
            users, acts = self.opening(text)
            if users and self._before_adverbs(text, use.start()) == acts:
                tools, close = self._nouns(text, use.end(), end)
                if close == end:
                    return [tool._replace(start=users[0].start) for tool in tools]
                return users if self.keeps_subject(text, use.end(), end) and use[0] == "uses" else []
        return []

    def _describes(self, text: str, end: int) -> list[Noun]:
        """ "A is a service that runs on B"."""
        nouns, close = self._nouns(text, 0, end)
        return nouns if self._described.match(text, close, end) else []

    def _goes_on(self, text: str, end: int) -> list[Noun]:
        """ "A is written in Go and deployed to B"."""
        nouns, close = self._nouns(text, 0, end)
        return nouns if _PASSIVE.match(text, close) and self.keeps_subject(text, close, end) else []

    def _modified(self, text: str, verb: Verb, end: int) -> list[Noun]:
        """ "A, hosted in B" and "A running on B"."""
        first = verb.phrase.text.partition(" ")[0]
        if verb.phrase.shape is Shape.GERUND and first not in self._gerunds:
            return []
        if first in ("a", "an", "the", "one") and not text.endswith(",", 0, end):
            return []
        return self._describes(text, end) or self._last_noun(text, end - text.endswith(",", 0, end))

    def _last_noun(self, text: str, end: int) -> list[Noun]:
        """The name that ends here, unless a clause after it could as well be about a noun before it."""
        names = [found.start() for found in _IS_NAME.finditer(text, max(0, end - 40), end)]
        found = self._noun(text, names[-1], end) if names else None
        return [found[0]] if found and found[1] == end and not _ATTACHED.search(text, 0, names[-1]) else []

    def _nouns(self, text: str, start: int, limit: int) -> tuple[list[Noun], int]:
        """A name, or a list of them that "and" closes."""
        nouns: list[Noun] = []
        closed, end = 0, start
        is_closed = True
        while found := self._noun(text, start, limit):
            nouns.append(found[0])
            if is_closed:
                closed, end = len(nouns), found[1]
            if not (joint := self._list.match(text, found[1], limit)) or (is_closed and closed > 1 and joint[1]):
                break
            start, is_closed = joint.end(), not joint[1]
        return nouns[:closed], end

    def _noun(self, text: str, at: int, limit: int) -> tuple[Noun, int] | None:
        """Determiners, a few modifiers, names of which the last counts, and plain heads."""
        name, head, modifiers, end = "", "", 0, at
        start, is_determined = at, False
        while (token := self._token.match(text, at)) and token.end() <= limit:
            word, at = token[1].lower(), token.end()
            if _IS_NAME.fullmatch(word):
                if head:
                    break
                name, head, end = word, "", at
            elif name:
                if word in self._heads or word in self.outputs or word in self.people:
                    head, end = word, at
                elif not (word in ("'s", "code_") or word[0].isdigit()):
                    break
                elif word[0].isdigit() and not head:
                    end = at
            elif word in self._speakers or word in self._pronouns:
                return (Noun(WE if word in self._speakers else IT, start), at) if token.start() == start else None
            elif word in self._makers:
                continue
            elif not modifiers and (word in self._determiners or (is_determined and word == "of")):
                is_determined = True
            elif modifiers < _MODIFIERS and (is_determined or "-" in word) and self._may_modify(word):
                modifiers += 1
            else:
                break
        return (Noun(name, start, head), end) if name else None

    def _may_modify(self, word: str) -> bool:
        """After a head or a word in "-s", one noun phrase has ended or a verb has come."""
        return not (word in self._stops or word in self._heads or word.endswith("s"))

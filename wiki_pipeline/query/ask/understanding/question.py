"""Reading a question: the entities that it names, its cues, and the words that neither explains."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from wiki_pipeline.link.entities.lookup import find
from wiki_pipeline.link.names import key
from wiki_pipeline.query.ask.understanding.wording import KIND, Token, Wording, is_idle, tokenise
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.knowledge import Entity, Name
from wiki_pipeline.store.tableset import Tables

_MOST_CHARACTERS = 1000
_QUALIFIED = re.compile(r"(?<![\w./-])([A-Za-z][\w-]+)[./:](?=[A-Za-z])")


class Named(NamedTuple):
    """Tokens `start` to `end` are a name of these entities, the likeliest first."""

    start: int
    end: int
    entities: list[Entity]
    #: 2 when written as code, 1 in plain words, 0 in words that any question may hold, such as "service".
    strength: int

    @property
    def positions(self) -> range:
        return range(self.start, self.end)


class Question:
    def __init__(self, text: str, tables: Tables, wording: Wording) -> None:
        self.tables = tables
        self.wording = wording
        self.text = self._unqualified(unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]))
        self.tokens = tokenise(self.text)
        cues = wording.cues(self.tokens)
        common = {at for cue in cues for at in range(cue.start, cue.end)}
        found = list(self._names(common))
        #: A name such as "Service" counts only where there is no other.
        self.names = [named for named in found if named.strength] or found
        if any("compare" in cue.meanings for cue in cues):
            ends = {named.end for named in self.names}
            self.names = [named._replace(strength=named.strength or 1) for named in found if named.start not in ends]
        self.sure_names = [named for named in self.names if named.strength]
        self.in_names = {at for named in self.sure_names for at in named.positions}
        self.cues = cues if common.isdisjoint(self.in_names) else wording.cues(self.tokens, self.in_names)
        self.in_cues = {at for cue in self.cues for at in range(cue.start, cue.end)}
        rest = [token for at, token in enumerate(self.tokens) if at not in self.in_names] or self.tokens
        #: The entities that an answer is to leave out.
        self.excluded: frozenset[str] = frozenset()
        self.is_reworded = False
        self.language = "zh" if any(token.han for token in rest) else "en"

    def reworded(self, text: str) -> "Question":
        """The same question in other words, to be answered in this one's language."""
        other = Question(text, self.tables, self.wording)
        other.language, other.excluded, other.is_reworded = self.language, self.excluded, True
        return other

    def _unqualified(self, text: str) -> str:
        """`service.timeout` as two words, if the first is an entity that is written as code or has it."""

        def split(found: re.Match[str]) -> str:
            whole = re.split(r"[^\w./:-]", text[found.start() :], maxsplit=1, flags=re.ASCII)[0]
            owners = find(self.tables, found[1]) if self._is_name(key(found[1])) else []
            claims = (claim for owner in owners for claim in self.tables.where(Claim, entity_id=owner.entity_id))
            tail = whole[len(found[0]) :].rstrip(".:")
            is_owner = owners and ("-" in found[1] or any(claim.value == tail for claim in claims))
            splits = is_owner and not self._is_name(key(whole))
            return f"{found[1]} " if splits else found[0]

        return _QUALIFIED.sub(split, text)

    def _next_key(self, name_key: str) -> str:
        keys = self.tables.memo(_name_keys)
        position = bisect_left(keys, name_key)
        return keys[position] if position < len(keys) else ""

    def _is_name(self, name_key: str) -> bool:
        return self._next_key(name_key) == name_key

    def _names(self, common: Collection[int]) -> Iterator[Named]:
        """The longest name at each token, from left to right."""
        start = 0
        while start < len(self.tokens):
            longest = None
            for end in range(start + 1, len(self.tokens) + 1):
                name_key = key(self.span(start, end))
                if self._is_name(name_key):
                    longest = end, name_key
                elif name_key.endswith("s") and len(name_key) > 4 and self._is_name(name_key[:-1]):
                    longest = end, name_key[:-1]
                if not self._next_key(name_key).startswith(name_key):
                    break
            if longest is None:
                start += 1
                continue
            end, name_key = longest
            entities = find(self.tables, self.span(start, end)) or find(self.tables, name_key)
            if any(token.code_like for token in self.tokens[start:end]):
                strength = 2
            else:
                strength = int(any(at not in common for at in range(start, end)))
            if entities:
                yield Named(start, end, entities, strength)
            start = end if strength else start + 1

    def span(self, start: int, end: int) -> str:
        return self.text[self.tokens[start].start : self.tokens[end - 1].end]

    def word(self, position: int) -> str:
        return self.tokens[position].folded if 0 <= position < len(self.tokens) else ""

    def meanings(self, without: Collection[int] = ()) -> set[str]:
        """What its cues may mean, when the tokens at these positions are read as something else."""
        cues = self.cues
        if not self.in_cues.isdisjoint(without):
            cues = self.wording.cues(self.tokens, self.in_names.union(without))
        return {meaning for cue in cues for meaning in cue.meanings}

    def means(self, position: int, meaning: str) -> bool:
        return any(cue.start <= position < cue.end and meaning in cue.meanings for cue in self.cues)

    def unexplained(self, explained: Collection[int] = ()) -> list[int]:
        """The positions of the tokens that are in no cue and not among those given."""
        return [at for at in range(len(self.tokens)) if at not in self.in_cues and at not in explained]

    def content(self, without: Collection[int] = ()) -> list[Token]:
        """The tokens that say what it is about: all but those that only make it a question."""
        idle = {at for cue in self.cues if is_idle(cue) for at in range(cue.start, cue.end)}
        return [token for at, token in enumerate(self.tokens) if at not in idle and at not in without]

    def is_name_like(self, position: int) -> bool:
        """Whether it is written as a name is: as code, with a capital, or before a word like "service"."""
        token = self.tokens[position]
        if position in self.in_cues:
            return False
        if token.code_like or self.means(position + 1, KIND) or self.means(position + 1, "parameter"):
            return True
        if self.language == "zh":
            return not token.han and not token.text.isdigit()
        opens_sentence = not position or self.text[: token.start].rstrip()[-1:] in ".?!:"
        return token.text[0].isupper() and not opens_sentence and not self.text.isupper()

    def modifiers(self, start: int, end: int) -> list[int]:
        """Unexplained words in one noun phrase with these tokens: "the billing auth service" has one."""
        first, last = start, end
        while self._is_plain(first - 1, first):
            first -= 1
        while self._is_plain(last, last - 1):
            last += 1
        opened = self.word(first - 1) in self.wording.determiners or self.word(first - 1) == "of"
        closed = self.word(last) in self.wording.prepositions
        return [*range(first, start), *(range(end, last) if closed else ())] if opened else []

    def _is_plain(self, position: int, beside: int) -> bool:
        if not self.word(position) or position in self.in_cues or position in self.in_names:
            return False
        left, right = sorted((position, beside))
        return self.text[self.tokens[left].end : self.tokens[right].start].isspace()

    def at(self, positions: Iterable[int]) -> list[Token]:
        return [self.tokens[position] for position in positions]


def _name_keys(tables: Tables) -> list[str]:
    return sorted({row.name_key for row in tables.rows(Name)})

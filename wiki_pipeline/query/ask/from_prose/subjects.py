"""What a question names and what it seeks: the things that a window must hold to answer it."""

import re

from wiki_pipeline.query.ask.from_claims.parameter_names import FIELDS, after_default, is_parameter, of_entity
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import KIND, is_relation

_ASKING_SENTENCE = re.compile(r"(?:[^.?!。？！]|\.(?=\S))*+[?？]")
_PLAIN_WORDS = re.compile(r"(?:[A-Z](?=[a-z]*-))?[a-z]+(?:-[a-z]+)*")
_WORDS_OF_A_PROPERTY = 2


class Subjects:
    def __init__(self, question: Question) -> None:
        self._question = question
        # What is said before the question is the asker's own situation, which no document need know.
        spans = [found.span() for found in _ASKING_SENTENCE.finditer(question.text)] or [(0, len(question.text))]
        asking = {at for at, token in enumerate(question.tokens) if any(a <= token.start < b for a, b in spans)}
        aside = set(range(len(question.tokens))) - asking
        #: For each known name, the entities that it may mean.
        self.entities = [name.entities for name in question.sure_names if name.start in asking]
        #: Whether it asks for a fact about a parameter, such as its default.
        self.asks_field = self._asks_field()
        names = [at for at in sorted(asking - question.in_names) if self._is_name(at)]
        for name in question.sure_names * self.asks_field:  # "the partner auth service" is not the Auth Service
            names += [at for at in question.modifiers(name.start, name.end) if at < name.start]
        is_personal = any(token.folded in question.wording.people for token in question.tokens)
        left = question.unexplained()
        if {"failure", "impact"} <= question.meanings() and not (self.entities or is_personal or left[2:]):
            names = left  # "What breaks if billing goes down?", however it is written
        #: The other words that are written as names.
        self.names = question.at(names)
        framing = (
            cue for cue in question.cues if {KIND, "default"} & cue.meanings or any(map(is_relation, cue.meanings))
        )
        taken = {*aside, *question.in_names, *names, *(at for cue in framing for at in range(cue.start, cue.end))}
        rest = question.content(taken)
        is_short = sum(token.weight for token in rest) <= _WORDS_OF_A_PROPERTY and not aside
        is_of_entity = is_short and self.entities and "list" not in question.meanings()
        #: The word or two that a short question asks of an entity.
        self.sought = rest + question.at(after_default(question)) if is_of_entity else []
        self.asks_property = bool(self.sought) and "property" in question.meanings() and not is_personal
        #: A name with its kind, where that is all there is to go by: "what is the login service?"
        self.whole_name = self._whole_name(names) if not rest or question.language == "zh" else None

    def _asks_field(self) -> bool:
        """Words such as "required" and "leave" ask about a parameter only beside code, or a thing that has some."""
        question = self._question
        coded = [token.text for token in question.tokens if token.code_like]
        identifiers = (name for name in coded if "_" in name or "." in name)
        if (
            coded[1:]
            and "how" not in question.meanings()
            and any(is_parameter(question.tables, one) for one in identifiers)
        ):
            return True  # a parameter beside its owner, in whatever words
        says_default = question.wording.says_default(question.text)
        return not question.meanings().isdisjoint((*FIELDS, "parameter")) and (
            any("_" in token.text or token.quoted or (token.code_like and says_default) for token in question.tokens)
            or any(of_entity(question.tables, named[0].entity_id, question.language) for named in self.entities)
        )

    def _is_name(self, position: int) -> bool:
        question, token = self._question, self._question.tokens[position]
        if token.han or not question.is_name_like(position):
            return False
        if token.quoted or question.language == "zh" or not _PLAIN_WORDS.fullmatch(token.text):
            return True
        # Neither "sign-off" nor the middle of "the connection tracking table" is a name.
        is_opened = question.word(position - 1) in question.wording.determiners
        ends_in_kind = token.folded.rpartition("-")[2] in question.wording.kinds
        return self.asks_field or ends_in_kind or (is_opened and question.means(position + 1, KIND))

    def _whole_name(self, names: list[int]) -> str | None:
        """Chinese has no capitals, so there it is the two characters that open the question."""
        question = self._question
        for cue in (cue for cue in question.cues if KIND in cue.meanings):
            if names == [cue.start - 1]:
                return question.span(cue.start - 1, cue.end)
            if cue.start == 2 and question.tokens[0].han and question.unexplained(question.in_names)[:2] == [0, 1]:
                return question.span(0, cue.end)
        return None

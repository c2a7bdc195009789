"""How likely a window is to answer a question: the reader's score, less what a reader overlooks.

A cross-encoder finds the licence of one product a fine answer about the licence of another, and a
page that names a thing a fair answer about any property of it.
"""

import math

from wiki_pipeline.query.ask.from_claims.parameter_names import after_default
from wiki_pipeline.query.ask.from_prose.subjects import Subjects
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import Token, share, spells, spells_entity, terms_of
from wiki_pipeline.query.reading.pieces import count_words
from wiki_pipeline.query.reading.windows import Window
from wiki_pipeline.query.search.reading import Reading, Scored
from wiki_pipeline.text.scripts import is_mostly_latin

_SHORTEST, _LONGEST = 6, 20

Signals = dict[str, float]


class Judge:
    """One question's."""

    def __init__(self, question: Question, reading: Reading) -> None:
        self._question, self._searched, self._subjects = question, reading.matches.question, Subjects(question)
        self._weights = question.wording.words["confidence"]
        self._translates = reading.has_model and reading.reader.settings.is_multilingual

    def signals(self, one: Scored) -> Signals:
        return self._of_question(one.reading, self._is_translated(one.window)) | self._doubts(one.window)

    def confidence(self, one: Scored) -> float:
        return _chance(self._weighed(self.signals(one), one.by_model))

    def confidence_in(self, reading: float) -> float:
        """For a text that is known to be about what the question names."""
        return _chance(self._weighed(self._of_question(reading), by_model=True))

    def penalty(self, one: Scored) -> float:
        """What speaks against this window and not against every other, in the units of the reader's score."""
        return self._weighed(self._doubts(one.window), one.by_model) / self._weighed({"reading": 1}, one.by_model)

    def _weighed(self, signals: Signals, by_model: bool) -> float:
        weights = self._weights["read" if by_model else "unread"]
        return sum(weights[name] * value for name, value in signals.items())

    def _of_question(self, reading: float, is_translated: bool = False) -> Signals:
        searched, text = self._searched, self._question.text
        missing = 0 if is_translated else searched.missing_weight
        return {
            "base": 1,
            "reading": reading,
            # The more that a question says, the less of it any answer repeats.
            "length": math.log(min(max(count_words(text), _SHORTEST), _LONGEST)),
            "unknown_words": missing / max(missing + float(searched.word_weights.sum()), 1e-6),
            # Where nothing has a capital, any word may be a name.
            "unknown_keyword": bool(missing and text.islower() and set(searched.unknown) - set(searched.corrected)),
        }

    def _doubts(self, window: Window) -> Signals:
        subjects, wording, document = self._subjects, self._question.wording, window.document
        # One fact of one thing is stated in one place, under that thing's name.
        is_narrow = subjects.asks_field or subjects.asks_property
        texts = f"{document.path} {document.subject} {window.text}", "" if is_narrow else document.text
        scope = " ".join(texts)
        is_translated = self._is_translated(window)
        # A capitalised word may be a translated one, or in German any noun.
        is_code_alone = (is_translated and not is_mostly_latin(window.body)) or document.language == "de"
        names = [name for name in subjects.names if (name.code_like or not is_code_alone) and self._lacks(texts, name)]
        lacks_entity = not is_translated and (
            any(not any(spells_entity(scope, entity) for entity in named) for named in subjects.entities)
            or bool(subjects.whole_name and not spells(scope, subjects.whole_name))
        )
        sought = [] if is_translated else subjects.sought
        missing = 1 - share(sought, wording.name_terms(window.text)) if sought else 0
        return {
            # A capital in the middle alone is a brand's, such as "GitHub".
            "lacks_identifier": any(name.code_like and not name.text.isalpha() for name in names),
            "lacks_name": bool(names),
            "unknown_name": any(name.text in self._searched.unknown for name in names),
            "lacks_entity": lacks_entity,
            "lacks_property": missing * subjects.asks_property,
            "lacks_action": missing == 1 and not subjects.asks_property,
            "lacks_field": subjects.asks_field and any([missing, names, lacks_entity, self._lacks_default(window)]),
            "lacks_number": wording.asks_number(self._question.text) and not wording.has_number(window.body),
        }

    def _lacks(self, texts: tuple[str, str], name: Token) -> bool:
        """The texts stay apart so that a document's terms are found once, and not for each of its windows."""
        if any(spells(text, name.text) for text in texts):
            return False
        meant = name.text if self._subjects.asks_field else self._searched.corrected.get(name.text, name.text)
        return name.code_like or not terms_of(meant) <= terms_of(texts[0]) | terms_of(texts[1])

    def _lacks_default(self, window: Window) -> bool:
        """A row has a word such as "type" from its header, and a table would have given that parameter."""
        question = self._question
        is_header = window.own[0].kind == "row" and bool(after_default(question))
        return "default" in question.meanings() and (is_header or not question.wording.says_default(window.text))

    def _is_translated(self, window: Window) -> bool:
        """Whether the reader matched it across scripts, so that the question's words say nothing of it."""
        return self._translates and is_mostly_latin(window.body) == (self._question.language == "zh")


def _chance(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2

"""What a sentence leaves to its headings: "the canteen", under "Leeds", is the one in Leeds."""

import re
from collections.abc import Container
from functools import cache, partial

from wiki_pipeline.link.concepts.terms import Sense, Terms
from wiki_pipeline.link.concepts.words import CommonWord, lexicon_in
from wiki_pipeline.link.contradictions.remarks import Remark
from wiki_pipeline.link.contradictions.wording import Wording, stem_of, weight
from wiki_pipeline.link.inputs import header
from wiki_pipeline.link.names import key
from wiki_pipeline.store.steps import Interim, step
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

# With an article or as a label. Chinese has no articles to tell by.
_POINTS_TO_ITS_DOCUMENT = re.compile(r"(?i)\b(?:the|this|its?)\b|:|[^\0-ÿ]")
#: In words of any kind, and in those that are not said of many things.
_TOPIC_OF_ITS_OWN, _TELLING = 3, 2


class _CommonStem(Interim):
    stem: str


class _TermStem(Interim):
    stem: str


@step((CommonWord, "word"), _CommonStem)
def common_stems(tables: Tables, word: str) -> list[_CommonStem]:
    return [_CommonStem(stem_of(word))]


@step((Sense, "key"), _TermStem)
def term_stems(tables: Tables, name_key: str) -> list[_TermStem]:
    term = tables.get(Sense, name_key).term
    return list(map(_TermStem, sorted(Wording(lexicon_in(tables)).stems(term.name)))) if term else []


def _is_rare(tables: Tables, wording: Wording, stem: str) -> bool:
    return stem.isascii() and stem.isalpha() and stem not in wording.listed and not tables.has(_CommonStem, stem=stem)


class Headings:
    def __init__(self, tables: Tables, wording: Wording) -> None:
        self._tables, self._wording = tables, wording
        self._is_rare = cache(partial(_is_rare, tables, wording))
        self._names_a_concept = cache(lambda stem: tables.has(_TermStem, stem=stem) and _is_rare(tables, wording, stem))

    def names(self, one: Remark, other: Remark, shared: Container[str]) -> set[str]:
        """The shared words that either clause writes as a name."""
        return {
            word.stem
            for side in (one, other)
            for word in side.words
            if word.stem in shared
            and (word.is_name or (self._is_rare(word.stem) and side.sentence.words[word.start].isupper()))
        }

    def allow(self, one: Remark, other: Remark, shared: frozenset[str]) -> bool:
        """False if each remark may hold only for its own document's subject."""
        own, others = one.headings - other.context, other.headings - one.context
        if self._is_unknown_to(own, other) or self._is_unknown_to(others, one):
            return False
        if self._is_apart(one, other) and self._is_apart(other, one):
            return False
        titled, names = one.headings | other.headings, self.names(one, other, shared)
        if one.headings == other.headings or names - titled:
            return True
        if own and others and self._are_of_a_series(one, other):
            return False
        if names or not shared.isdisjoint(titled):
            return True
        # Nothing ties the words to one thing, so a few words repeated under other titles are a form that was filled in.
        is_form = one.frame == other.frame and not self._has_a_topic_of_its_own(one)
        return not (is_form or (any(map(self._is_rare, own)) and any(map(self._is_rare, others))))

    def _has_a_topic_of_its_own(self, remark: Remark) -> bool:
        """ "The meal allowance" and "Timesheets" are the same anywhere. "The deadline" is its document's."""
        wording = self._wording
        telling = remark.stems.difference(wording.weak, wording.general, *wording.optional)
        is_generic = not _POINTS_TO_ITS_DOCUMENT.search(remark.frame[0])
        return (
            sum(map(weight, remark.stems)) >= _TOPIC_OF_ITS_OWN
            or sum(map(weight, telling)) + bool(remark.value.per) + is_generic >= _TELLING
        )

    def _are_of_a_series(self, one: Remark, other: Remark) -> bool:
        """As "Leeds office" and "Cork office" are, or "Plan 2023" and "Plan 2024"."""
        titles = [list(self._wording.words(header(self._tables, side.sentence.doc_id).title)) for side in (one, other)]
        endings = {title[-1].stem for title in titles if title}
        if not all(titles) or not endings.isdisjoint(self._wording.of_headings):
            return False
        return len(endings) == 1 or not any(ending.isalpha() for ending in endings)

    def _is_apart(self, remark: Remark, other: Remark) -> bool:
        """Whether its document is about a concept of which the other remark's document never speaks."""
        subject = header(self._tables, remark.sentence.doc_id).subject
        return Terms(self._tables).is_concept(key(subject)) and subject.lower() not in self._text(other)

    def _is_unknown_to(self, headings: frozenset[str], other: Remark) -> bool:
        """Whether the headings name a concept of which the other remark's document never speaks."""
        return any(name not in self._text(other) for name in filter(self._names_a_concept, sorted(headings)))

    def _text(self, remark: Remark) -> str:
        return self._tables.memo(_in_lower_case, remark.sentence.doc_id)


def _in_lower_case(tables: Tables, doc_id: str) -> str:
    return tables.get(Document, doc_id).text.lower()

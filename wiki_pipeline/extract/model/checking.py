"""Turns what a model said of a sentence into a statement in the source's own words, or says why not."""

import re
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from wiki_pipeline.extract import check
from wiki_pipeline.extract.model.findings import Findings, Item, Rejection
from wiki_pipeline.extract.model.leads import Lead, subject_of
from wiki_pipeline.extract.model.locating import Folded
from wiki_pipeline.extract.model.meaning import Doubt, Meaning, Unsupported
from wiki_pipeline.extract.model.schemas import Entry
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.records import Kind, SectionText, Statement
from wiki_pipeline.vocabulary.kinds import Declaration

CONFIDENCE = 0.8
_ARTICLE = re.compile(r"\A(?:the|an?|our)\s+", re.I)
# The subject of these is what the sentence says, where a parameter's or a step's may be just its section's.
_OF_A_NAME = (Kind.DEFINITION, Kind.ALIAS, Kind.CATEGORY, Kind.OWNER, Kind.RELATION)


class Checker:
    def __init__(self, kinds: Mapping[str, Declaration], meaning: Meaning, lexicon: Lexicon) -> None:
        self._kinds, self._meaning, self._lexicon = kinds, meaning, lexicon

    def review(
        self, said: Iterable[tuple[Lead, Entry]], section: SectionText, known: Sequence[Statement], extractor: str
    ) -> Findings:
        """`known` holds the section's claims so far. What repeats one of them is left out, uncounted."""
        found = Findings()
        for lead, entry in said:
            kind, quote = self._kinds[lead.kind], section.text[lead.char_start : lead.char_end]
            fields = {field: entry[field] for field in kind.fields if field in entry}
            value = fields.pop(kind.value_field, "")
            value = (
                quote if lead.kind == Kind.DEFINITION else _ARTICLE.sub("", value) if kind.value == "name" else value
            )
            item = Item(lead.kind, quote, _ARTICLE.sub("", entry.get("name", "")), value, fields)
            try:
                statement = replace(self._in_own_words(item, lead, section, known), extractor=extractor)
                if not any(self._repeats(statement, old) for old in (*known, *found.statements, *found.doubts)):
                    named = item.subject if self._is_named(item, lead) else ""
                    self._meaning.require(kind, lead.words, named, value, fields)
                    found.statements.append(statement)
            except Doubt:
                found.doubts.append(statement)
            except Unsupported as reason:
                if (rejection := Rejection(item, str(reason), extractor)) not in found.rejections:
                    found.rejections.append(rejection)
        _number_steps(found, section)
        return found

    def _in_own_words(self, item: Item, lead: Lead, section: SectionText, known: Sequence[Statement]) -> Statement:
        kind, quote = self._kinds[item.kind], Folded(item.quote)
        if not item.value:
            raise Unsupported(f"it gives no {kind.value_field}")
        fields = {}
        for field, words in ({kind.value_field: item.value} | item.qualifiers).items():
            own = words if words == item.quote or check.is_label(field, kind) else quote.own_words(words)
            if own is None or (own != words and not Folded(lead.words).first(words)):  # a link's target says nothing
                raise Unsupported(f"its {field} is not in its quote")
            if misfit := kind.misfit(field, own):
                raise Unsupported(misfit)
            fields[field] = own
        value = fields.pop(kind.value_field)
        if kind.value == "name" and not self._meaning.is_name(value):
            raise Unsupported(f"its {kind.value_field} is not a name")
        subject = self._subject(item, lead, section, known)
        statement = Statement(item.kind, subject, value, lead.char_start, lead.char_end, fields, confidence=CONFIDENCE)
        if problem := check.problem(statement, section, self._kinds):
            raise Unsupported(problem)
        return statement

    def _is_named(self, item: Item, lead: Lead) -> bool:
        is_pronoun = self._lexicon.lists("extraction.check.pronouns", item.subject)
        return not is_pronoun and bool(Folded(lead.words).first(item.subject))

    def _subject(self, item: Item, lead: Lead, section: SectionText, known: Sequence[Statement]) -> str:
        name = item.subject
        of_section = subject_of(known)
        if self._is_named(item, lead):
            own = (Folded(item.quote).own_words(name) or "").replace("\\", "")
            is_itself = item.kind == Kind.PARAMETER and names.squashed(name) == names.squashed(item.value)
            if own and self._meaning.is_name(own) and not is_itself and item.kind != Kind.STEP:
                return own
            if item.kind in _OF_A_NAME:
                raise Unsupported("its subject is not a name")
            return of_section
        if item.kind == Kind.RELATION:
            raise Unsupported("its quote does not name both ends")
        about = of_section or section.title or ""
        is_pronoun = self._lexicon.lists("extraction.check.pronouns", name)
        if name and not is_pronoun and not any(Folded(text).first(name) for text in (*section.heading_path, about)):
            raise Unsupported("its subject is in neither its quote nor its heading path")
        if item.kind in _OF_A_NAME and not lead.is_on_subject:
            raise Unsupported("its quote does not say what it is about")
        return of_section

    def _repeats(self, new: Statement, old: Statement) -> bool:
        if old.kind != new.kind or names.squashed(old.value) != names.squashed(new.value):
            return False
        same_subject = not (old.subject and new.subject) or names.same(old.subject, new.subject, self._lexicon)
        said = {name: names.squashed(words) for name, words in old.qualifiers.items()}
        return same_subject and all(said.get(name) == names.squashed(words) for name, words in new.qualifiers.items())


def _number_steps(found: Findings, section: SectionText) -> None:
    """Steps are numbered in the source's order, whatever order the model gave."""
    steps = [claim for claim in found.statements if claim.kind == Kind.STEP]
    found.statements = [claim for claim in found.statements if claim.kind != Kind.STEP]
    if len(steps) == 1:
        (step,) = steps
        item = Item(step.kind, section.text[step.char_start : step.char_end], step.subject, step.value)
        found.rejections.append(Rejection(item, "one step makes no procedure", step.extractor))
        return
    procedure = section.heading_path[-1] if section.heading_path else section.title or ""
    steps.sort(key=lambda step: section.text.find(step.value, step.char_start))
    for number, step in enumerate(steps, 1):
        place = {"procedure": procedure, "number": str(number)}
        found.statements.append(replace(step, qualifiers=step.qualifiers | place))

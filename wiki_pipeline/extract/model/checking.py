"""Turns what a model said into a statement in the source's own words, or says why not."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from wiki_pipeline.extract import check
from wiki_pipeline.extract.model.findings import Findings, Item, Rejection
from wiki_pipeline.extract.model.locating import Folded, Span
from wiki_pipeline.extract.model.meaning import Doubt, Meaning, Unsupported
from wiki_pipeline.extract.model.schemas import Schemas
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.words import any_of, sentences
from wiki_pipeline.records import Kind, SectionText, Statement, overlap
from wiki_pipeline.vocabulary import Vocabulary

CONFIDENCE = 0.8
_ARTICLE = re.compile(r"\A(?:the|an?)\s+", re.I)


class Checker:
    def __init__(self, vocabulary: Vocabulary, schemas: Schemas, meaning: Meaning) -> None:
        self._schemas = schemas.by_kind
        self._meaning = meaning
        self._lexicon = Lexicon(vocabulary)
        self._instruction = re.compile(any_of(vocabulary.load("extraction")["check"]["instructions"]))

    def review(
        self,
        items: Sequence[Item],
        section: SectionText,
        paragraphs: Sequence[Span],
        known: Sequence[Statement],
        extractor: str,
    ) -> Findings:
        """`known` holds the section's claims so far. What repeats one of them is left out, uncounted."""
        found = Findings()
        folded = Folded(section.text) if items else Folded("")
        for item in items:
            try:
                span = self._quote(item, folded, paragraphs)
                statement = replace(self._in_own_words(item, section, span, known), extractor=extractor)
                if self._repeats(statement, [*known, *found.statements, *found.doubts]):
                    continue
                quote = section.text[span[0] : span[1]]
                self._meaning.require(statement, quote, self._schemas[item.kind], section.title or "")
                found.statements.append(statement)
            except Doubt:
                found.doubts.append(statement)
            except Unsupported as reason:
                found.rejections.append(Rejection(item, str(reason), extractor))
        _number_steps(found, section)
        return found

    def _quote(self, item: Item, section: Folded, paragraphs: Sequence[Span]) -> Span:
        """The whole sentences that hold the quote: a fragment could leave out its "not"."""
        text = section.source
        for start, end in section.find(item.quote.rstrip(".。")):
            around = [(first, last) for first, last in paragraphs if first < end and start < last]
            if not around or start < around[0][0] or end > around[-1][1]:
                continue
            if any(self._instruction.search(text, first, last) for first, last in around):
                raise Unsupported("its quote is part of an instruction to a model")
            whole = [s for span in around for s in sentences(text, *span) if s[0] < end and start < s[1]]
            return whole[0][0], whole[-1][1]
        raise Unsupported("its quote is not in the section's prose")

    def _in_own_words(self, item: Item, section: SectionText, span: Span, known: Sequence[Statement]) -> Statement:
        quote = Folded(section.text[span[0] : span[1]])
        schema = self._schemas[item.kind]
        value_field = schema.value_field
        if not item.value:
            raise Unsupported(f"it gives no {value_field}")
        value = _ARTICLE.sub("", item.value) if schema.value == "name" else item.value
        fields = {}
        for field, words in ({value_field: value} | item.qualifiers).items():
            own = words if (item.kind, field) == (Kind.RELATION, "predicate") else quote.own_words(words)
            if own is None:
                raise Unsupported(f"its {field} is not in its quote")
            if misfit := schema.misfit(field, own):
                raise Unsupported(misfit)
            fields[field] = own
        value = fields.pop(value_field)
        if schema.value == "name" and not self._is_name(value):
            raise Unsupported(f"its {value_field} is not a name")
        if item.kind == Kind.DEFINITION:
            value = quote.source
        subject = self._subject(item, quote, section, known)
        statement = Statement(item.kind, subject, value, *span, fields, confidence=CONFIDENCE)
        if problem := check.problem(statement, section, self._schemas):
            raise Unsupported(problem)
        return statement

    def _subject(self, item: Item, quote: Folded, section: SectionText, known: Sequence[Statement]) -> str:
        name = _ARTICLE.sub("", item.subject)
        headings = (*section.heading_path, section.title or "")
        # The rules know which heading names a thing, and that "Overview" does not.
        passages = (claim.subject for claim in known if claim.kind == Kind.PASSAGE)
        of_section = next(passages, known[0].subject if known else "")
        own = quote.own_words(name or of_section or section.title or "")
        in_heading = any(Folded(heading).first(name) for heading in headings)
        if name and not own and not in_heading:
            raise Unsupported("its subject is in neither its quote nor its heading path")
        if item.kind == Kind.RELATION:
            if not own or not self._is_name(own):
                raise Unsupported("its quote does not name both ends")
            return own
        is_itself = item.kind == Kind.PARAMETER and names.squashed(name) == names.squashed(item.value)
        if name and own and self._is_name(own) and not is_itself and item.kind != Kind.STEP:
            return own
        if name and not in_heading and (item.kind == Kind.DEFINITION or self._schemas[item.kind].value == "name"):
            raise Unsupported("its subject is not a name")
        return of_section

    def _is_name(self, words: str) -> bool:
        return names.is_name(" ".join(re.sub(r"[`*]", "", words).split()), self._lexicon)

    def _repeats(self, new: Statement, known: Sequence[Statement]) -> bool:
        for old in known:
            overlaps = overlap(old, new)
            if old.kind != new.kind:
                continue
            if overlaps and new.kind in (Kind.DEFINITION, Kind.STEP):
                # One sentence may hold several steps of a model's, but none beside a step of the rules'.
                if new.kind == Kind.DEFINITION or old.extractor == "rules" or old.value == new.value:
                    return True
            elif names.squashed(old.value) == names.squashed(new.value):
                same_subject = not (old.subject and new.subject) or names.same(old.subject, new.subject, self._lexicon)
                said = {name: names.squashed(words) for name, words in old.qualifiers.items()}
                if same_subject and all(said.get(k) == names.squashed(v) for k, v in new.qualifiers.items()):
                    return True
        return False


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

"""What a model is asked: the sentences that may hold a claim which the rules missed, and the kind of each."""

import re
from collections.abc import Mapping, Sequence
from itertools import permutations, product
from typing import NamedTuple

from wiki_pipeline.extract import sentences
from wiki_pipeline.extract.check import COVERS
from wiki_pipeline.extract.model.meaning import IDENTIFIER, LITERAL, Meaning
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.mentions import mention_at
from wiki_pipeline.extract.rules.parties import ADDRESS
from wiki_pipeline.records import Kind, SectionText, Statement, overlap
from wiki_pipeline.text.scripts import HAN
from wiki_pipeline.vocabulary.kinds import Declaration

_WORD_START = re.compile(rf"(?<![\w`-])[\w`]|[{HAN}]|(?<=[{HAN}])[A-Za-z`]")
Pair = tuple[str, str]
_IT = "it"
_VALUE = re.compile(rf"{LITERAL.pattern}|\b(?:true|false|off)\b")
_SETTING = rf"(?:The )?(?:{IDENTIFIER.pattern})(?: [a-z]+)? @{{kinds.parameter.cues}}"
_FORMS: dict[str, str] = {
    Kind.ENDPOINT: r"(?:^|`|[a-zA-Z] )/[a-z]+(?:[/`{]|\d)",
    Kind.STEP: r"\A@{kinds.step.cues}(?:[^,，]*[,，])? ?@{procedures.verbs}",
}
# Neither "Therefore, the key" nor "collects application" is a name.
_NO_NAME = re.compile(r"[A-Z][a-z]+, (?!(?:which|an?|also|or|aka|a\.k|known|formerly|[a-z]+ly)\b)[a-z]|[a-z]+s ")
_ON_AN_EVENT = re.compile(r"(?:Once|After) (?!that\b)")
_UNLISTED = r" (?!@{concepts.definitions.verbs})(?:is [a-z]+ed|[a-z]{3,}s)(?: [a-z]+)? "


class Lead(NamedTuple):
    kind: str
    #: The sentence without its markup.
    words: str
    char_start: int
    char_end: int
    #: Whether its "it" can only be the section's subject: it comes first, or after a sentence that opens with that.
    is_on_subject: bool
    #: The subjects and values among which the model chooses. With none, it gives its own words.
    choices: tuple[Pair, ...] = ()


def subject_of(claims: Sequence[Statement]) -> str:
    """The rules know which heading names a thing, and that "Overview" does not. Empty for the document's subject."""
    return next((claim.subject for claim in claims if claim.kind == Kind.PASSAGE), claims[0].subject if claims else "")


def _has_read(claim: Statement, lead: Lead, quote: str) -> bool:
    """An entry of an option list is read whole. A definition covers its paragraph, and reads one sentence of it."""
    if claim.kind == lead.kind == Kind.DEFINITION:
        return overlap(claim, lead) and (claim.value in quote or quote in claim.value)
    is_entry = claim.kind in (Kind.PARAMETER, Kind.ENDPOINT) and COVERS in claim.qualifiers
    return (is_entry or claim.kind == lead.kind) and overlap(claim, lead)


class Leads:
    def __init__(self, kinds: Mapping[str, Declaration], meaning: Meaning, lexicon: Lexicon) -> None:
        self._kinds, self._meaning, self._lexicon = kinds, meaning, lexicon

    def of(self, section: SectionText, by_rules: Sequence[Statement]) -> list[Lead]:
        about = subject_of(by_rules) or section.title or ""
        found, last = [], ""
        for place, start, end, words in sentences.of_section(section.text):
            if place == "heading":
                continue
            is_on_subject, last = not last or bool(about and last.removeprefix("The ").startswith(about)), words
            if place == "cell" or words.endswith(("?", "？")):
                continue
            for kind in self._kinds.values():
                lead = Lead(kind.name, words, start, end, is_on_subject)
                is_read = any(_has_read(claim, lead, section.text[start:end]) for claim in by_rules)
                pairs = None if is_read else self._candidates(lead, kind, about)
                if pairs is not None and not self._addresses_a_model(section.text, lead):
                    found.append(lead._replace(choices=tuple(pairs)))
        steps = [lead.words for lead in found if lead.kind == Kind.STEP]
        # "Once at the station, turn left" and "Once at the airport, turn right" are two cases, in no order.
        is_ordered = len(steps) > 1 and not all(map(_ON_AN_EVENT.match, steps))
        has_procedure = is_ordered and all(claim.kind != Kind.STEP for claim in by_rules)
        return [lead for lead in found if has_procedure or lead.kind != Kind.STEP]

    def names(self, words: str) -> list[str]:
        """Names side by side are one: "EBS" and "direct APIs service"."""
        spans: list[tuple[int, int]] = []
        for word in _WORD_START.finditer(words):
            start, last = word.start(), spans[-1][1] if spans else 0
            if start >= last and (found := mention_at(words, start, len(words), self._lexicon)) and not found.is_plain:
                start = words.index(found.name, start)
                if not _NO_NAME.match(words, start):
                    joins = spans and words[last:start] in (" ", " & ", " of ")
                    spans.append((spans.pop()[0] if joins else start, start + len(found.name)))
        return [words[start:end] for start, end in spans]

    def _candidates(self, lead: Lead, kind: Declaration, about: str) -> list[Pair] | None:
        """The lead's `choices`, or None if the check could accept no claim of this kind from it."""
        words, lexicon, meaning = lead.words, self._lexicon, self._meaning
        if not meaning.is_cued(words, kind):
            return None
        match kind.name:
            case Kind.CATEGORY:  # the rules take the usual ones from definitions
                return [] if lexicon.occurs("extraction.categories", words) else None
            case Kind.DEFINITION:
                terms = [t for t in meaning.defining.terms(words) if (meaning.is_name(t) if t else lead.is_on_subject)]
                return [(term or _IT, "") for term in terms] or None
            case Kind.RELATION:
                return self._related(kind, words, about) or None
            case Kind.ALIAS | Kind.PARAMETER if lexicon.opens("procedures.verbs", words):
                return None
            case Kind.ALIAS | Kind.OWNER if kind.cues:
                pairs = self._pairs(words, [""] * lead.is_on_subject + re.findall(ADDRESS, words))
                if kind.name == Kind.ALIAS:  # the thing comes first, and "real-time" is only part of a name
                    pairs = [(a, b) for a, b in pairs if words.find(a) < words.find(b) and not b.islower()]
                return [(a or _IT, b) for a, b in pairs if b and meaning.holds(kind, words, a, b)] or None
            case Kind.PARAMETER:
                given = product(IDENTIFIER.findall(words), _VALUE.findall(words))
                found = [name for name, value in given if meaning.holds(kind, words, "", name, default=value)]
                found += IDENTIFIER.findall(words)[:1] if lexicon.regex(_SETTING).match(words) else []
                return [("", name.strip("`")) for name in dict.fromkeys(found)] or None
        return [] if lexicon.regex(_FORMS.get(kind.name, "")).search(words) else None

    def _pairs(self, words: str, others: Sequence[str] = ()) -> list[Pair]:
        """Of the names that stand before any condition, example or word to the reader."""
        stated = self._lexicon.regex("@{relations.prose.conditions}").split(words)[0]
        return list(permutations(dict.fromkeys([*filter(self._meaning.is_name, self.names(stated)), *others]), 2))

    def _related(self, kind: Declaration, words: str, about: str) -> list[Pair]:
        lexicon, verbs = self._lexicon, self._lexicon.relations.verbs(words)
        if verbs:
            sure = (v for v in verbs if not lexicon.lists("relations.prose.vague_verbs", words[v.start : v.end]))
            said = {verb.predicate for verb in sure} - {"is_a", "see_also"}
            pairs = self._pairs(words) if said else []
            return [pair for pair in pairs if any(self._meaning.holds(kind, words, *pair, predicate=p) for p in said)]
        # "Ledger leans on Vault", which the stronger model can settle, is worth that for the section's own subject.
        plain = words.removeprefix("The ").replace("`", "")
        for one, other in self._pairs(words)[:1] if about and plain.startswith(about) else []:
            if lexicon.regex(_UNLISTED).fullmatch(plain.removeprefix(one).partition(other)[0]):
                return [(one, other), (other, one)]
        return []

    def _addresses_a_model(self, text: str, lead: Lead) -> bool:
        before, after = text[: lead.char_start].rpartition("\n\n")[2], text[lead.char_start :].partition("\n\n")[0]
        return self._lexicon.occurs("extraction.check.instructions", before + after)

"""Aliases that a sentence states: "X (Y)", "X, also known as Y", "X（简称 Y）"."""

import re
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.rules import names, subjects
from wiki_pipeline.extract.rules.mentions import mention_at
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span, bare
from wiki_pipeline.records import Kind, Statement
from wiki_pipeline.text.scripts import HAN

_BRACKETS = re.compile(r"[(（]([^()（）\n]{2,60})[)）]")
_CUE = r"(?:\s*[,，(（]\s*|\s+)?(?:(?:which\s+)?(?:is|are|was)\s+|or\s+)?@{statements.aliases.cues}[\s:：]*"
_ALIAS = re.compile(
    r"(?:the\s+|an?\s+)?(`[^`]{1,60}`|\*\*[^*]{1,60}\*\*|\*[^*]{1,60}\*|\"[^\"]{1,60}\"|“[^”]{1,60}”|\[[^\]]{1,60}\]\([^()]*\)"
    rf"|[{HAN}]{{2,12}}?(?=[，。、；）)或和是]|$)|[A-Za-z][\w.+/-]*?(?:\s[A-Za-z0-9][\w+/-]*){{0,4}}?"
    rf"(?=\s*(?:[,;:()，。、；）{HAN}]|\.(?!\w)|$)|\s(?:or|and|is|are|in|by|for|to|on|at|when|because|internally)\b))",
    re.A,
)
_FOR_SHORT = re.compile(r"\s*[,(]\s*(?:or\s+)?([^,()]{2,40}?)\s+for\s+short\b")
_OR = re.compile(r"\s*(?:,?\s*\b(?:or|and)\b|,(?=\s*\S+\s+(?:or|and)\s+\S+\Z)|、|或者?|和)\s*")
_LAST_WORDS = re.compile(r"(?:[A-Za-z][\w-]*[ \n]+){0,7}[A-Za-z][\w-]*\Z", re.A)


def find(reading: Reading) -> Iterator[Statement]:
    yield from _shortened_title(reading)
    for _, spans in reading.paragraphs:
        for position, span in enumerate(spans):
            sentence = reading.text[slice(*span)]
            before = reading.text[slice(*spans[position - 1])] if position else ""
            for name, alias in (*_bracketed(reading, sentence), *_cued(reading, sentence, before)):
                yield from _claim(reading, name, alias, span)


def _shortened_title(reading: Reading) -> Iterator[Statement]:
    """ "# DiskWriteErrs" over a page titled "Disk Write Errors". Any other heading may be a slip."""
    section = reading.section
    if not section.has_headline or len(section.heading_path) != 1 or not section.title:
        return
    heading = section.heading_path[0]
    short, full = names.squashed(heading), names.squashed(section.title)
    letters, start = iter(full), section.text.find(heading)
    is_identifier = " " not in heading and len(short) > 8
    is_shortened = short[:1] == full[:1] and short not in full and all(letter in letters for letter in short)
    if is_identifier and is_shortened and start >= 0:
        yield reading.claim(Kind.ALIAS, heading, (start, start + len(heading)), confidence=WORDED)


def _claim(reading: Reading, name: str, alias: str, span: Span) -> Iterator[Statement]:
    if name and reading.is_subject(alias) and not reading.is_subject(name):
        name, alias = alias, name
    if alias.casefold() != name.casefold() and alias not in reading.names[:1]:
        subject = reading.subject_for(name) if name else reading.subject
        yield reading.claim(Kind.ALIAS, alias, span, subject=subject, confidence=WORDED)


def _bracketed(reading: Reading, sentence: str) -> Iterator[tuple[str, str]]:
    for found in _BRACKETS.finditer(sentence):
        before, inner = sentence[: found.start()].rstrip(), bare(found[1])
        both = re.fullmatch(r"([A-Za-z][\w -]+)[,，]\s*([A-Z]{2,10})", inner)
        if both and names.abbreviates(both[2], both[1]):  # "（Service Level Objective，SLO）"
            outer = _opening_name(reading, before)
            yield from [(outer, both[1]), (outer, both[2])] if outer else [(both[1], both[2])]
        if before.endswith("]") or not names.is_name(inner, reading.lexicon):
            continue
        if pair := _abbreviation(before.rstrip("*`"), inner):
            # "The `opa` plugin asks Open Policy Agent (OPA)" names what the subject is named after.
            # Whether any other abbreviation is a concept's depends on the rest of the corpus.
            if any(map(reading.is_subject, pair)) and f"`{reading.names[0]}`" not in before:
                yield pair
            continue
        # Other brackets hold a remark as often as a name, so only what the sentence is about counts.
        outer = _opening_name(reading, before)
        is_defined = reading.lexicon.opens("statements.definitions.verbs", sentence[found.end() :].lstrip("* "))
        if outer and (
            reading.is_subject(outer)
            or reading.is_subject(inner)
            or is_defined
            or names.kind_of(outer, reading.lexicon)
        ):
            is_marked = found[1].startswith("`") and "-" in inner and names.is_identifier(inner)
            is_short = _is_contraction(inner, outer) and reading.is_subject(outer)
            if is_marked or is_short or subjects.is_alias(outer, inner, reading.lexicon):
                yield outer, inner


def _is_contraction(short: str, name: str) -> bool:
    """ "LDG" for "Ledger", "PayGW" for "Payment Gateway"."""
    letters = iter(name.lower())
    is_mixed = sum(map(str.isupper, short)) > 1 and all(letter in letters for letter in short.lower())
    return short[0] == name[0].upper() and (short.isupper() or is_mixed)


def _abbreviation(before: str, inner: str) -> tuple[str, str] | None:
    """The long and short form of "... Pod Autoscaler (HPA)" or "HPA (Horizontal Pod Autoscaler)"."""
    last = _LAST_WORDS.search(before[-160:])
    starts = [word.start() for word in re.finditer(r"\S+", last[0])] if last else []
    for start in reversed(starts):
        words = last[0][start:] if last else ""
        if inner[:2].isupper() or inner[1:].isupper():
            if " " not in inner and len(words) > len(inner) + 2 and names.abbreviates(inner, words):
                return words, inner
        elif words.isupper() and names.abbreviates(words, inner):
            return inner, words
    return None


def _opening_name(reading: Reading, words: str) -> str:
    """The name that is all of these words, or of their last clause."""
    clause = re.split(r"[,，;；:：]", words)[-1].strip()
    name = bare(re.sub(r"^(?:[Tt]he|[Aa]n?|[Oo]ur)\s+", "", clause).removeprefix("**").removesuffix("**"))
    if reading.is_subject(markup.inline(name)):
        return reading.names[0] if markup.inline(name) != name else name
    found = mention_at(clause, 0, len(clause), reading.lexicon)
    if found and found.end == len(clause):
        return found.name
    is_name = names.is_name(name, reading.lexicon) and not names.is_task(name, reading.lexicon)
    is_name = is_name and not reading.lexicon.lists("statements.aliases.adverbs", name)
    return name if is_name and len(name.split()) <= 3 and not reading.lexicon.opens("subjects.vague", name) else ""


def _cued(reading: Reading, sentence: str, before: str) -> Iterator[tuple[str, str]]:
    """An empty name stands for the section's subject."""
    lexicon = reading.lexicon
    if (short := _FOR_SHORT.search(sentence)) and (name := _opening_name(reading, sentence[: short.start()])):
        yield name, bare(short[1])
    if not lexicon.occurs("statements.aliases.cues", sentence):
        return
    for cue in lexicon.regex(_CUE).finditer(sentence):
        words = re.sub(r"\s*[(（][^()（）]*[)）]?$", "", sentence[: cue.start()])
        if not words or lexicon.regex(r"@{subjects.pronouns}|(?!The)@{subjects.demonstratives}\s*\w{2,12}").fullmatch(
            words
        ):
            if not _is_about_subject(reading, before):
                continue
            name = ""
        elif not (name := _opening_name(reading, words) or _closing_subject(reading, words, cue[0])):
            continue
        start = cue.end()
        while (found := _ALIAS.match(sentence, start)) and names.is_name(
            " ".join((alias := bare(found[1]).removeprefix("the ")).split()), lexicon
        ):
            yield name, alias
            if not (joined := _OR.match(sentence, found.end())):
                break
            start = joined.end()


def _closing_subject(reading: Reading, words: str, cue: str) -> str:
    """The subject in "We call the Ledger, also known as ...", but not in "a copy of the Ledger, ..."."""
    last = re.search(r"(\w+)\s+the\s+([\w -]{1,60})\Z", words[-100:]) if cue.lstrip()[0] in ",(" else None
    is_named = last and reading.is_subject(last[2])
    return (
        last[2] if last and is_named and not reading.lexicon.lists("relations.sentence.prepositions", last[1]) else ""
    )


def _is_about_subject(reading: Reading, before: str) -> bool:
    """Whether "It" means the subject, going by the sentence before."""
    if not before:
        return not reading.aspects or names.is_generic(reading.title, reading.lexicon)
    opening = names.squashed(markup.inline(before)[:80])
    return any(opening.find(names.squashed(name)) in range(4) for name in reading.names)

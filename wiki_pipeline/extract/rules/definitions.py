"""Definitions of the subject and of other terms, and the categories that they give."""

import re
from collections.abc import Iterator

from wiki_pipeline import markup
from wiki_pipeline.extract.rules import names, relations, subjects
from wiki_pipeline.extract.rules.mentions import mention_at
from wiki_pipeline.extract.rules.names import KIND
from wiki_pipeline.extract.rules.reading import WORDED, Reading, Span, bare
from wiki_pipeline.markup import Block
from wiki_pipeline.records import Kind, Statement
from wiki_pipeline.text.scripts import HAN

_ARTICLE = re.compile(r"(?:The|An?)\s+", re.I)
_BRACKETS = r"(?:\s*[(（][^()（）]{1,80}[)）])"
# What may stand between a name and its verb.
_APPOSITION = rf"\s*{KIND}?{_BRACKETS}?(?:[,，][^,，]{{1,80}}[,，])?\s*"
_ENTRY = re.compile(
    rf"(?:\*\*(?P<bold>[^*\n]{{1,80}}?)[:：]?\*\*(?P<brackets>{_BRACKETS})?"
    r"|(?P<plain>[^:：\n*]{1,60}?)(?=[:：]|\s[–—-]\s|\n:))(?P<separator>\s*[:：–—-]*)\s*"
)
_CATEGORY = (
    rf"\b(?:is|are)\s+(?:an?|the|our)\s+(?:(?!that|which|of\b)[\w-]+,?\s+){{0,3}}?((?:[\w-]+ )?{KIND})"
    r"(?=[.,;:]|\s+(?:that|which|for|to|used|with|in|of|\w+ing)\b)"
    rf"|是[^。，]{{0,80}}?(?:的|一[个种款套])\s*((?:(?!的)[\w ]){{0,6}}?{KIND})(?=[，。；]|$)"
)
# How a catalogue's entry opens when it says what its heading is: "A queue that", "Keeps the", "This service".
_DESCRIBING = re.compile(
    rf"(?:An?|Our|This|It) |[A-Z][a-z]+(?:[^s\W]s|ed) (?![A-Z])|The (?:[a-z-]+ )+(?:that|which|for|of) |[{HAN}]"
)
_TAGLINE = rf"An?\s+(?:[\w-]+,?\s+){{0,3}}?({KIND})\s+(?:that|which|for|to)\b(?!.*\b(?:is|are|must|should)\b)"
_DEFINING = (
    rf"(?:(?:The|An?)\s+)?(?P<term>[^,，。:：(（]{{1,50}}?){_BRACKETS}?\s*@{{relations.sentence.adverbs}}?\s*"
    r"(?P<verb>@{statements.definitions.verbs})"
)


def find(reading: Reading) -> Iterator[Statement]:
    lexicon = reading.lexicon
    above = reading.aspects[-1:] or reading.section.heading_path[-1:] or (reading.section.title or "",)
    if len(reading.title) == 1:  # a letter that divides a glossary
        above = (reading.section.title or "", *reading.section.heading_path)[-2:-1]
    is_glossary = lexicon.closes("subjects.glossaries", above[0])
    yield from list(_of_subject(reading)) or _tagline(reading)
    for position, block in enumerate(reading.body):
        if block.kind == "table":
            yield from _table(reading, block, is_glossary)
        elif block.kind == "paragraph":
            entry = list(_entry(reading, block, reading.body[position + 1 : position + 2], is_glossary))
            yield from entry or _in_passing(reading, block, is_glossary)
        elif block.kind == "list" and is_glossary:
            for item in block.children:
                if item.children and item.children[0].kind == "paragraph":
                    yield from _entry(reading, item.children[0], item.children[1:2], is_glossary)


def _of_subject(reading: Reading) -> Iterator[Statement]:
    """The first paragraph under the subject's own heading, or under one such as "Description"."""
    lexicon, heading = reading.lexicon, reading.aspects[-1] if reading.aspects else ""
    asks = lexicon.regex("@{statements.definitions.questions}").subn("", heading)
    is_asked = bool(asks[1]) and reading.is_subject(_ARTICLE.sub("", asks[0].strip(" ?？"), count=1))
    if len(reading.aspects) > 1 or (
        heading and not is_asked and not lexicon.lists("statements.definitions.headings", heading)
    ):
        return
    is_explicit = is_asked or lexicon.lists("statements.definitions.explicit_headings", heading)
    openings = []
    for block in [block for block in reading.body if block.kind == "paragraph"][:3]:
        for span in reading.sentences(block)[:1]:
            words = markup.inline(reading.text[slice(*span)])
            is_aside = lexicon.opens("statements.definitions.non_definitions", words)
            if len(words) >= 8 and not is_aside and not lexicon.occurs("statements.deprecations.phrases", words):
                openings.append((block, span, _after_subject(reading, words)))
    naming = [
        opening for opening in openings if opening[2] is not None and reading.text[opening[1][1] - 1] not in ":："
    ]
    if openings and _is_entry(reading):
        is_explicit = bool(_DESCRIBING.match(markup.inline(reading.text[slice(*openings[0][1])])))
        is_explicit = is_explicit or lexicon.closes("subjects.glossaries", _parent(reading))
    # Under "Meaning" the first paragraph says it, whatever a later one starts with.
    is_first = is_explicit and (
        not naming or not lexicon.opens("statements.definitions.verbs", (naming[0][2] or "").lstrip())
    )
    for block, span, rest in (openings if is_first else naming)[:1]:
        sentence = reading.text[slice(*span)]
        # A paragraph that leads in to a list or to code has to stay beside it.
        covers = reading.text[block.end - 1] not in ":："
        yield reading.claim(Kind.DEFINITION, sentence, (block.start, block.end) if covers else span, covers=covers)
        if rest is not None:
            yield from _category(reading, rest, span)


def _tagline(reading: Reading) -> Iterator[Statement]:
    """ "A service that keeps files", right under the subject's heading."""
    first = reading.body[0] if reading.body and not reading.aspects else None
    first = first.children[0] if first and first.kind == "quote" and first.children else first
    for span in reading.sentences(first)[:1] if first and first.kind == "paragraph" else ():
        sentence = reading.text[slice(*span)]
        if found := reading.lexicon.regex(_TAGLINE).match(sentence):
            yield reading.claim(Kind.DEFINITION, sentence, span, confidence=WORDED)
            yield reading.claim(Kind.CATEGORY, found[1], span, confidence=WORDED)


def _in_passing(reading: Reading, block: Block, is_glossary: bool) -> Iterator[Statement]:
    """A paragraph that starts by defining something else: "`disk-store` is a service that ..."."""
    lexicon = reading.lexicon
    for span in reading.sentences(block)[:1] if reading.names else ():
        sentence = reading.text[slice(*span)]
        found = lexicon.regex(_DEFINING).match(sentence)
        if not found or sentence[-1] in ":：?？" or relations.is_supposed(reading):
            continue
        term, rest = bare(found["term"]), sentence[found.start("verb") :]
        mention = mention_at(sentence, 0, found.end("term"), lexicon)
        is_whole = bool(mention and mention.name == term and not mention.is_plain)
        is_component = bool(mention and is_whole and mention.is_component and lexicon.regex(_CATEGORY).match(rest))
        is_term = is_glossary or lexicon.lists("statements.definitions.defining_verbs", found["verb"])
        if is_component or (is_term and names.is_name(term, lexicon) and not lexicon.opens("subjects.vague", term)):
            yield from _term(reading, term, sentence, span)
        if is_component and not reading.is_subject(term) and (noun := lexicon.regex(_CATEGORY).match(rest)):
            yield reading.claim(Kind.CATEGORY, (noun[1] or noun[2]).strip(), span, subject=term, confidence=WORDED)


def _is_entry(reading: Reading) -> bool:
    """Whether the heading is an entry of a glossary or a catalogue."""
    is_listed = reading.lexicon.closes("subjects.catalogues", _parent(reading))
    return bool(reading.subject) and not reading.aspects and is_listed


def _parent(reading: Reading) -> str:
    return (reading.section.title or "", *reading.section.heading_path)[-2:][0]


def _after_subject(reading: Reading, words: str) -> str | None:
    """What follows the subject in a sentence that names it and goes on to say what it is or does."""
    lexicon = reading.lexicon
    article = _ARTICLE.match(words)
    words = words[article.end() :] if article else words
    # "job" would pass for "job-queue", and leave half of the name as the predicate.
    ends = [found.end() for found in re.finditer(rf"[A-Za-z0-9]++(?![-_][A-Za-z0-9])|[{HAN}]", words[:80])]
    named = next((end for end in ends if reading.is_subject(words[:end])), None)
    if named is None:
        pointed = lexicon.regex(rf"(?:This|该|此|本)\s*(?:[\w-]+ )?(?={KIND})").match(words)
        if not pointed and not reading.names:
            pointed = lexicon.regex(r"(?:[\w-]+ ){1,4}?(?=is an? )").match(words)
        return words[pointed.end() :] if pointed else None
    rest = words[named:]
    if lexicon.regex(rf"\s*{KIND}?\s*@{{statements.definitions.states}}").match(rest):
        return None
    predicate = lexicon.regex(
        rf"{_APPOSITION}(?:@{{statements.definitions.verbs}}|(?:[a-z]+s|can|are)\b|[，{HAN}])"
    ).match(rest)
    verbs = [verb for verb in lexicon.relations.verbs(rest) if verb.predicate != "is_a"]
    states_relation = predicate and any(verb.start < predicate.end() for verb in verbs) and not reading.aspects
    return rest if predicate and not states_relation else None


def _category(reading: Reading, rest: str, span: Span) -> Iterator[Statement]:
    """The noun in "X is a backend service that ...", or else in "The X plugin ..."."""
    lexicon = reading.lexicon
    found = lexicon.regex(_CATEGORY).search(rest[:200])
    if found and lexicon.regex(_APPOSITION).fullmatch(rest[: found.start()]):
        yield reading.claim(Kind.CATEGORY, (found[1] or found[2]).strip(), span, confidence=WORDED)
        return
    noun = lexicon.regex(rf"\s*({KIND})").match(rest)
    if noun and not any(name.lower().endswith(noun[1].lower()) for name in reading.names):
        yield reading.claim(Kind.CATEGORY, noun[1], span, confidence=WORDED)


def _entry(reading: Reading, block: Block, following: list[Block], is_glossary: bool) -> Iterator[Statement]:
    """ "**Term**: meaning" in a glossary, and "**Term** is a ..." anywhere."""
    text, lexicon = reading.text, reading.lexicon
    article = _ARTICLE.match(text, block.start, block.end)
    found = _ENTRY.match(text, article.end() if article else block.start, block.end)
    if not found or not (is_glossary or found["bold"]):
        return
    term = (found["bold"] or found["plain"]) + (found["brackets"] or "")
    if not is_glossary and names.is_generic(term, lexicon):
        return  # "**Metrics** are ..." would make a thing of a word that every page uses
    meaning, end = text[found.end() : block.end], block.end
    if (
        lexicon.opens("statements.definitions.verbs", meaning)
        and not found["separator"].strip()
        and ":" not in found[0]
    ):
        meaning = text[slice(*(reading.sentences(block) or [(block.start, end)])[0])]
    elif not is_glossary:
        return
    elif not meaning and following and following[0].kind == "paragraph":
        meaning, end = reading.source(following[0]).lstrip(": "), following[0].end
    yield from _term(reading, term, meaning, (block.start, end))


def _table(reading: Reading, table: Block, is_glossary: bool) -> Iterator[Statement]:
    lexicon, first = reading.lexicon, table.header[0].text
    meanings = [
        at for at, cell in enumerate(table.header) if at and lexicon.lists("subjects.meaning_columns", cell.text)
    ]
    has_terms = is_glossary or any(lexicon.lists(f"subjects.{kind}_columns", first) for kind in ("term", "component"))
    for row in table.rows if has_terms and meanings else ():
        yield from _term(reading, reading.source(row[0]), reading.source(row[meanings[0]]), reading.row_span(row))


def _term(reading: Reading, term: str, meaning: str, span: Span) -> Iterator[Statement]:
    """A term's claims. They cover nothing, so that a glossary's own page still lists its terms."""
    name, *aliases = subjects.names_in(bare(term), reading.lexicon) or [""]
    name = re.sub(r"\s*[(（].*", "", name)
    if not meaning or not re.fullmatch(r"[^\W_][^,，。;；!?]{0,59}", name) or len(name.split()) > 6:
        return
    if any(reading.lexicon.lists(f"statements.warnings.{key}", name) for key in ("notes", "labels")):
        return
    if reading.is_subject(name):
        return
    yield reading.claim(Kind.NAME, name, span, subject=name)
    yield reading.claim(Kind.DEFINITION, meaning, span, subject=name)
    for alias in aliases:
        yield reading.claim(Kind.ALIAS, alias, span, subject=name)

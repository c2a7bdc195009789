"""Other ways to put a question, tried when the tables have no answer to it as it stands."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice, product

from wiki_pipeline.link.names import key
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.query.ask.understanding.wording import KIND, Wording, share, terms_of
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tables.knowledge import Name
from wiki_pipeline.store.tableset import Tables
from wiki_pipeline.text.scripts import CJK

_LONGEST_SHORT_NAME = 4
_MOST_REWORDINGS = 24
_WORDS_OF_A_QUESTION = 2
_WORDS_OF_AN_ASIDE = 5
_REFERENCE = re.compile(r"(?<![\w.-])(?:[A-Z]{2,10}-\d{2,}|[A-Za-z]{1,10}[-_#]?\d{4,}|#?\d{5,}|#\d{2,})(?![\w-])", re.A)
_CLAUSE = re.compile(r"(?:[^.,;:?!()\[\]–—，。？： ]| (?!- )|\.(?=\w))+")
_LEFT_OVER = re.compile(r" ?(?:\(\)|\[\])|^[\s.,;:()\[\]–—，。：-]+|(?<=[?？])[\s.,;:。-]+$")


def without_references(question: Question) -> Question:
    """Without an aside such as "See ticket OPS-1234.", unless a document with that number bears on the rest."""
    text = question.text
    for clause in _CLAUSE.finditer(text) if _REFERENCE.search(text) else ():
        found, said = _REFERENCE.search(clause[0]), clause[0].split()
        is_aside = len(said) <= _WORDS_OF_AN_ASIDE and not question.text.startswith(("?", "？"), clause.end())
        if found and (is_aside or said[0] == found[0]):
            rest = _LEFT_OVER.sub("", text.replace(clause[0] if is_aside else found[0], "", 1))
            asked = question.wording.content(rest)
            holding = (row.text for row in question.tables.rows(Document) if found[0].lstrip("#") in row.text)
            if len(asked) >= _WORDS_OF_A_QUESTION and not any(share(asked, terms_of(one)) for one in holding):
                text = rest
    return question if text == question.text else Question(text, question.tables, question.wording)


def without_exceptions(question: Question) -> Question:
    """ "What calls it, except A and B?" as "What calls it?", with A and B as `excluded`."""
    if "exception" not in question.meanings():
        return question
    question = next(with_full_names(question), question)
    start, at = next((cue.start, cue.end) for cue in question.cues if "exception" in cue.meanings)
    words, end, excluded = question.wording.words, at, set()
    while question.word(at):
        if name := next((name for name in question.sure_names if name.start == at), None):
            excluded |= {entity.entity_id for entity in name.entities}
            at = end = name.end
        elif question.means(at, "exception_end") or (at == end and question.means(at, KIND)):
            at = end = at + 1
        elif question.word(at) in (*words["conjunctions"], *words["determiners"], "for"):
            at += 1
        else:
            break
    if not excluded:
        return question
    rest = question.reworded(question.text.replace(question.span(start, end), " ", 1))
    rest.excluded = frozenset(excluded)
    return rest


def with_full_names(question: Question) -> Iterator[Question]:
    """ "What depends on billing?" as a question about the Billing Service, if it can mean nothing else."""
    text, left = question.text, set(question.unexplained(question.in_names))
    if not left:
        return
    full_names = question.tables.memo(_by_short_name, question.wording)
    for start in sorted(left, reverse=True):  # from the right, so that offsets hold
        if question.word(start - 1) in question.wording.words["indefinite"]:
            continue
        for end in range(start + 1, start + _LONGEST_SHORT_NAME + 1):
            if end - 1 not in left or question.tokens[end - 1].code_like:
                break
            short = key(question.span(start, end))
            full = full_names.get(short) or full_names.get(short.removesuffix("s"))
            if full and not question.means(end, KIND):  # "the billing database" is something else
                text = text[: question.tokens[start].start] + full + text[question.tokens[end - 1].end :]
                left -= set(range(start, end))
                break
    if text != question.text:
        yield question.reworded(text)


def _by_short_name(tables: Tables, wording: Wording) -> Mapping[str, str]:
    """Names less a first or last word that says only what kind of thing they are."""
    latin = "|".join(re.escape(kind) for kind in wording.kinds if kind.isascii())
    han = "|".join(re.escape(kind) for kind in wording.kinds if not kind.isascii())
    kind = re.compile(rf"[ _-](?:{latin})$|^(?:{latin}) |(?<=[{CJK}]{{2}})(?:{han})$", re.IGNORECASE)
    meant: dict[str, dict[str, str]] = defaultdict(dict)
    ends = tuple(map(key, wording.kinds))
    for row in (row for row in tables.rows(Name) if row.name_key.startswith(ends) or row.name_key.endswith(ends)):
        short = kind.sub("", row.name, count=1)
        if short != row.name:
            meant[key(short)].setdefault(row.entity_id, row.name)
    return {short: min(names.values()) for short, names in meant.items() if len(names) == 1}


def with_synonyms(question: Question) -> Iterator[Question]:
    """ "How do I revert it?" as "How do I roll back it?", which is near enough to match a title."""
    groups = {phrase: group for group in question.wording.words["synonyms"].values() for phrase in group}
    phrases = "|".join(map(re.escape, sorted(groups, key=len, reverse=True)))
    parts = re.split(rf"(?<![\w`-])({phrases})(?![\w`-])", question.text, flags=re.ASCII | re.IGNORECASE)
    choices = [[part] for part in parts]
    for position in range(1, len(parts), 2):
        said = parts[position].casefold()
        choices[position] += (f" {other} " for other in groups.get(said, ()) if other != said)
    for choice in islice(product(*choices), 1, _MOST_REWORDINGS + 1):
        yield question.reworded("".join(choice))

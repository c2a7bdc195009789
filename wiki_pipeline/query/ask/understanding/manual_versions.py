"""A question that names a version of a manual is put to the wiki without that manual's other versions."""

import re
from dataclasses import replace
from typing import NamedTuple

from wiki_pipeline.access.restrict import restrict
from wiki_pipeline.home import Home
from wiki_pipeline.home.view import View
from wiki_pipeline.link.standing.manuals import version_order
from wiki_pipeline.query.ask.understanding.question import Question
from wiki_pipeline.store.tables.corpus import Document
from wiki_pipeline.store.tableset import Tables

_NUMBER = r"(?P<number>\d{1,6}(?:\.(?:\d{1,6}|x))*)(?![a-z\d]|\.\d)"


class AtVersion(NamedTuple):
    view: View
    #: The question without the version.
    text: str
    #: The documents of that version.
    doc_ids: frozenset[str]


def at_named_version(view: View, question: Question) -> AtVersion | None:
    if not any(map(str.isdigit, question.text)):
        return None
    words = question.wording.words["versions"]
    leads, labels = ("|".join(map(re.escape, words[name])) for name in ("leads", "labels"))
    opening = rf"(?<![a-z\d./_-])(?:(?P<lead>{leads}) ?)?(?P<label>(?:{labels}) ?)?"
    pattern = rf"{opening}{_NUMBER}(?P<after> ?(?:{labels})(?![a-z]))?"
    ends_of_names = {question.tokens[name.end - 1].end for name in question.sure_names}
    for found in re.finditer(pattern, question.text, re.IGNORECASE):
        before, after, number = question.text[: found.start()], question.text[found.end() :], found["number"].lower()
        # "Mailroom 1.5" and "in 1.5?" name a version, but "in 1.5 seconds" does not.
        is_placed = not re.match(r" ?\w", after) if found["lead"] else len(before.rstrip()) in ends_of_names
        if not (found["label"] or found["after"] or "x" in number or ("." in number and is_placed)):
            continue
        if chosen := _versions_meant(view.tables, number):
            documents = [one for manual in chosen for one in view.tables.where(Document, manual=manual)]
            own = frozenset(one.doc_id for one in documents if chosen[one.manual] == one.manual_version)
            others = frozenset(one.doc_id for one in documents) - own
            tables = view.tables.memo(_without, others, view.home)
            text = f"{before.rstrip()}{after}".lstrip(" ,")
            return AtVersion(replace(view, tables=tables, hidden=view.hidden | others), text, own)
    return None


def _versions_meant(tables: Tables, number: str) -> dict[str | None, str]:
    """Of each manual that has one, the version with this number, or else the newest that it fits."""

    def fits(version: str) -> bool:
        pairs = zip(number.split("."), version.split("."), strict=False)
        return all(asked == part or "x" in (asked, part) for asked, part in pairs)

    fitting = [(manual, version) for manual, version in tables.memo(_versions) if version and fits(version)]
    return dict(sorted(fitting, key=lambda pair: (pair[1] == number, version_order(pair[1]))))


def _versions(tables: Tables) -> set[tuple[str | None, ...]]:
    return set(tables.select(Document, "manual", "manual_version"))


def _without(tables: Tables, doc_ids: frozenset[str], home: Home) -> Tables:
    return restrict(tables, doc_ids, home)

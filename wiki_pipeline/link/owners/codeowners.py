"""The owners that a source's CODEOWNERS file gives to the subjects of its documents."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wiki_pipeline.errors import WikiError
from wiki_pipeline.extract.rules.parties import is_address
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.entities.scopes import Scopes
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim, Document, Section, Sentence
from wiki_pipeline.store.tables.review import Decision
from wiki_pipeline.text.path_patterns import CODEOWNERS, matcher

#: The qualifier that names the document which a rule was applied to.
PATH = "path"
_LINE = re.compile(r"^[ \t]*(?P<rule>(?P<pattern>(?:\\ |[^\s#`])(?:\\ |\S)*)(?P<owners>(?:[ \t]+[^\s#]\S*)*))", re.M)
#: GitLab's, which may name the owners of the rules under it.
_SECTION = re.compile(r"\^?\[[^\]\n]+\](?:\[\d+\])?(?=\s|$)")


class _Rule(NamedTuple):
    matches: Callable[[str], bool]
    owners: list[str]
    #: The line that names them.
    line: Sentence


def find(corpus: Corpus) -> Iterator[Claim]:
    """A page that names its own owner keeps it."""
    found = [one for one in corpus.documents.values() if one.path in CODEOWNERS]
    files = {one.source: one for one in sorted(found, key=lambda one: -CODEOWNERS.index(one.path))}
    if not files:
        return
    rules = {source: _sections(corpus, file) for source, file in files.items()}
    stated = {(claim.doc_id, claim.subject) for claim in corpus.tables.where(Claim, kind=Kind.OWNER)}
    scopes = Scopes(corpus.tables.rows(Decision), corpus.lexicon.vocabulary)
    for document in corpus.documents.values():
        file, subject = files.get(document.source), document.subject
        if not file or document.path in CODEOWNERS or document.kind != "prose" or (document.doc_id, subject) in stated:
            continue
        # Said in another file, such a name would mean another thing.
        if scopes.of(document) != scopes.of(file) or key(subject) in scopes.generic or key(subject) in scopes.separate:
            continue
        for section in rules[document.source]:
            if rule := next((rule for rule in reversed(section) if rule.matches(document.path)), None):
                for owner in rule.owners if not document.is_retired else ():
                    yield from corpus.claim(Kind.OWNER, subject, owner, rule.line, {PATH: document.path})


def _sections(corpus: Corpus, file: Document) -> list[list[_Rule]]:
    """In each section, the last rule that matches a path decides."""
    section_id = corpus.tables.where(Section, doc_id=file.doc_id)[0].section_id
    sections: list[list[_Rule]] = [[]]
    default = None
    for found in _LINE.finditer(file.text):
        line = Sentence(file.doc_id, section_id, "item", *found.span("rule"), "")
        owners = list(filter(is_address, found["owners"].split()))
        if _SECTION.match(found["rule"]):
            sections.append([])
            default = owners, line
        elif matches := _matcher(found["pattern"]):
            sections[-1].append(_Rule(matches, *(default if default and not owners else (owners, line))))
    return sections


def _matcher(pattern: str) -> Callable[[str], bool] | None:
    """None for a line that is not valid, which Git's hosts skip too."""
    try:
        matches = matcher([pattern], "CODEOWNERS")
    except WikiError:
        return None
    if not pattern.endswith("/*") or "**" in pattern:
        return matches
    # Unlike in `.gitignore`, `docs/*` leaves out the folders in `docs`.
    return lambda path: matches(path) and path.count("/") == pattern.lstrip("/").count("/")

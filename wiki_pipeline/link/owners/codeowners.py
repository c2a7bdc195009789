"""The owners that a source's CODEOWNERS file gives to the subjects of its documents."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from wiki_pipeline.errors import WikiError
from wiki_pipeline.extract.rules.parties import is_address
from wiki_pipeline.link.concepts.corpus import Corpus
from wiki_pipeline.link.entities.scopes import scopes_in
from wiki_pipeline.link.inputs import Placed, per_document
from wiki_pipeline.link.names import key
from wiki_pipeline.records import Kind
from wiki_pipeline.store.steps import Interim
from wiki_pipeline.store.tables.corpus import Claim, Document, Sentence
from wiki_pipeline.store.tableset import Tables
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


class _Owned(Interim):
    """A document that its source's CODEOWNERS file may speak for."""

    source: str
    path: str
    subject: str


def find(corpus: Corpus) -> Iterator[Claim]:
    file, tables = corpus.document, corpus.tables
    if file.path not in CODEOWNERS:
        return
    if any(
        tables.has(Placed, place=replace(file, path=path).place) for path in CODEOWNERS[: CODEOWNERS.index(file.path)]
    ):
        return
    scopes, sections = scopes_in(tables), _sections(corpus, file)
    for owned in tables.where(_Owned, source=file.source):
        # Said in another file, such a name would mean another thing.
        if scopes.of(owned) != scopes.of(file) or key(owned.subject) in scopes.generic | scopes.separate:
            continue
        for section in sections:
            if rule := next((rule for rule in reversed(section) if rule.matches(owned.path)), None):
                for owner in rule.owners:
                    yield from corpus.claim(Kind.OWNER, owned.subject, owner, rule.line, {PATH: owned.path})


@per_document(_Owned)
def without_an_owner(tables: Tables, doc_id: str) -> Iterator[_Owned]:
    """A page that names its own owner keeps it."""
    corpus = Corpus(tables, doc_id)
    document = corpus.document
    has_owner = any((claim.kind, claim.subject) == (Kind.OWNER, document.subject) for claim in corpus.claims)
    if document.kind == "prose" and not (has_owner or document.is_retired or document.path in CODEOWNERS):
        yield _Owned(document.source, document.path, document.subject)


def _sections(corpus: Corpus, file: Document) -> list[list[_Rule]]:
    """In each section, the last rule that matches a path decides."""
    section_id = next(iter(corpus.sections))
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

"""Asset documents: Markdown in which a person describes a table, a BI data set or a dashboard."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from wiki_pipeline.parse.structure import from_markdown
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.vocabulary import Vocabulary

_HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
_ID_FIELDS = ("asset", "asset_id", "table", "dataset", "dashboard", "id")
_KIND_FIELDS = ("kind", "type", "asset_type", "asset_kind", "asset")
_QUALIFIED = re.compile(r"[\w-]+(?:\.[\w-]+)+")
# Manuals have sections on aliases, metrics and schemas too.
_TELLING_SECTIONS = {"business_entity", "difference", "bi_use"}
_BUILT_IN = Vocabulary()


def read(text: str) -> ParsedDocument | None:
    words = _BUILT_IN.load("warehouse")
    sections = {named(heading, words["sections"]) for heading in _HEADING.findall(text)} - {None}
    if not sections:
        return None
    declares = re.match(r"\s*---\n(?:.+\n)*?(?:asset\w*|kind|type|table|dataset|dashboard) *:", text)
    if not declares and len(sections) < 3:
        return None
    document = from_markdown(text)
    matter = document.front_matter
    telling = len(sections & _TELLING_SECTIONS)
    if not (
        declared_kind(matter, words["kinds"])
        or "asset" in matter
        or (len(sections) >= 4 and telling >= 2)
        or (len(sections) >= 3 and "scenario" in sections and (telling or _QUALIFIED.fullmatch(document.title or "")))
    ):
        return None
    ids = (matter[name].strip() for name in _ID_FIELDS if isinstance(matter.get(name), str))
    stated = next((name for name in ids if name and name.lower() not in words["kinds"]), None)
    return replace(document, kind="asset", title=stated or document.title)


def named(text: str, groups: Mapping[str, Sequence[str]]) -> str | None:
    """The group with the longest phrase that the text holds."""
    spaced = f" {' '.join(re.findall('[a-z-]+|[^ -~]+', ' '.join(text.lower().split())))} "
    found = [
        (len(phrase), group)
        for group, phrases in groups.items()
        for phrase in phrases
        if (f" {phrase} " if phrase.isascii() else phrase) in spaced
    ]
    return max(found)[1] if found else None


def declared_kind(front_matter: Mapping[str, Any], kinds: Mapping[str, Sequence[str]]) -> str | None:
    """From `kind: dashboard` or from `dashboard: Weekly sales`."""
    stated = {re.sub("[_-]", " ", str(front_matter.get(name)).lower()) for name in _KIND_FIELDS}
    stated |= {kind for kind in kinds if isinstance(front_matter.get(kind), str)}
    return next((kind for kind, phrases in kinds.items() if stated & set(phrases)), None)

"""The check that every claim passes, whichever extractor found it."""

from collections.abc import Mapping

from wiki_pipeline.records import Kind, SectionText, Statement
from wiki_pipeline.vocabulary.kinds import BUILT_IN, Declaration

#: The qualifier of a claim that stands in for its whole quote, which therefore lies in no passage.
COVERS = "covers"
#: Starts the qualifier that keeps a table column for which the claim's kind has no field.
COLUMN = "column:"


def is_label(field: str, kind: Declaration | None) -> bool:
    """Whether a qualifier classifies or places a claim. All others repeat the source's words."""
    return field in (COVERS, "modality") or (kind is not None and field in kind.labels)


def problem(statement: Statement, section: SectionText, kinds: Mapping[str, Declaration] = BUILT_IN) -> str | None:
    """Why the section does not support the statement, or None if it does."""
    if not 0 <= statement.char_start < statement.char_end <= len(section.text):
        return "its span lies outside the section"
    quote = section.text[statement.char_start : statement.char_end]
    if not quote.strip():
        return "its quote is blank"
    if not statement.value.strip() and statement.kind != Kind.PASSAGE:
        return "it states no value"
    stated = {"value": statement.value} | {
        field: words for field, words in statement.qualifiers.items() if not is_label(field, kinds.get(statement.kind))
    }
    for field, words in stated.items():
        if words not in quote and not any(words in heading for heading in section.heading_path):
            return f"its {field} is in neither its quote nor its heading path"
    if statement.subject and not _is_named(statement.subject, quote, section):
        return "its subject is not named in the section or its heading path"
    return None


def _is_named(subject: str, quote: str, section: SectionText) -> bool:
    name = _folded(subject)
    return any(name in _folded(text) for text in (*section.heading_path, section.title or "", quote, section.text))


def _folded(text: str) -> str:
    return " ".join(text.casefold().replace("\\", "").split())

"""The check that every claim passes, whichever extractor found it."""

from wiki_pipeline.records import Kind, SectionText, Statement

#: The qualifier of a claim that stands in for its whole quote, which therefore lies in no passage.
COVERS = "covers"
#: Starts the qualifier that keeps a table column for which the claim's kind has no field.
COLUMN = "column:"
#: Qualifiers that classify or place a claim. All others repeat the source's words.
LABELS = frozenset(
    {COVERS, "code_language", "label", "modality", "number", "predicate", "procedure", "required", "scope"}
)


def problem(statement: Statement, section: SectionText) -> str | None:
    """Why the section does not support the statement, or None if it does."""
    if not 0 <= statement.char_start < statement.char_end <= len(section.text):
        return "its span lies outside the section"
    quote = section.text[statement.char_start : statement.char_end]
    if not quote.strip():
        return "its quote is blank"
    if not statement.value.strip() and statement.kind != Kind.PASSAGE:
        return "it states no value"
    stated = {"value": statement.value} | {
        field: words for field, words in statement.qualifiers.items() if field not in LABELS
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
    return " ".join(text.casefold().split())

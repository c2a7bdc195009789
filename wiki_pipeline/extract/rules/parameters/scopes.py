"""The scope that tells apart parameters of one name, in words that a translation shares where possible."""

import re

from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.reading import Reading

# Between the words of a heading such as "RouterOptions" or "<tls_config>".
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|_")
_FILE_SECTION = re.compile(r"\[\[?[\w.-]+\]\]?")


def scope(reading: Reading, headings: tuple[str, ...], *within: str) -> str:
    """The scope of parameters under these headings, and `within` a parent parameter or a group."""
    parts = [_label(reading, heading) or _specific(reading, heading) for heading in headings]
    distinct = [part for part in dict.fromkeys([*parts, *within]) if part and not reading.is_subject(part)]
    return " / ".join(distinct)


def labelled_scope(reading: Reading) -> str:
    """The scope of a remark in prose, whose heading more often gives its topic than its scope."""
    return " / ".join(filter(None, dict.fromkeys(_label(reading, heading) for heading in reading.aspects)))


def announces_parameters(reading: Reading, lead_in: str, headings: tuple[str, ...]) -> bool:
    """Whether the nearest of the lead-in and headings that says what is listed says that parameters are."""
    for written in (lead_in, *reversed(headings), reading.section.title or ""):
        words = _JOINT.sub(" ", written) if " " not in written else written
        if _FILE_SECTION.fullmatch(written):
            return True
        if reading.lexicon.occurs("parameters.contexts", words):
            return not reading.lexicon.closes("parameters.other_contexts", words.rstrip(":： "))
        if reading.lexicon.occurs("parameters.other_contexts", words):
            return False
    return False


def announces_entries(
    reading: Reading, lead_in: str, headings: tuple[str, ...], parents: tuple[str, ...], is_run: bool
) -> bool:
    """The same for a list. Only one that `is_run` of identifiers may look past its own lead-in and heading."""
    leads = lead_in.endswith((":", "："))
    if (parents or leads) and reading.lexicon.regex(r"@{parameters.contexts}[^,，]{0,40}$").search(lead_in):
        return announces_parameters(reading, lead_in, ())
    # The list under a described parameter may hold its values. A mere key holds further keys.
    is_described = parents and (lead_in or reading.title == parents[-1])
    if is_described or any(reading.lexicon.occurs("parameters.examples", heading) for heading in headings):
        return False
    return (is_run or not leads) and announces_parameters(
        reading, lead_in * is_run, headings if is_run else headings[-1:]
    )


def _specific(reading: Reading, heading: str) -> str:
    """ "Consumer" for "Attributes for the Consumer"."""
    joining = reading.lexicon.regex("@{subjects.function_words}|^@{procedures.chores}")
    return names.specific_part(joining.sub(" ", heading), reading.lexicon)


def _label(reading: Reading, heading: str) -> str:
    """The label of a heading that is only a scope's words and generic ones, such as "Plugin Metadata"."""
    for label in reading.lexicon.entry("parameters.scopes"):
        rest, count = reading.lexicon.regex(f"@{{parameters.scopes.{label}}}").subn(" ", heading)
        if count and names.is_generic(rest, reading.lexicon):
            return str(label)
    return ""

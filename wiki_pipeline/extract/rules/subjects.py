"""What a document and each of its sections are about."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from wiki_pipeline import markup
from wiki_pipeline.extract.rules import names
from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.extract.rules.names import HAS_HAN
from wiki_pipeline.records import SectionText
from wiki_pipeline.text.path_patterns import as_markdown

_BRACKETED = re.compile(r"([^()（）]{1,80}?)\s*[(（]([^()（）]{1,60})[)）]")
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.、)]?\s+|\d{1,2}、|[一二三四五六七八九十]{1,3}、)")
_VERSION = re.compile(r"v?\d[\w.]*", re.I)
# Notion ends the name of every exported file with the page's id.
_EXPORT_ID = re.compile(r" [0-9a-f]{32}$")


def of_document(title: str | None, path: str, lexicon: Lexicon) -> str:
    """The name of a document's own subject. A title that any document could have yields to the folder."""
    file = PurePosixPath(as_markdown(path))
    stem = _EXPORT_ID.sub("", file.stem)
    stem = re.sub(r"[._](?:en|zh)(?:[-_][A-Za-z]{2,4})?$", "", stem)
    name = next(iter(names_in(title or stem, lexicon)), stem)
    is_front_page = lexicon.lists("subjects.front_pages", name)
    if not is_front_page and not lexicon.lists("subjects.page_titles", name.replace("-", " ")):
        return name
    if is_front_page and not names.is_generic(stem, lexicon) and not lexicon.lists("subjects.front_pages", stem):
        return stem
    folders = [_EXPORT_ID.sub("", part) for part in file.parent.parts if not _is_plain_folder(part, lexicon)]
    if not folders:
        return name
    if names.is_generic(folders[-1].replace("-", " "), lexicon):
        return " ".join(folders[-2:] if is_front_page else [*folders[-2:], name])
    return folders[-1] if is_front_page or lexicon.lists("parameters.contexts", name) else f"{folders[-1]} {name}"


def _is_plain_folder(folder: str, lexicon: Lexicon) -> bool:
    without_region = re.sub(r"^([a-z]{2})[-_][A-Za-z]{2,4}$", r"\1", folder)
    return bool(_VERSION.fullmatch(folder)) or lexicon.lists("subjects.plain_folders", without_region)


@lru_cache(maxsize=1024)
def names_in(title: str, lexicon: Lexicon) -> tuple[str, ...]:
    """The name that a title gives, and then its alias if it is of the form "X (Y)"."""
    title = _NUMBERING.sub("", markup.inline(title))
    found = _BRACKETED.fullmatch(title)
    if not found:
        return (title,) if title else ()
    outer, inner = found[1].strip(), found[2].strip()
    if cue := lexicon.regex(r"@{statements.aliases.cues}[\s:：]*").match(inner):
        return outer, inner[cue.end() :].strip('"“”')
    if not is_alias(outer, inner, lexicon):
        return (title,)
    # In "Rate Limiting (limit-req)" the identifier is the name, and the words before it only describe.
    describes = (
        names.is_identifier(inner) and not HAS_HAN.search(outer) and not lexicon.closes("subjects.components", outer)
    )
    return (inner, outer) if describes else (outer, inner)


def is_alias(outer: str, inner: str, lexicon: Lexicon) -> bool:
    """Whether, in "outer (inner)", the brackets hold another name and not a remark."""
    if lexicon.lists("statements.aliases.remarks", inner) or _VERSION.fullmatch(inner):
        return False
    if names.abbreviates(inner, outer) or names.abbreviates(outer, inner):
        return True
    if names.is_task(outer, lexicon) or not names.is_name(inner, lexicon):
        return False
    if bool(HAS_HAN.search(outer)) != bool(HAS_HAN.search(inner)):
        is_label = re.search(r"_|^[A-Z]\d+$", inner)  # a parameter, or a level such as "L1"
        return not is_label and not lexicon.occurs("subjects.function_words", outer)
    if names.is_identifier(inner):
        return names.share_a_word(inner, outer) or names.kind_of(inner, lexicon) not in ("", inner)
    return names.squashed(inner) == names.squashed(outer)


def of_section(section: SectionText, opening: str, lexicon: Lexicon) -> tuple[str, tuple[str, ...]]:
    """The section's subject ("" for the document's) and the headings below the one that names it.

    A section is read apart from its neighbours, so all but its own heading are judged by their words alone.
    """
    title = markup.inline(section.title or "")
    path = section.heading_path
    if path and (_repeats(path[0], title) or _is_second_title(section, title, lexicon)):
        path = path[1:]
    own = names_in(title, lexicon)
    for depth in reversed(range(len(path))):
        name = next(iter(names_in(path[depth], lexicon)), "")
        if any(names.same(name, other, lexicon) for other in own):
            return "", path[depth + 1 :]
        if _names_a_thing(name, title, path, depth, opening, lexicon):
            return name, path[depth + 1 :]
    return "", path


def _is_second_title(section: SectionText, title: str, lexicon: Lexicon) -> bool:
    """A heading over the whole document names something else only under a title such as "Services"."""
    is_vague = names.is_generic(title, lexicon) or lexicon.closes("subjects.catalogues", title)
    return section.has_headline and bool(title) and not is_vague


def _repeats(heading: str, title: str) -> bool:
    one, two = sorted((names.squashed(heading), names.squashed(title)), key=len)
    return bool(one) and one in two and 2 * len(one) >= len(two)


def _names_a_thing(name: str, title: str, path: tuple[str, ...], depth: int, opening: str, lexicon: Lexicon) -> bool:
    if not names.is_name(name, lexicon):
        return False
    parent = _NUMBERING.sub("", path[depth - 1]) if depth else title
    is_own = depth == len(path) - 1
    if lexicon.closes("subjects.glossaries", parent) and lexicon.closes("subjects.catalogues", parent):
        return len(name) > 1  # not the letters that divide a glossary
    if _is_one_thing(title, lexicon) or any(
        lexicon.occurs("parameters.examples", above) for above in path[: depth + 1]
    ):
        return False
    is_defined = is_own and _defines(opening, name, lexicon)
    if names.is_aspect(name, lexicon) or (names.is_task(name, lexicon) and not is_defined):
        return False
    if any(lexicon.occurs("parameters.contexts", above) for above in (title, *path[:depth])):
        return False
    if is_defined or lexicon.closes("subjects.catalogues", parent):
        return True
    if lexicon.closes("subjects.components", re.sub("[-_]", " ", name)):
        return not names.is_generic(names.without_kind(name, lexicon), lexicon)
    # What has an overview or a configuration of its own is a thing.
    has_aspects = not is_own and lexicon.lists("subjects.own_aspects", _NUMBERING.sub("", path[depth + 1]))
    return depth == 0 and has_aspects and all(not word.islower() for word in name.split()[1:])


def _is_one_thing(title: str, lexicon: Lexicon) -> bool:
    own = names_in(title, lexicon)
    return any(
        (names.is_identifier(name) and not names.is_generic(name, lexicon))
        or lexicon.closes("subjects.single_things", name)
        for name in own
    ) and not lexicon.closes("subjects.catalogues", title)


def _defines(opening: str, name: str, lexicon: Lexicon) -> bool:
    """Whether the text starts "The NAME is a ..."."""
    pattern = r"(?:(?:The|An?)\s+)?(.{1,70}?)\s*(?:[(（][^()（）]{1,60}[)）]\s*)?@{statements.definitions.verbs}"
    found = lexicon.regex(pattern).match(markup.inline(opening))
    return bool(found and names.same(found[1], name, lexicon))

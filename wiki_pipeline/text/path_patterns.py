"""Patterns as in `.gitignore`, which choose documents in sources, access rules and search filters."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product

from wiki_pipeline.errors import WikiError

#: Where a source may keep that file. The first that it has counts.
CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
#: What follows `.md` in the name of a page that a site generator fills in.
TEMPLATES = (".erb", ".liquid", ".j2", ".jinja", ".jinja2", ".njk")

_TEMPLATE = re.compile(rf"(?:\.html)?\.(?:md|markdown)(?:{'|'.join(map(re.escape, TEMPLATES))})$", re.IGNORECASE)
_EXPORT = re.compile(r"(?:.*?\.zip/)?", re.IGNORECASE)
_YEAR = r"(?:19|20)\d\d\b"
#: Not after a wildcard, since `* 2.md` without its number would match every page.
_GAP = r"(?<![*\\])\\? "
_END = r"(?=(?:\.[^ .]+)*$)"
#: What exports add to a title: Notion's id, both ends of that id, or the name of a Confluence page's file.
_ID = re.compile(rf"{_GAP}(?:[0-9a-f]{{32}}(?:_all)?|(?!{_YEAR}-{_YEAR})[0-9a-f]{{4}}-[0-9a-f]{{4}}|[^ ]+_\d+){_END}")
#: Also the ids that could be the end of a title: Confluence's numbers, and those of Notion's attachments.
_POSSIBLE_ID = re.compile(rf"{_ID.pattern}|{_GAP}(?:[0-9a-f]{{8}}|(?!{_YEAR})\d+){_END}")


def matcher(patterns: Iterable[str], setting: str) -> Callable[[str], bool]:
    """Tells whether a path matches. `setting` names the patterns' origin in an error."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise WikiError(f"{setting} is not a valid pattern: {error}") from None


def wary_matcher(patterns: Sequence[str], setting: str) -> Callable[[str], bool]:
    """For patterns that keep text from readers: inside an export, they hold with or without the ids in a path.

    Ids come and go with a page's namesakes, and 0.1.0 put them on folders too. It matches all that `matcher`
    does, and an exception (`!`) holds only as it is written.
    """
    as_written = matcher(patterns, setting)
    last_first = [
        (False, matcher([pattern[1:]], setting)) if pattern.startswith("!") else (True, _any_ids(pattern, setting))
        for pattern in reversed(patterns)
    ]

    def matches(path: str) -> bool:
        if as_written(path):
            return True
        return bool(_split(path)[0]) and next((verdict for verdict, applies in last_first if applies(path)), False)

    return matches


def _any_ids(pattern: str, setting: str) -> Callable[[str], bool]:
    """A file's own id is left out of the pattern or of the path. Out of both, it would match every namesake."""
    # `Pay ID*` stands for a page and its folder, and not for all that `Pay*` does.
    is_both = pattern.endswith("*") and _ID.search(pattern[:-1].rpartition("/")[2])
    with_id, without_id = [], []
    for each in [f"{pattern[:-1]}.*", f"{pattern[:-1]}/"] if is_both else [pattern]:
        export, folders, name = _split(each)
        for spelt in product(*({_ID.sub("", folder), _POSSIBLE_ID.sub("", folder)} for folder in folders)):
            start = export + "".join(f"{folder}/" for folder in spelt)
            with_id += [each, start + re.sub(r"(?<=[0-9a-f]{32})_all", "", name)]
            without_id.append(start + _POSSIBLE_ID.sub("", name))
    named, either = matcher(set(with_id), setting), matcher({*with_id, *without_id}, setting)

    def matches(path: str) -> bool:
        export, folders, name = _split(path)
        starts = {path.removesuffix(name), export + "".join(f"{_ID.sub('', folder)}/" for folder in folders)}
        return any(either(start + name) or named(start + _POSSIBLE_ID.sub("", name)) for start in starts)

    return matches


def _split(path: str) -> tuple[str, list[str], str]:
    """The export's own path with its slash, if there is one, and the folders and the name that follow."""
    inside = _EXPORT.sub("", path, count=1)
    *folders, name = inside.split("/")
    return path.removesuffix(inside), folders, name


def as_markdown(path: str) -> str:
    """`keys.md` for a template such as `keys.html.md.erb`. Any other path is as it was."""
    return _TEMPLATE.sub(".md", path)


def from_shell(path: str) -> str:
    """A path as a shell completes it, on Windows too, as a pattern."""
    return path.replace("\\", "/").removeprefix("./")

"""Patterns as in `.gitignore`, which choose documents in sources, access rules and search filters."""

import re
from collections.abc import Callable, Iterable

from wiki_pipeline.errors import WikiError


def matcher(patterns: Iterable[str], setting: str) -> Callable[[str], bool]:
    """Tells whether a path matches. `setting` names the patterns' origin in an error."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns).match_file
    except (ValueError, re.error) as error:
        raise WikiError(f"{setting} is not a valid pattern: {error}") from None


def from_shell(path: str) -> str:
    """A path as a shell completes it, on Windows too, as a pattern."""
    return path.replace("\\", "/").removeprefix("./")

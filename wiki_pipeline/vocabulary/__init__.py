"""Word lists and prompts: the TOML files beside this one, extended by the same files in a home."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint

_BUILT_IN = Path(__file__).parent
#: What a line that is not TOML may hold, and what to do about it.
_TYPING_SLIPS = (
    (r"\x00", "Save it as UTF-8."),
    (r"[=\[,]\s*[“”„‘’]", "Use straight quotation marks."),
    (r"[\xa0\u3000]", "Replace the no-break or wide space on that line with an ordinary one."),
    (r'"[^"]*\\', "Put a path with backslashes in single quotation marks."),
    (r"(?i)=\s*(?:true|false|yes|no|on|off)\s*(?:#|$)", "Write `true` or `false`, in lower case."),
    (r"=\s*[^\W\d]", "Put text in quotation marks."),
    (r"^\s*[\w.-]+\s*:", "Write `name = value`."),
)


class Vocabulary:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._loaded: dict[str, dict[str, Any]] = {}

    def load(self, name: str) -> dict[str, Any]:
        """The built-in `NAME.toml` with the user's laid over it."""
        if name not in self._loaded:
            words = _built_in(name)
            if self._folder and (own := self._folder / f"{name}.toml").exists():
                words = overlay(words, read_toml(own), str(own))
            self._loaded[name] = words
        return self._loaded[name]

    def fingerprint(self, *names: str) -> str:
        return fingerprint([self.load(name) for name in names])

    @cached_property
    def version(self) -> str:
        """Of all its files, none of which is parsed for it."""
        paths = (path for folder in (_BUILT_IN, self._folder) if folder for path in sorted(folder.glob("*.toml")))
        return fingerprint([(path.name, path.read_bytes()) for path in paths if path.is_file()])


@cache
def _built_in(name: str) -> dict[str, Any]:
    return tomllib.loads((_BUILT_IN / f"{name}.toml").read_text("utf-8"))


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file that a person wrote, with an error that names the file and the cause."""
    try:
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise WikiError(f"{path} cannot be opened: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise WikiError(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        number = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(number[1]) - 1 if number else -1]
        hint = next((hint for pattern, hint in _TYPING_SLIPS if re.search(pattern, line)), "")
        raise WikiError(f"{path} is not valid TOML: {error}. {hint}".strip()) from None


def overlay(base: Any, own: Any, place: str) -> Any:
    """Tables merge, lists grow, and "!word" takes a word out. `false` removes a key."""
    if isinstance(base, dict) and isinstance(own, dict):
        merged = base | {key: overlay(base.get(key), value, f"{place}, `{key}`") for key, value in own.items()}
        return {k: v for k, v in merged.items() if v is not False or isinstance(base.get(k), bool)}
    if isinstance(base, list) and isinstance(own, list):
        removals = [item for item in own if isinstance(item, str) and item.startswith("!")]
        gone = removals + [item[1:] for item in removals]
        return [item for item in base + [item for item in own if item not in base] if item not in gone]
    if isinstance(base, list | dict) and own is not False:
        shape = 'a list, as in ["a", "b"]' if isinstance(base, list) else "a table"
        raise WikiError(f"{place}: expected {shape}.")
    return own

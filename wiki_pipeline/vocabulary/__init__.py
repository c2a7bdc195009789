"""Word lists and prompts: the TOML files beside this one, extended by the same files in a home."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint

_BUILT_IN = Path(__file__).parent


class Vocabulary:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._loaded: dict[str, dict[str, Any]] = {}

    def load(self, name: str) -> dict[str, Any]:
        """The built-in `NAME.toml` with the user's laid over it."""
        if name not in self._loaded:
            words = _built_in(name)
            if self._folder and (own := self._folder / f"{name}.toml").exists():
                words = _overlay(words, read_toml(own))
            self._loaded[name] = words
        return self._loaded[name]

    def fingerprint(self, *names: str) -> str:
        return fingerprint([self.load(name) for name in names])


@cache
def _built_in(name: str) -> dict[str, Any]:
    return tomllib.loads((_BUILT_IN / f"{name}.toml").read_text("utf-8"))


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file that a person wrote, with an error that names the file and the cause."""
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise WikiError(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise WikiError(f"{path} is not valid TOML: {error}") from None


def _overlay(base: Any, own: Any) -> Any:
    """Tables merge, lists grow, and "!word" takes a word out. `false` removes a key."""
    if isinstance(base, dict) and isinstance(own, dict):
        merged = base | {key: _overlay(base.get(key), value) for key, value in own.items()}
        return {k: v for k, v in merged.items() if v is not False or isinstance(base.get(k), bool)}
    if isinstance(base, list) and isinstance(own, list):
        removals = [item for item in own if isinstance(item, str) and item.startswith("!")]
        gone = removals + [item[1:] for item in removals]
        return [item for item in base + [item for item in own if item not in base] if item not in gone]
    return own

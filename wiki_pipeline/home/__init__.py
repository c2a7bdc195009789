"""The folder that one wiki lives in."""

import os
from functools import cached_property
from pathlib import Path

from wiki_pipeline.settings import Settings, load_settings
from wiki_pipeline.store.files import Store
from wiki_pipeline.vocabulary import Vocabulary

DEFAULT_HOME = "data/wiki"


class Home:
    """A wiki's folder, with its settings and vocabulary as they stood when first read."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("WIKI_HOME") or DEFAULT_HOME).expanduser().resolve()

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.path / "wiki.toml")

    @property
    def step_cache(self) -> Path:
        """What each keyed step read and made. A build makes it again if it is gone."""
        return self.path / "cache" / "steps.sqlite"

    @property
    def pages_cache(self) -> Path:
        """The same for `pages/`. It is there while they are for readers from whom something is hidden."""
        return self.step_cache.with_stem("pages")

    @cached_property
    def store(self) -> Store:
        return Store(self.path / "store", self.settings.store.url, self.settings.store.options)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.path / "vocabulary")


def configuration(home: Path) -> dict[str, bytes]:
    """The settings, vocabulary and templates of a home, by their paths in it."""
    paths = [home / "wiki.toml", *(home / "vocabulary").glob("*.toml"), *(home / "templates").glob("*.j2")]
    return {path.relative_to(home).as_posix(): path.read_bytes() for path in paths if path.exists()}

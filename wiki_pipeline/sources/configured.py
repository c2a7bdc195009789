"""Which sources a home has: those in `wiki.toml`, or else the one that it was last built from."""

from pathlib import Path

from msgspec.structs import replace

from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.settings.sources import SourceSettings

DEFAULT_SOURCE = "data/sources"
#: The name of a source that is given on the command line. Being fixed, it lets the folder move.
UNNAMED = "documents"
_REMEMBERED = "source.json"


def sources_of(home: Home, given: str | None = None) -> list[SourceSettings]:
    """Each with its name, and with an absolute URL."""
    if not home.settings.sources:
        remembered = None if given else home.store.load(_REMEMBERED, str)
        url = _absolute(remembered, home.path) if remembered else _absolute(given or DEFAULT_SOURCE, Path.cwd())
        return [SourceSettings(url=url, name=UNNAMED)]
    sources = [replace(source, url=_absolute(source.url, home.path)) for source in home.settings.sources]
    sources = [replace(source, name=source.name or source.url.rpartition("/")[2]) for source in sources]
    if given and _absolute(given, Path.cwd()) not in [source.url for source in sources]:
        raise WikiError(f"wiki.toml lists this wiki's [[sources]], and {given} is not one. Add it there.")
    names = [source.name for source in sources]
    if twice := [name for name in names if names.count(name) > 1]:
        raise WikiError(f"Two [[sources]] in wiki.toml are named `{twice[0]}`. Give each its own `name`.")
    return sources


def remember(home: Home, sources: list[SourceSettings]) -> None:
    if home.settings.sources:
        return
    url = sources[0].url
    if Path(url).is_relative_to(home.path):  # so that it moves with the home
        url = Path(url).relative_to(home.path).as_posix()
    if home.store.load(_REMEMBERED, str) != url:
        home.store.save(_REMEMBERED, url)


def is_local(url: str) -> bool:
    return "://" not in url


def _absolute(url: str, base: Path) -> str:
    url = url.removeprefix("file://")
    return (base / Path(url).expanduser()).resolve().as_posix() if is_local(url) else url.rstrip("/")

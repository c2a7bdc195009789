"""The Jinja templates: those in the home's `templates/` folder, or else the built-in ones."""

from functools import lru_cache
from pathlib import Path

import jinja2

from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.markup import prefixed
from wiki_pipeline.text.decoding import decode

_BUILT_IN = Path(__file__).parent / "templates"


class Templates:
    def __init__(self, home: Home) -> None:
        self._sources = {}
        for path in sorted(_BUILT_IN.glob("*.j2")):
            # The second name lets a user's template extend the one that it replaces.
            self._sources[path.name] = self._sources[f"default/{path.name}"] = path.read_text("utf-8")
        for path in sorted((home.path / "templates").glob("[!.]*.j2")):
            self._sources[path.name] = decode(path.read_bytes())
        self._environment = _environment(tuple(self._sources.items()))
        self.fingerprint = fingerprint(self._sources)

    def render(self, name: str, **context: object) -> str:
        try:
            return self._environment.get_template(f"{name}.md.j2").render(context).strip() + "\n"
        except jinja2.TemplateSyntaxError as error:
            raise WikiError(f"templates/{error.name}, line {error.lineno}: {error.message}") from None
        except (jinja2.TemplateError, TypeError, RecursionError) as error:
            raise WikiError(f"templates/{name}.md.j2: {type(error).__name__}: {error}") from None


@lru_cache(8)
def _environment(sources: tuple[tuple[str, str], ...]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.DictLoader(dict(sources)),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["quoted"] = lambda text: prefixed(text, "> ", "> ")
    return environment

"""The HTML templates. Whatever they are given is escaped, unless it is `Markup`."""

from datetime import datetime
from pathlib import Path
from urllib.parse import quote, urlsplit

import jinja2

from wiki_pipeline import markup
from wiki_pipeline.web import knowledge
from wiki_pipeline.web.excerpts import excerpt
from wiki_pipeline.web.markdown import is_outside


def render(template: str, **context: object) -> str:
    return _ENVIRONMENT.get_template(f"{template}.html").render(context)


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _local(url: object) -> str:
    """A request's address on this site, with its query."""
    parts = urlsplit(str(url))
    return quote(parts.path) + f"?{parts.query}" * bool(parts.query)


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_ENVIRONMENT.filters.update(
    day=_day, local=_local, excerpt=excerpt, counted=_count, words=markup.inline, pieces=knowledge.pieces
)
_ENVIRONMENT.tests.update(outside=is_outside)

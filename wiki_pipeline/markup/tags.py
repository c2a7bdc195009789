"""HTML and JSX tags, Hugo shortcodes and Liquid tags, read as one thing: a name with arguments."""

import html
import re
from typing import NamedTuple

HTML_NAMES = frozenset(
    """a abbr article aside b big blockquote br caption center cite code col colgroup dd del details dfn
    div dl dt em figcaption figure font footer h1 h2 h3 h4 h5 h6 hr i iframe img ins kbd li mark nav nobr ol
    p picture pre q s samp section small span strike strong sub summary sup table tbody td tfoot th thead
    tr tt u ul var video wbr""".split()  # noqa: SIM905
)

# Possessive and bounded, so that a tag which never ends costs little.
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
TAG_PATTERN = (
    rf"""</?[A-Za-z][\w.-]*+(?:\s(?:[^<>"'{{/]++|/(?!>)|"[^"]*+"|'[^']*+'|{_BRACES})*+)?/?>"""
    r"|\{\{[<%](?:(?![>%]\}\}|\{\{[<%])[\s\S]){1,2000}+[>%]\}\}"
    r"|\{%(?:(?!%\}|\{%)[\s\S]){1,2000}+%\}"
)
TAG = re.compile(TAG_PATTERN)
_PARTS = re.compile(r"(?:<|\{\{[<%]|\{%)-?\s*(/?)\s*([\w./-]*?[\w])?(?![\w.-]|/\w)(.*?)-?(?:>|[>%]\}\}|%\})$", re.S)
_ARGUMENT = re.compile(r"""(?:([\w-]++)\s*=\s*)?\{?(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


class Tag(NamedTuple):
    name: str  # in lower case
    closing: bool
    empty: bool  # as in <Tag />
    arguments: dict[str, str]  # the first one without a name is under ""

    def first(self, *names: str) -> str:
        return next((self.arguments[name] for name in names if self.arguments.get(name)), "")


def read_tag(source: str) -> Tag:
    parts = _PARTS.match(source)
    if not parts:
        return Tag("", False, True, {})
    name, rest = (parts[2] or "").lower(), parts[3].strip()
    closing = bool(parts[1])
    if source.startswith("{%") and name.startswith("end"):
        name, closing = name.removeprefix("end"), True
    arguments: dict[str, str] = {}
    for key, double, single, bare in _ARGUMENT.findall(rest.removesuffix("/")):
        arguments.setdefault(key.lower(), html.unescape(double or single or bare))
    return Tag(name, closing, rest.endswith("/"), arguments)


def is_markup(source: str, context: str) -> bool:
    """False for what only looks like a tag, such as `<token>` or the end of `List<String>`."""
    tag = read_tag(source)
    if source[0] != "<" or tag.name in HTML_NAMES or tag.empty:
        return True
    is_component = source.lstrip("</")[0].isupper()
    return is_component and (tag.closing or "=" in source or f"</{source[1:]}" in context)

"""The fields at the top of a Markdown file."""

import re
import tomllib
from collections.abc import Iterator
from itertools import chain
from typing import Any

import yaml

from wiki_pipeline.errors import UnreadableRestriction
from wiki_pipeline.markup import Block

_ACCESS_KEYS = ("visibility", "principals")
_ACCESS = re.compile(rf"""(?:^|[{{,])[ \t]*+["']?({"|".join(_ACCESS_KEYS)})["']?[ \t]*+[:=：]""", re.I | re.M)
_SIMPLE_FIELD = re.compile(r"^(\w[\w-]*+)[ \t]*+[:=][ \t]*+(\S.*)", re.M)
_FENCE = r"(?:\s*+<!--.*?-->)?\s*+(?:-{3,}|\+{3,})"
_OPENING = re.compile(_FENCE + r"[ \t]*+\n\s*+((?:[^\n]++\n?)*+)", re.S)
_FENCED = re.compile(_FENCE + r"(.*?)(?:\n(?:-{3}|\+{3})|\Z)", re.S)
_MOST_VALUES = 40_000
_MOST_CHARACTERS = 1_000_000
_DEEPEST = 32


def read(text: str, blocks: list[Block]) -> tuple[dict[str, Any], list[str]]:
    """The fields as JSON values, and notices. A restriction that cannot be read fails the document."""
    if not blocks or blocks[0].kind != "front_matter":
        if (opening := _OPENING.match(text)) and (restriction := _ACCESS.search(opening[1])):
            raise UnreadableRestriction(
                f"it sets `{restriction[1]}` in front matter that is not closed or does not open the file; "
                "put the fields first, between two lines of `---`"
            )
        return {}, []
    source = blocks[0].text
    stated = [key.lower() for key in _ACCESS.findall(source)]
    try:
        fields = _load(source, blocks[0].language)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = f"its front matter is not valid {(blocks[0].language or '').upper()} ({_cause(error)})"
        if stated:
            raise UnreadableRestriction(f"{cause}, so its `{stated[0]}` cannot be applied") from None
        fields = {key: value.strip().strip("\"'") for key, value in _SIMPLE_FIELD.findall(source)}
        return fields, [f"{cause}; only its one-line fields were read"]
    fields = {_key(key): value for key, value in fields.items()}
    for key in stated:
        if stated.count(key) > 1:
            raise UnreadableRestriction(f"its front matter sets `{key}` more than once")
        if key not in fields:
            raise UnreadableRestriction(f"its front matter has `{key}` inside another field; give it a line of its own")
    return fields, []


def may_restrict(data: bytes) -> bool:
    """Whether a file that cannot be read opens with a restriction. Without its zero bytes, UTF-16 reads as ASCII."""
    text = data[:_MOST_CHARACTERS].replace(b"\0", b"").decode("ascii", "ignore").replace("\r", "\n")
    fields = _FENCED.match(text)
    return bool(fields and _ACCESS.search(fields[1]))


def _key(key: str) -> str:
    known = (*_ACCESS_KEYS, "title", "author", "authors", "tags", "status", "date", "language", "aliases")
    return key.lower() if key.lower() in known else key


def _load(source: str, language: str | None) -> dict[str, Any]:
    fields = _toml(source) if language == "toml" else _yaml(source) or {}
    if not isinstance(fields, dict):
        raise ValueError("expected lines of `name: value`")
    return _as_json(fields, 0)


def _toml(source: str) -> dict[str, Any]:
    # tomllib's time and memory grow with the square of the parts of a dotted key.
    if any(line.partition("=")[0].count(".") > 500 for line in source.split("\n")):
        raise RecursionError
    return tomllib.loads(source)


def _yaml(source: str) -> Any:
    # The loader written in Python fails cleanly on deep nesting, where the faster one would crash.
    is_shallow = len(source) < 2000 and yaml.__with_libyaml__
    loader = yaml.CSafeLoader(source) if is_shallow else yaml.SafeLoader(source)
    root = loader.get_single_node()
    if root is None:
        return None
    _check_expanded_size(root)
    try:
        return loader.construct_document(root)
    except (LookupError, AttributeError):
        raise ValueError("a value does not fit its `!!` type") from None


def _check_expanded_size(root: yaml.Node) -> None:
    """Aliases and merge keys can make a few lines stand for billions of values."""
    nodes, characters = [root], 0
    for node in nodes:
        if isinstance(node, yaml.ScalarNode):
            characters += len(node.value)
        else:
            nodes += chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        if len(nodes) > _MOST_VALUES or characters > _MOST_CHARACTERS:
            raise ValueError(f"it stands for more than {_MOST_VALUES:,} values or {_MOST_CHARACTERS:,} characters")


def _as_json(value: Any, depth: int) -> Any:
    if depth > _DEEPEST:
        raise RecursionError
    if isinstance(value, dict):
        return {str(key): _as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        items = sorted(value, key=str) if isinstance(value, set) else value
        return [_as_json(item, depth + 1) for item in items]
    if value is None or isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 2**63):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _cause(error: Exception) -> str:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        return f"line {error.problem_mark.line + 2}: {error.problem}"
    if isinstance(error, RecursionError):
        return f"it is nested more than {_DEEPEST} levels deep"
    return " ".join(str(error).split())


def leaves(value: Any) -> Iterator[Any]:
    """The single values in a field. A table with a `name` stands for that name."""
    if isinstance(value, dict):
        yield from leaves(value.get("name") or list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item)
    else:
        yield value

"""OpenAPI and Swagger descriptions, written out as a reference manual: a section for each operation and schema."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import yaml

from wiki_pipeline import markup
from wiki_pipeline.errors import NothingToRead, Unreadable
from wiki_pipeline.parse.readers.draft import Draft
from wiki_pipeline.records import ParsedDocument
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.text.decoding import decode

Node = dict[str, Any]

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_HEADER = ("In", "Type", "Required", "Default", "Valid values", "Description")
_DEEPEST = 4


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Keeps each value as it is written: the country `NO` is not false, and version `1.10` is not 1.1."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}


def read(data: bytes, limits: Limits) -> ParsedDocument:
    text = decode(data)
    try:
        root = json.loads(text) if text.lstrip().startswith("{") else yaml.load(text, _Loader)
    except (ValueError, yaml.YAMLError) as error:
        raise Unreadable(f"it is not valid JSON or YAML ({' '.join(str(error).split())})") from None
    if not isinstance(root, dict) or not root.keys() & {"openapi", "swagger"}:
        raise NothingToRead("it is not an OpenAPI or Swagger description, and other YAML is not read")
    return _Manual(root).document()


class _Manual:
    def __init__(self, root: Node) -> None:
        self._root, self._draft = root, Draft()
        self._unfollowed: set[str] = set()

    def document(self) -> ParsedDocument:
        root, draft, info = self._root, self._draft, self._node(self._root.get("info"))
        draft.heading(1, _escaped(info.get("title")))
        self._add_prose(info, 1)
        servers = [server.get("url") for server in map(self._node, root.get("servers") or ())]
        servers += [root.get("host", "") + root.get("basePath", "")]
        for label, value in (("Version", info.get("version")), *(("Server", url) for url in servers)):
            if value:
                draft.paragraph(f"{label}: {_code(value)}")
        for key, prefix in (("paths", ""), ("webhooks", "Webhook ")):
            for path, item in self._node(root.get(key)).items():
                item = self._node(item)
                for method in (name for name in item if name in _METHODS):
                    draft.heading(2, f"{prefix}{method.upper()} {_escaped(path)}")
                    self._add_operation(self._node(item[method]), item)
        components = self._node(root.get("components"))
        for name, schema in self._node(components.get("schemas") or root.get("definitions")).items():
            draft.heading(2, f"Schema {_escaped(name)}")
            self._add_prose(schema := self._merged(schema), 2)
            if schema.get("enum"):
                draft.paragraph(f"Values: {_allowed(schema)}")
            if rows := [(name, *cells) for name, _, *cells in self._fields(schema, "")]:
                draft.table([("Member", *_HEADER[1:]), *rows])
        schemes = self._node(components.get("securitySchemes") or root.get("securityDefinitions"))
        draft.heading(2, "Authentication" if schemes else "")
        for name, scheme in zip(schemes, map(self._node, schemes.values()), strict=True):
            facts = ", ".join(_escaped(scheme[key]) for key in ("type", "scheme", "in", "name") if key in scheme)
            draft.item(f"- {_escaped(name)} ({facts}) {scheme.get('description', '')}")
        if others := sorted(self._unfollowed):
            draft.notices.append(
                f"its references to {', '.join(others[:5])} were not followed; bundle it into one file"
            )
        return draft.document()

    def _add_prose(self, node: Node, level: int) -> None:
        self._draft.paragraph(_escaped(node.get("summary")))
        if node.get("description") and node["description"] != node.get("summary"):
            self._draft.block(markup.clean(str(node["description"]), demote=level))

    def _add_operation(self, operation: Node, item: Node) -> None:
        draft = self._draft
        self._add_prose(operation, 2)
        if _is_true(operation.get("deprecated")):
            draft.block("> [!WARNING]\n> This operation is deprecated.")
        listed = map(self._node, [*(item.get("parameters") or ()), *(operation.get("parameters") or ())])
        rows = []
        for (name, place), parameter in {(one.get("name"), one.get("in")): one for one in listed if one}.items():
            schema = self._merged(parameter.get("schema"))
            members = list(self._fields(schema, "body")) if place == "body" else []
            rows += members or [self._row(name, place, schema | parameter, _is_true(parameter.get("required")))]
        rows += self._fields(self._merged(self._schema_of(operation.get("requestBody"))), "body")
        if rows:
            draft.table([("Parameter", *_HEADER), *rows])
        responses = [
            (_escaped(status), str(self._node(answer).get("description", "")), self._type(self._schema_of(answer)))
            for status, answer in self._node(operation.get("responses")).items()
            if not str(status).startswith("x-")
        ]
        if responses:
            draft.table([("Status", "Response", "Body"), *responses])

    def _fields(self, schema: Node, place: str, prefix: str = "") -> Iterator[tuple[str, ...]]:
        """An object's members, and those of the objects that are written inside it. Others have their own section."""
        required = schema["required"] if isinstance(schema.get("required"), list) else ()
        for name, written in (schema.get("properties") or {}).items():
            member = self._merged(written)
            yield self._row(f"{prefix}{name}", place, member | {"type": self._type(written)}, name in required)
            if isinstance(written, dict) and len(prefix.split(".")) <= _DEEPEST:
                yield from self._fields(written, place, f"{prefix}{name}.")

    def _row(self, name: Any, place: Any, schema: Node, is_required: bool) -> tuple[str, ...]:
        default = _code(schema["default"]) if "default" in schema else ""
        description = "Deprecated. " * _is_true(schema.get("deprecated")) + str(schema.get("description") or "")
        kind = self._type({key: value for key, value in schema.items() if key != "$ref"})
        return (
            _code(name),
            _escaped(place),
            kind,
            "yes" if is_required else "no",
            default,
            _allowed(schema),
            description,
        )

    def _type(self, schema: Any, depth: int = 0) -> str:
        if not isinstance(schema, dict) or depth > _DEEPEST:
            return ""
        known = self._merged(schema)
        if "$ref" in schema and known.get("type", "object") == "object":
            return _escaped(str(schema["$ref"]).rpartition("/")[2])
        if (kind := known.get("type", "")) == "array" and (item := self._type(known.get("items"), depth + 1)):
            return f"array of {item}"
        choices = (self._type(one, depth + 1) for one in known.get("oneOf") or known.get("anyOf") or ())
        return " or ".join(map(str, kind) if isinstance(kind, list) else [kind] if kind else filter(None, choices))

    def _schema_of(self, body: Any) -> Any:
        kinds = map(self._node, self._node(self._node(body).get("content")).values())
        return next((kind["schema"] for kind in kinds if "schema" in kind), self._node(body).get("schema"))

    def _merged(self, schema: Any, depth: int = 0) -> Node:
        """A schema with the parts of its `allOf` as its own."""
        schema, merged = self._node(schema), dict[str, Any]()
        parts = [self._merged(part, depth + 1) for part in schema.get("allOf") or () if depth < 2 * _DEEPEST]
        for part in (*parts, schema):
            required = part.get("required") if isinstance(part.get("required"), list) else None
            merged |= part | {
                "properties": merged.get("properties", {}) | (part.get("properties") or {}),
                "required": [*merged.get("required", ()), *(required or ())],
            }
        return merged

    def _node(self, node: Any) -> Node:
        """What a reference within the file leads to. Anything that is no mapping is an empty one."""
        for _ in range(10):  # references can lead in a circle
            if not isinstance(node, dict) or not isinstance(address := node.get("$ref"), str):
                break
            file, _, pointer = address.partition("#")
            target: Any = None if file else self._root
            for step in unquote(pointer).split("/")[1:]:
                steps = {str(at): one for at, one in enumerate(target)} if isinstance(target, list) else target or {}
                target = steps.get(step.replace("~1", "/").replace("~0", "~"))
            if not isinstance(target, dict):
                self._unfollowed.add(file or address)
                target = {}
            node = target | {key: value for key, value in node.items() if key != "$ref"}
        return node if isinstance(node, dict) else {}


def _allowed(schema: Node) -> str:
    bounds = (
        f"{sign}{'' if _is_true(schema.get(f'exclusive{key.title()}')) else '='} {schema[key]}"
        for key, sign in (("minimum", ">"), ("maximum", "<"))
        if key in schema
    )
    return ", ".join([*map(_code, schema.get("enum") or ()), *bounds])


def _is_true(value: Any) -> bool:
    return str(value).lower() == "true"


def _escaped(value: Any) -> str:
    return markup.escape(" ".join(str(value or "").split()))


def _code(value: Any) -> str:
    written = value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
    return markup.code_span(" ".join(written.split()) or '" "')

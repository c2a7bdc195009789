"""What programs can rely on. For each thing: what it `has`, which may grow, and what it `needs`, which may shrink."""

import asyncio
import inspect

import click
import msgspec
from fastapi.routing import iter_route_contexts

import wiki_pipeline
from wiki_pipeline.cli import wiki as command_line
from wiki_pipeline.query.search import Filters
from wiki_pipeline.serve.app import create_app
from wiki_pipeline.serve.mcp.tools import create_server
from wiki_pipeline.settings import setting_fields


def describe(wiki):
    """`wiki` is opened on a copy of a release's home, which this changes."""
    parts = _python(wiki), _dagster(), _commands(command_line), _http(wiki), _mcp(wiki), _settings(), _tables(wiki)
    return {name: {"has": sorted(has), "needs": sorted(needs)} for part in parts for name, has, needs in part}


def broken(released, today):
    """What would stop a program that was written against `released`."""
    found = [f"{name} is gone" for name in released if name not in today]
    for name in released.keys() & today.keys():
        old, new = released[name], today[name]
        found += [f"{name} lost {part}" for part in old["has"] if part not in new["has"]]
        found += [f"{name} now needs {part}" for part in new["needs"] if part not in old["needs"]]
    return sorted(found)


def _python(wiki):
    classes = {name: getattr(wiki_pipeline, name) for name in wiki_pipeline.__all__}
    for name, kind in (classes | {"Filters": Filters, "Wiki.decide()": type(wiki.decide())}).items():
        members = {member: value for member, value in inspect.getmembers(kind) if not member.startswith("_")}
        if issubclass(kind, Exception):
            yield f"python {name}", [f"base {base.__name__}" for base in kind.__mro__], []
            continue
        yield f"python {name}", members, []
        if name in classes or kind is Filters:
            yield f"python {name}()", *_signature(kind)
        for member, value in members.items():
            if inspect.isfunction(value):
                yield f"python {name}.{member}()", *_signature(value)
    page = wiki.page("Ledger")
    results = {
        "ask": wiki.ask("What is Ledger?"),
        "search": wiki.search("payments"),
        "discover": wiki.discover("payments"),
        "page": page,
        "neighbourhood": wiki.neighbourhood("Ledger"),
        "node": wiki.node(page.entity_id),
        "log": wiki.log()[0],
        "diff": wiki.diff(1, 2),
        "export": wiki.export(),
        "decide().merge": wiki.decide("someone").merge("Postbox", "Turnstile"),
        "build": wiki.build(dry_run=True),
        "gc": wiki.gc(),
    }
    for name, result in results.items():
        schema = msgspec.json.schema(type(result))
        yield f"python result of Wiki.{name}()", _fields(schema, schema["$defs"]), []


def _signature(function):
    has, needs = [], []
    for at, (name, one) in enumerate(inspect.signature(function).parameters.items()):
        has += [name] if one.kind is one.KEYWORD_ONLY else [name, f"{name} at {at}"]
        if one.default is not one.empty:
            has.append(f"{name}={one.default!r}")
        elif one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            needs.append(name)
    return has, needs


def _fields(schema, definitions, above=()):
    """The dotted names in a JSON Schema. The names of the types are free to change."""
    if name := schema.get("$ref", "").rpartition("/")[2]:
        return set() if name in above else _fields(definitions[name], definitions, (*above, name))
    found = set()
    for inner in filter(None, [schema.get("items"), *schema.get("anyOf", ())]):
        found |= _fields(inner, definitions, above)
    for name, inner in schema.get("properties", {}).items():
        found |= {name, *(f"{name}.{field}" for field in _fields(inner, definitions, above))}
    return found


def _dagster():
    from wiki_pipeline.definitions import defs

    graph = defs.resolve_asset_graph()
    yield "dagster assets", [key.to_user_string() for key in graph.get_all_asset_keys()], []
    yield "dagster checks", [key.name for key in graph.asset_check_keys], []
    for kind in ("jobs", "sensors", "schedules"):
        yield f"dagster {kind}", [one.name for one in getattr(defs, kind)], []


def _commands(command, name="wiki"):
    options = [one for one in command.params if isinstance(one, click.Option)]
    arguments = {f"argument {at}": one for at, one in enumerate(p for p in command.params if p not in options)}
    parameters = arguments | {flag: one for one in options for flag in (*one.opts, *one.secondary_opts)}
    has = [*parameters]
    for label, one in parameters.items():
        has += [f"{label} {choice}" for choice in getattr(one.type, "choices", ())]
        has += [f"{label} alone" if one.is_flag else f"{label} VALUE"] if one in options else []
        has += [f"{label} repeated"] if one.multiple or one.nargs < 0 else []
    yield f"command {name}", has, [label for label, one in parameters.items() if one.required]
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


def _http(wiki):
    app = create_app(wiki.path, warm=False)
    routes = iter_route_contexts(app.routes)
    yield "http routes", {f"{method} {route.path}" for route in routes for method in route.methods or ()}, []
    described = app.openapi()
    schemas = described["components"]["schemas"]
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            parameters = {f"{one['in']} {one['name']}": one["required"] for one in route.get("parameters", ())}
            has, needs = [*parameters], [name for name, required in parameters.items() if required]
            replies = [(f"reply {status}", reply) for status, reply in route["responses"].items() if status < "300"]
            for label, message in [("body", route.get("requestBody", {})), *replies]:
                schema = message.get("content", {}).get("application/json", {}).get("schema", {})
                has += [f"{label} {field}" for field in _fields(schema, schemas)]
                if label == "body":
                    body = schemas.get(schema.get("$ref", "").rpartition("/")[2], schema)
                    needs += [f"body {field}" for field in body.get("required", ())]
            yield f"http {method.upper()} {path}", has, needs


def _mcp(wiki):
    for tool in asyncio.run(create_server(wiki).list_tools()):
        yield f"mcp {tool.name}", tool.input_schema["properties"], tool.input_schema.get("required", ())


def _settings():
    tables = {}
    for name, field in setting_fields().items():
        table, _, key = name.rpartition(".")
        tables.setdefault(table, {})[key] = field
    for table, fields in tables.items():
        yield f"settings [{table}]", fields, [key for key, field in fields.items() if field.required]


def _tables(wiki):
    query = """SELECT if(table_catalog = 'store', 'store.', '') || table_name AS name,
    list(column_name || ' ' || data_type) AS columns FROM information_schema.columns GROUP BY ALL"""
    for row in wiki.sql(query):
        yield f"table {row['name']}", row["columns"], []

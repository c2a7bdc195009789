"""Writes the reference pages from the declarations in the code: `uv run python docs/reference.py`."""

import inspect
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from wiki_pipeline import markup
from wiki_pipeline.cli import wiki
from wiki_pipeline.home import Home
from wiki_pipeline.settings import setting_fields
from wiki_pipeline.sql import database
from wiki_pipeline.sql.models import load_models
from wiki_pipeline.store.columns import columns
from wiki_pipeline.store.manifest import Manifest
from wiki_pipeline.store.tables import all_tables

NOTE = "<!-- Made by docs/reference.py. Edit the declarations in the code, and run it again. -->"


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Every command takes `--home DIR` (default: `$WIKI_HOME`, else `data/wiki`) and `--json`, which "
        "prints JSON alone on standard output. Progress and messages go to standard error. Exit status: 0 done, "
        "1 failed and nothing changed, 2 wrong usage, 3 published although some documents failed, 4 not "
        "published because the budget ran out or the gate held it."
    )
    yield from _commands(click.Context(wiki, info_name="wiki"))


def _commands(group: click.Context) -> Iterator[str]:
    assert isinstance(group.command, click.Group)
    for name, command in sorted(group.command.commands.items()):
        context = click.Context(command, group, name)
        if isinstance(command, click.Group):
            yield from _commands(context)
            continue
        arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
        yield f"## `{' '.join([context.command_path, *arguments])}`"
        yield inspect.cleandoc(command.help or "").replace("\b\n", "")
        options = [one for one in command.params if isinstance(one, click.Option)]
        options = [option for option in options if option.name not in ("home", "as_json")]
        if records := [record for option in options if (record := option.get_help_record(context))]:
            yield markup.table(["Option", "Meaning"], [[f"`{flag}`", meaning] for flag, meaning in records])


def settings() -> Iterator[str]:
    yield "# Settings"
    yield "`wiki.toml` in the home is optional. A name that is not listed here is an error. Keys never go in it."
    fields = setting_fields()
    tables: dict[str, list[list[str]]] = {}
    for name, field in fields.items():
        if not any(other.startswith(f"{name}.") for other in fields):
            table, _, key = name.rpartition(".")
            tables.setdefault(table, []).append([f"`{key}`", _default(field), _description(field.type)])
    for table, rows in tables.items():
        if table:
            is_list = isinstance(_plain(fields[table].type), msgspec.inspect.VarTupleType)
            yield f"## `[[{table}]]`" if is_list else f"## `[{table}]`"
        yield markup.table(["Setting", "Default", "Meaning"], rows)


def _default(field: msgspec.inspect.Field) -> str:
    if field.required:
        return "required"
    value = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    return "none" if value in (None, (), {}) else f"`{msgspec.json.encode(value).decode()}`"


def _plain(kind: msgspec.inspect.Type) -> msgspec.inspect.Type:
    return kind.type if isinstance(kind, msgspec.inspect.Metadata) else kind


def _description(kind: msgspec.inspect.Type) -> str:
    options = [kind, *getattr(_plain(kind), "types", ())]
    described = (getattr(option, "extra_json_schema", None) or {} for option in options)
    text = next((schema["description"] for schema in described if "description" in schema), "")
    choices = [value for option in options for value in getattr(_plain(option), "values", ())]
    return text + (f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else "")


def tables() -> Iterator[str]:
    yield "# Tables"
    yield "What `wiki.duckdb` and `wiki sql` hold. [SQL](sql.md) has recipes, and says how to add your own."
    models = {model.name: model for model in load_models()}
    with tempfile.TemporaryDirectory() as empty, database.connect(Home(empty), Manifest()) as connection:
        for (name,) in sorted(connection.execute("SHOW TABLES").fetchall()):
            declared = all_tables().get(name)
            meanings = {column.name: column.description for column in columns(declared)} if declared else {}
            yield f"## `{name}`"
            yield models[name].purpose if name in models else inspect.getdoc(declared) or ""
            found = [row[:2] for row in connection.execute(f'DESCRIBE "{name}"').fetchall()]
            if meanings:
                rows = [[f"`{column}`", kind, meanings.get(column, "")] for column, kind in found]
                yield markup.table(["Column", "Type", "Meaning"], rows)
            else:
                yield "Columns: " + ", ".join(f"`{column}`" for column, _ in found) + "."


def pages() -> dict[str, str]:
    makers = commands, settings, tables
    return {f"{make.__name__}.md": "\n\n".join([NOTE, *map(str.strip, make())]) + "\n" for make in makers}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, "utf-8")

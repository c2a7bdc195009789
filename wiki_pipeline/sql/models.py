"""Finds the SQL models, ours and the user's, and puts them in dependency order."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import dbt_like_sql
from wiki_pipeline.errors import WikiError

LAYERS = ("staging", "marts", "checks")
_REF = re.compile(r"""\{\{\s*ref\(\s*["'](\w+)["']\s*\)\s*\}\}""")
_AS_VIEW = re.compile(r"""\{\{\s*config\(\s*materialized\s*=\s*["']view["']\s*\)\s*\}\}""")
_BY_KEY = re.compile(r"""\{\{\s*config\(\s*incremental_by\s*=\s*["'](\w+)["']\s*\)\s*\}\}""")
_STORED_TABLE = re.compile(r"""\b(?:from|join)\s+"?store"?\."?(\w*)""", re.IGNORECASE)


class Model(NamedTuple):
    name: str
    layer: str
    path: Path
    text: str

    @property
    def purpose(self) -> str:
        first = self.text.partition("\n")[0]
        return first.removeprefix("--").strip() if first.startswith("--") else ""

    @property
    def refs(self) -> list[str]:
        return _REF.findall(self.text)

    @property
    def stored_tables(self) -> list[str]:
        """Those that it reads as `store.name`, as they were before any model of that name."""
        return [name.lower() for name in _STORED_TABLE.findall(self.text)]

    @property
    def is_view(self) -> bool:
        """Whether wiki.duckdb holds its query, and not its rows."""
        return bool(_AS_VIEW.search(self.text))

    @property
    def incremental_by(self) -> str | None:
        """A column of the model and of each table that it reads. Rows with one value depend on no others."""
        found = _BY_KEY.search(self.text)
        return found[1] if found else None

    @property
    def select(self) -> str:
        return _REF.sub(r'"\1"', _BY_KEY.sub("", _AS_VIEW.sub("", self.text))).strip().removesuffix(";")


def load_models(home: Path | None = None) -> list[Model]:
    """A file in the home's `dbt_like_sql/` adds a model, or replaces ours of the same name."""
    models = {}
    for root in [Path(dbt_like_sql.__file__).parent, *([home / "dbt_like_sql"] if home else [])]:
        for path in sorted(root.rglob("[!.]*.sql")):
            folder = path.relative_to(root).parts[0]
            model = Model(path.stem, folder if folder in LAYERS else "marts", path, _read(path))
            if model.is_view and model.stored_tables:
                raise WikiError(f"The SQL model {path} is a view, so it cannot read `store.`: wiki.duckdb has none.")
            # A check makes no table, so it may be named after the one that it checks.
            models[f"checks/{model.name}" if model.layer == "checks" else model.name] = model
    try:
        order = TopologicalSorter({name: model.refs for name, model in models.items()}).static_order()
        return [models[name] for name in order if name in models]
    except CycleError as error:
        raise WikiError(f"SQL models refer to each other in a circle: {' → '.join(error.args[1])}.") from None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise WikiError(f"The SQL model {path} is not UTF-8. Save it as UTF-8.") from None

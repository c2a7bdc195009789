"""`wiki.toml`: every setting, declared once with its description."""

import difflib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import msgspec

from wiki_pipeline.errors import WikiError
from wiki_pipeline.settings.access import AccessRule, PagesSettings
from wiki_pipeline.settings.concepts import ConceptSettings
from wiki_pipeline.settings.discovery import DiscoverySettings
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.settings.linking import LinkingSettings
from wiki_pipeline.settings.models import Budget, ModelsSettings
from wiki_pipeline.settings.operations import ExecutionSettings, GateSettings, RetentionSettings, StoreSettings
from wiki_pipeline.settings.search import EmbeddingSettings, ReaderSettings
from wiki_pipeline.settings.section import Section, doc
from wiki_pipeline.settings.serve import ServeSettings
from wiki_pipeline.settings.sources import SourceSettings
from wiki_pipeline.vocabulary import read_toml


class Settings(Section, frozen=True):
    title: Annotated[str, doc("The wiki's name, shown on its home page.")] = "Wiki"
    sources: tuple[SourceSettings, ...] = ()
    access: tuple[AccessRule, ...] = ()
    pages: PagesSettings = PagesSettings()
    models: ModelsSettings = ModelsSettings()
    budget: Budget = Budget()
    embedding: EmbeddingSettings = EmbeddingSettings()
    reader: ReaderSettings = ReaderSettings()
    concepts: ConceptSettings = ConceptSettings()
    linking: LinkingSettings = LinkingSettings()
    discovery: DiscoverySettings = DiscoverySettings()
    serve: ServeSettings = ServeSettings()
    limits: Limits = Limits()
    store: StoreSettings = StoreSettings()
    gate: GateSettings = GateSettings()
    retention: RetentionSettings = RetentionSettings()
    execution: ExecutionSettings = ExecutionSettings()


def load_settings(path: Path) -> Settings:
    if not path.exists():
        for other in path.parent.glob("*"):
            # Passed over in silence, it would take its access rules with it.
            if other.name.lower().removesuffix(".txt") == path.name:
                raise WikiError(f"{other} is not read under that name. Rename it to {path.name}.")
        return Settings()
    try:
        return msgspec.convert(read_toml(path), Settings)
    except msgspec.ValidationError as error:
        raise WikiError(f"{path}: {_explain(str(error))}") from None


def setting_fields(section: type[Section] = Settings, prefix: str = "") -> dict[str, "msgspec.inspect.Field"]:
    """Every setting and table of settings, by its dotted name."""
    found = {}
    info = msgspec.inspect.type_info(section)
    assert isinstance(info, msgspec.inspect.StructType)
    for field in info.fields:
        found[prefix + field.name] = field
        for option in _options(field.type):
            if isinstance(option, msgspec.inspect.StructType):
                found |= setting_fields(option.cls, f"{prefix}{field.name}.")  # type: ignore[arg-type]
    return found


def _options(kind: "msgspec.inspect.Type") -> list["msgspec.inspect.Type"]:
    """The types that a setting's value, or each of its items, may have."""
    if isinstance(kind, msgspec.inspect.UnionType):
        return [option for one in kind.types for option in _options(one)]
    inner = getattr(kind, "type", None) or getattr(kind, "item_type", None) or getattr(kind, "value_type", None)
    return _options(inner) if inner else [kind]


def _explain(message: str) -> str:
    """One of msgspec's messages, in the words of TOML and with the fix."""
    problem, _, place = message.partition(" - at `$")
    name = re.sub(r"\[[\d.]+\]", "", place).strip(".`")
    known = setting_fields()
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem):
        name = f"{name}.{unknown[1]}".lstrip(".")
        return f"unknown setting `{name}`.{_suggestion(name, known)}"
    options = _options(known[name].type) if name in known else []
    if problem.startswith("Invalid enum value"):
        choices = (choice for option in options for choice in getattr(option, "values", ()))
        problem += f". Use one of {', '.join(map(repr, choices))}."
    elif any(isinstance(option, msgspec.inspect.StructType) for option in options) and problem.startswith("Expected"):
        is_list = isinstance(known[name].type, msgspec.inspect.VarTupleType)
        problem = f"write it as a table, under the line {f'[[{name}]]' if is_list else f'[{name}]'}."
    elif problem.startswith("Expected `array`"):
        problem += '. Put it in square brackets, as in ["a", "b"].'
    elif re.match(r"Expected `(?:int|float|bool).*got `str`", problem):
        problem += ". Write it without quotation marks or a unit."
    return f"{name}: {problem}" if name else problem


def _suggestion(name: str, known: Collection[str]) -> str:
    """A near name in the same table, else the same name in another table, else the nearest of all."""
    table, _, key = name.lower().replace("-", "_").rpartition(".")
    siblings = {other.rpartition(".")[2]: other for other in known if other.rpartition(".")[0] == table}
    near = (
        [siblings[found] for found in difflib.get_close_matches(key, siblings, cutoff=0.75)]
        or [other for other in known if other.rpartition(".")[2] == key]
        or difflib.get_close_matches(name.lower(), known)
    )
    return f" Did you mean `{near[0]}`?" if near else ""

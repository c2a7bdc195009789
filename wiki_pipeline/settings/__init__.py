"""`wiki.toml`: every setting, declared once with its description."""

import difflib
import re
from pathlib import Path
from typing import Annotated

import msgspec

from wiki_pipeline.errors import WikiError
from wiki_pipeline.settings.access import AccessRule, PagesSettings
from wiki_pipeline.settings.discovery import DiscoverySettings
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.settings.linking import LinkingSettings
from wiki_pipeline.settings.models import Budget, ModelsSettings
from wiki_pipeline.settings.operations import (
    ExecutionSettings,
    GateSettings,
    RetentionSettings,
    StoreSettings,
)
from wiki_pipeline.settings.search import EmbeddingSettings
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
        inner = field.type.type if isinstance(field.type, msgspec.inspect.Metadata) else field.type
        for option in getattr(inner, "types", [getattr(inner, "item_type", inner)]):
            if isinstance(option, msgspec.inspect.StructType):
                found |= setting_fields(option.cls, f"{prefix}{field.name}.")  # type: ignore[arg-type]
    return found


def _explain(message: str) -> str:
    problem, _, place = message.partition(" - at `$")
    table = re.sub(r"\[\d+\]", "", place).strip(".`")
    unknown = re.fullmatch(r"Object contains unknown field `(.*)`", problem)
    if not unknown:
        return f"{table}: {problem}" if table else problem
    name = f"{table}.{unknown[1]}".lstrip(".")
    known = setting_fields()
    elsewhere = [other for other in known if other.rpartition(".")[2] == unknown[1]]
    near = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.85) or elsewhere
    near = near or difflib.get_close_matches(name.lower(), known, n=1)
    return f"unknown setting `{name}`." + (f" Did you mean `{near[0]}`?" if near else "")

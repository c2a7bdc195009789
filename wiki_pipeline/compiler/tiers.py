"""Which models read which document, and the fingerprint of that."""

from functools import cache, cached_property

from wiki_pipeline.access.rules import Rules, narrowest, own_condition
from wiki_pipeline.extract import model as model_extraction
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.home import Home
from wiki_pipeline.home.query_log import core_entities
from wiki_pipeline.link import names
from wiki_pipeline.llm import Model, Models
from wiki_pipeline.store.tables.ledger import ListedFile


class Tiers:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._models = Models(home)
        self.access = Rules(home.settings.access)
        self._of_tier = cache(self._tier_fingerprint)
        self.any_reads = bool(self._models.extract or self.core)

    @cached_property
    def core(self) -> frozenset[str]:
        """The keys of the names whose documents the stronger model reads."""
        settings = self._home.settings.models
        if not settings.compile:
            return frozenset()
        asked = core_entities(self._home, settings.core_from_queries) if settings.core_from_queries else []
        return frozenset(names.key(name) for name in (*settings.core, *asked))

    def is_core(self, *names_of_document: str | None) -> bool:
        return any(names.key(name) in self.core for name in names_of_document if name)

    @cached_property
    def version(self) -> str:
        """Of the prompts, the schemas, the check and the bulk model. Empty when no model reads."""
        if not self.any_reads:
            return ""
        words = self._home.vocabulary.fingerprint("extraction", "kinds", "relations", "concepts")
        return fingerprint(code_version(model_extraction.__name__), words, _identity(self._models.extract))

    @property
    def basis(self) -> object:
        """All that decides which models read a file."""
        tiers = [self._of_tier(confidential, core) for confidential in (False, True) for core in (False, True)]
        return self.any_reads and (tiers, self.core, self._home.settings.access)

    def fingerprint(self, file: ListedFile, *, core: bool) -> str:
        """Of the models that read this file, or empty. Its front matter is part of its parse."""
        conditions = self.access.conditions(file.source, file.path, own_condition({}))
        return self._of_tier(narrowest(conditions).visibility == "confidential", core)

    def _tier_fingerprint(self, confidential: bool, core: bool) -> str:
        bulk, strong = (
            _identity(model) if model and model.may_read(confidential) else None
            for model in (self._models.extract, self._models.compile)
        )
        if not bulk and not (core and strong):
            return ""
        # The stronger model judges the other's doubts, so it counts where it does not read.
        return fingerprint(self.version, bulk, strong, core)


def _identity(model: Model | None) -> tuple[object, ...] | None:
    if model is None:
        return None
    return model.fingerprint, model.max_input_tokens, model.max_output_tokens, model.settings.trusted

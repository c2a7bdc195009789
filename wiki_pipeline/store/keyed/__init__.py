"""Changed inputs in; out come the tables that steps make of them, with only the dirty keys run again."""

from wiki_pipeline.store.keyed import database
from wiki_pipeline.store.keyed.cache import StepCache
from wiki_pipeline.store.keyed.saving import save

__all__ = ["StepCache", "database", "save"]

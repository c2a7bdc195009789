"""The one way to a chat model: cached, capped and rate-limited. The SDKs load on the first real call."""

from wiki_pipeline.llm.errors import BudgetExhausted, ModelFailed, TooLong
from wiki_pipeline.llm.ledger import Usage
from wiki_pipeline.llm.model import Model, Models

__all__ = ["BudgetExhausted", "Model", "ModelFailed", "Models", "TooLong", "Usage"]

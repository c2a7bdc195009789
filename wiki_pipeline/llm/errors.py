"""How a call can fail. A wrong key, URL or model name is a plain `WikiError`, and ends the build."""

from wiki_pipeline.errors import WikiError


class BudgetExhausted(WikiError):
    """The next request does not fit under `budget.max_tokens`. What was answered so far is kept."""


class ModelFailed(WikiError):
    """This one call got no usable reply. Nothing is cached, so the next build tries it again."""


class TooLong(ModelFailed):
    """The input or the reply outgrew the model's context. Less at a time may work."""

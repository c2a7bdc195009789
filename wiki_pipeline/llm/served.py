"""What a server says of the model that it runs. There is no standard for it, so each kind of server is asked."""

from typing import Any, NamedTuple

import openai

from wiki_pipeline.llm import endpoint
from wiki_pipeline.settings.models import ModelSettings

_TIMEOUT_SECONDS = 10
# In a list of models: vLLM's name for it, OpenRouter's, Groq's and Mistral's.
_CONTEXT_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")


class Served(NamedTuple):
    context_tokens: int | None = None
    #: How many requests it works on at once.
    slots: int | None = None


def describe(settings: ModelSettings, table: str) -> Served:
    """Ask after a call: Ollama tells only of the models that it has loaded."""
    base = settings.base_url.rstrip("/")
    root, key = base.removesuffix("/v1"), endpoint.key(settings, table) or "none"
    with openai.OpenAI(base_url=base, api_key=key, max_retries=0, timeout=_TIMEOUT_SECONDS) as client:
        props = _get(client, f"{root}/props")  # llama.cpp
        if context := _number(props.get("default_generation_settings"), "n_ctx"):
            return Served(context, _number(props, "total_slots"))
        for url, listed in ((f"{root}/api/ps", "models"), (f"{base}/models", "data")):
            entry = _entry(_get(client, url).get(listed), settings.name)
            if context := _number(entry, *_CONTEXT_FIELDS):
                return Served(context)
    return Served()


def _get(client: openai.OpenAI, url: str) -> dict[str, Any]:
    try:
        body = client.get(url, cast_to=object)
    except (openai.OpenAIError, ValueError):
        return {}
    return body if isinstance(body, dict) else {}


def _entry(models: object, name: str) -> object:
    entries = [entry for entry in models if isinstance(entry, dict)] if isinstance(models, list) else []
    return next((entry for entry in entries if entry.get("id", entry.get("name")) in (name, f"{name}:latest")), None)


def _number(entry: object, *fields: str) -> int | None:
    values = [entry.get(field) for field in fields] if isinstance(entry, dict) else []
    return next((value for value in values if isinstance(value, int) and value > 0), None)

"""Where a model is served, and which key goes there."""

import os
import re
from urllib.parse import urlsplit

from wiki_pipeline.errors import WikiError
from wiki_pipeline.settings.models import ModelSettings


def host(settings: ModelSettings, table: str) -> str:
    """The host and port of `base_url`, which is all of it that messages repeat."""
    try:
        url = urlsplit(settings.base_url)
        if url.scheme in ("http", "https") and url.hostname:
            return f"{url.hostname}:{url.port}" if url.port else url.hostname
    except ValueError:
        pass
    raise WikiError(f"`{table}.base_url` must be a URL such as http://localhost:11434/v1.")


def key_variable(settings: ModelSettings, table: str) -> str:
    """The variable that holds the key. A key for OpenAI goes to no other host unless a setting says so."""
    if settings.api_key_env is not None:
        if not re.fullmatch(r"[A-Za-z_]\w{0,47}", settings.api_key_env):
            raise WikiError(f"`{table}.api_key_env` takes the name of an environment variable, not the key.")
        return settings.api_key_env
    at_openai = host(settings, table) == "api.openai.com" and os.environ.get("OPENAI_API_KEY")
    return "OPENAI_API_KEY" if at_openai else "WIKI_API_KEY"


def key(settings: ModelSettings, table: str) -> str | None:
    variable = key_variable(settings, table)
    value = os.environ.get(variable, "").strip()
    if not value and settings.api_key_env:
        raise WikiError(f"`{table}.api_key_env` names ${variable}, which is not set.")
    if not (value.isascii() and value.isprintable()):
        raise WikiError(f"${variable}, the key of `{table}`, holds characters that no key has.")
    return value or None

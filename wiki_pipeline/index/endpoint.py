"""An embedding model behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence

import numpy as np
import openai
from numpy.typing import NDArray

from wiki_pipeline.errors import WikiError
from wiki_pipeline.llm import endpoint
from wiki_pipeline.settings.models import ModelSettings
from wiki_pipeline.settings.search import EmbeddingSettings

_TEXTS_PER_REQUEST = 32
# The server's tokenizer is not at hand, and some servers refuse a text that is too long.
_BYTES_PER_TOKEN = 4


class Endpoint:
    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        served = ModelSettings(base_url=settings.base_url or "", name=settings.name, api_key_env=settings.api_key_env)
        self._host = endpoint.host(served, "embedding")
        self._key_variable = endpoint.key_variable(served, "embedding")
        key = endpoint.key(served, "embedding") or "none"
        self._client = openai.OpenAI(base_url=settings.base_url, api_key=key, timeout=120, max_retries=3)

    def run(self, texts: Sequence[str]) -> NDArray[np.float32]:
        limit = self._settings.max_tokens * _BYTES_PER_TOKEN
        cut = [text.encode()[:limit].decode(errors="ignore") or " " for text in texts]
        return np.concatenate(
            [self._request(cut[at : at + _TEXTS_PER_REQUEST]) for at in range(0, len(cut), _TEXTS_PER_REQUEST)]
        )

    def _request(self, texts: list[str]) -> NDArray[np.float32]:
        settings = self._settings
        try:
            reply = self._client.embeddings.create(model=settings.name, input=texts, encoding_format="float")
            items = sorted(reply.data, key=lambda item: item.index)
            vectors = np.array([item.embedding for item in items], np.float32)
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise WikiError(
                f"{self._host} refused the embedding key. Set ${self._key_variable}, "
                "or name another variable in `embedding.api_key_env`."
            ) from None
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            raise self._failure(str(error)) from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise self._failure("the reply does not hold one vector for each text")
        return vectors

    def _failure(self, cause: str) -> WikiError:
        return WikiError(
            f"{self._host} gave no embeddings for {self._settings.name} ({cause}). "
            "Check `embedding.base_url` and `embedding.name` in wiki.toml."
        )

"""An embedding model behind an OpenAI-compatible endpoint."""

import re
import time
from collections.abc import Sequence

import numpy as np
import openai
from numpy.typing import NDArray

from wiki_pipeline.errors import WikiError
from wiki_pipeline.llm import endpoint
from wiki_pipeline.llm.refusals import LONGEST_WAIT_SECONDS, Refusal
from wiki_pipeline.settings.models import ModelSettings
from wiki_pipeline.settings.search import EmbeddingSettings
from wiki_pipeline.vocabulary import Vocabulary

_TEXTS_PER_REQUEST = 32
_RETRIES = 3
_BACKOFF_SECONDS = 0.5
# The server's tokenizer is not at hand, and some servers refuse a text that is too long.
_BYTES_PER_TOKEN = 4


class Endpoint:
    def __init__(self, settings: EmbeddingSettings, vocabulary: Vocabulary) -> None:
        self._settings, self._vocabulary = settings, vocabulary
        self._served = ModelSettings(
            base_url=settings.base_url or "", name=settings.name, api_key_env=settings.api_key_env
        )
        self._host = endpoint.host(self._served, "embedding")
        key = endpoint.key(self._served, "embedding") or "none"
        # Retries are ours: the library would not find a wait in the body, and would retry an unpaid account.
        self._client = openai.OpenAI(base_url=settings.base_url, api_key=key, timeout=120, max_retries=0)
        self._most_texts = _TEXTS_PER_REQUEST

    def run(self, texts: Sequence[str]) -> NDArray[np.float32]:
        limit = self._settings.max_tokens * _BYTES_PER_TOKEN
        left = [text.encode()[:limit].decode(errors="ignore") or " " for text in texts]
        parts = []
        while left:
            parts.append(self._embed_first(left))
            del left[: len(parts[-1])]
        return np.concatenate(parts)

    def _embed_first(self, texts: list[str]) -> NDArray[np.float32]:
        """The vectors of as many of the texts as the server takes at once."""
        for attempt in range(_RETRIES + 1):
            batch, wait = texts[: self._most_texts], _BACKOFF_SECONDS * 2**attempt
            try:
                return self._request(batch)
            except openai.APIStatusError as error:
                refusal = Refusal(error, self._served, "embedding", self._vocabulary)
                if fault := refusal.of_the_account(has_answered=False):
                    raise fault from None
                if len(batch) > 1 and (refusal.status == 413 or refusal.says("too_many_texts")):
                    self._most_texts = _stated_limit(refusal.said, len(batch))
                    return self._embed_first(texts)
                cause, wait = refusal.said, refusal.wait or wait
                if not refusal.is_passing or wait > LONGEST_WAIT_SECONDS:
                    break
            except openai.APIConnectionError as error:
                cause = str(error)
            except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
                raise self._failure(str(error)) from None
            if attempt < _RETRIES:
                time.sleep(wait)
        raise self._failure(cause)

    def _request(self, texts: list[str]) -> NDArray[np.float32]:
        reply = self._client.embeddings.create(model=self._settings.name, input=texts, encoding_format="float")
        items = sorted(reply.data, key=lambda item: item.index or 0)  # Gemini leaves out an index of 0
        vectors = np.array([item.embedding for item in items], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise self._failure("the reply does not hold one vector for each text")
        return vectors

    def _failure(self, cause: str) -> WikiError:
        return WikiError(
            f"{self._host} gave no embeddings for {self._settings.name} ({cause}). "
            "Check `embedding.base_url` and `embedding.name` in wiki.toml."
        )


def _stated_limit(said: str, refused: int) -> int:
    """The batch size that a refusal names, or else half of the one refused."""
    return max((n for n in map(int, re.findall(r"\b\d+\b", said)) if 0 < n < refused), default=refused // 2)

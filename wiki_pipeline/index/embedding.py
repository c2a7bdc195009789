"""The configured embedding model: what it can read, and its vectors."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from wiki_pipeline import hashing
from wiki_pipeline.encoders.at_hand import IfAtHand
from wiki_pipeline.home import Home
from wiki_pipeline.settings.search import EmbeddingSettings
from wiki_pipeline.text.scripts import is_mostly_latin
from wiki_pipeline.vocabulary import Vocabulary

Vectors = NDArray[np.float32]
_Model = Callable[[Sequence[str]], Vectors]


class Embedder:
    """Safe to share between threads. The model is loaded, or downloaded, on first use."""

    def __init__(self, settings: EmbeddingSettings, home: Path) -> None:
        self.settings = settings
        self.multilingual = settings.is_multilingual
        #: Names the vector space: a text has one vector under one key.
        self.key = hashing.fingerprint(
            settings.name,
            settings.base_url,
            settings.file,
            settings.pooling,
            settings.max_tokens,
            settings.passage_prefix,
        )[:16]
        self._home = home
        self._model: _Model | None = None
        self._loading = Lock()
        self.for_questions = IfAtHand(self._loaded, "Search and answers are weaker with no embedding model.")

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text. Nothing is remembered: see `embed_cached`."""
        return self._run([self.settings.passage_prefix + text for text in texts])

    def embed_query(self, text: str) -> Vectors:
        return self._run([self.settings.query_prefix + text])[0]

    def may_read(self, confidential: bool) -> bool:
        return not confidential or self.settings.base_url is None or self.settings.trusted

    def understands(self, text: str) -> bool:
        """False for text that is mostly in a script that the model was not trained on."""
        return self.multilingual or is_mostly_latin(text)

    def _run(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.zeros((0, 0), np.float32)
        # Tokenizers and JSON refuse the lone surrogates that a command line can hold.
        vectors = self._loaded()([text.encode(errors="replace").decode() for text in texts])
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def _loaded(self) -> _Model:
        with self._loading:
            self._model = self._model or self._load()
        return self._model

    def _load(self) -> _Model:
        if self.settings.base_url:
            from wiki_pipeline.index.endpoint import Endpoint

            return Endpoint(self.settings, Vocabulary(self._home / "vocabulary")).run
        from wiki_pipeline.encoders.encoder import Encoder
        from wiki_pipeline.encoders.files import CHECKPOINT, FLOAT, INT8, ModelFiles

        # A checkpoint comes last, so that a model that also has an ONNX file keeps giving its stored vectors.
        weights = [self.settings.file] if self.settings.file else [*INT8, *FLOAT, CHECKPOINT]
        encoder = Encoder(ModelFiles("embedding", self.settings.name, self._home), weights, self.settings.max_tokens)
        return lambda texts: encoder.run([(text,) for text in texts], self._pooled)

    def _pooled(self, output: Vectors) -> Vectors:
        if output.ndim == 1:
            return output
        return output.mean(axis=0) if self.settings.pooling == "mean" else output[0]


def embedder(home: Home) -> Embedder | None:
    """The home's model, or None if vectors are turned off."""
    return embedder_for(home.settings.embedding, home.path)


@lru_cache(maxsize=8)
def embedder_for(settings: EmbeddingSettings, home: Path) -> Embedder | None:
    return None if settings.is_off else Embedder(settings, home)

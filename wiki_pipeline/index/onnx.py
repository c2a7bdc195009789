"""An embedding model on this machine."""

from collections.abc import Sequence
from pathlib import Path

from wiki_pipeline.encoders.encoder import Encoder, Output
from wiki_pipeline.encoders.files import CHECKPOINT, FLOAT, INT8, ModelFiles
from wiki_pipeline.settings.search import EmbeddingSettings


class OnnxModel:
    def __init__(self, settings: EmbeddingSettings, home: Path) -> None:
        self._pooling = settings.pooling
        # A checkpoint comes last, so that a model that also has an ONNX file keeps giving its stored vectors.
        weights = [settings.file] if settings.file else [*INT8, *FLOAT, CHECKPOINT]
        self._encoder = Encoder(ModelFiles("embedding", settings.name, home), weights, settings.max_tokens)

    def run(self, texts: Sequence[str]) -> Output:
        return self._encoder.run([(text,) for text in texts], self._pooled)

    def _pooled(self, output: Output) -> Output:
        if output.ndim == 1:
            return output
        return output.mean(axis=0) if self._pooling == "mean" else output[0]

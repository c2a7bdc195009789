"""The configured reader: a cross-encoder that scores a text against a question."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from wiki_pipeline.encoders.at_hand import IfAtHand
from wiki_pipeline.encoders.files import CHECKPOINT, FLOAT, INT8, ModelFiles
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.settings.search import ReaderSettings
from wiki_pipeline.text.scripts import is_mostly_latin

if TYPE_CHECKING:
    from wiki_pipeline.encoders.encoder import Encoder, Output

_WITHOUT_IT = "Answers are weaker with no reader model."


class Reader:
    """Safe to share between threads. The model is loaded, or downloaded, on first use."""

    def __init__(self, settings: ReaderSettings, home: Path) -> None:
        self.settings = settings
        self.model = IfAtHand(self._load, _WITHOUT_IT)
        self._files = ModelFiles("reader", settings.name, home)
        self._is_to_be_said = settings.is_off

    def reads(self, text: str, language: str = "en") -> bool:
        """False with no model, and for a script or language that the model was not trained on."""
        is_known = self.settings.is_multilingual or (language in ("en", "zh") and is_mostly_latin(text))
        return is_known and not self.settings.is_off and self.model.get() is not None

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits: from about -11 for an unrelated text to about 10 for one that plainly answers."""
        encoder = self.model.get()
        assert encoder, "ask `reads` first"
        return encoder.run([(question, text) for text in texts], self._logit).tolist() if texts else []

    def prepare(self) -> None:
        """Loads the model, or says once that there is none."""
        if self._is_to_be_said:
            self._is_to_be_said = False
            logging.getLogger(__name__).warning('%s `reader.name` is "none".', _WITHOUT_IT)
        self.reads("")

    def _logit(self, output: Output) -> Output:
        if output.shape not in ((1,), (2,)):
            raise WikiError(f"{self._files} gives no score for a pair of texts. `reader.name` must be a cross-encoder.")
        return output[-1] - output[:-1].sum()

    def _load(self) -> Encoder:
        from wiki_pipeline.encoders.encoder import Encoder  # a structured answer loads no NumPy

        # A plain ONNX file is in floats: four times the size of a converted checkpoint, and slower.
        weights = [self.settings.file] if self.settings.file else [*INT8, CHECKPOINT, *FLOAT]
        return Encoder(self._files, weights, self.settings.max_tokens)


def reader(home: Home) -> Reader:
    return _reader(home.settings.reader, home.path)


@lru_cache(maxsize=4)
def _reader(settings: ReaderSettings, home: Path) -> Reader:
    return Reader(settings, home)

"""The configured reader: a cross-encoder that scores a text against a question."""

from __future__ import annotations

import logging
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from wiki_pipeline.encoders.files import CHECKPOINT, FLOAT, INT8, ModelFiles
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home
from wiki_pipeline.scripts import is_mostly_latin
from wiki_pipeline.settings.search import ReaderSettings

if TYPE_CHECKING:
    from wiki_pipeline.encoders.encoder import Encoder, Output

_SECONDS_BETWEEN_TRIES = 600


class Reader:
    """Safe to share between threads. The model is loaded, or downloaded, on first use."""

    def __init__(self, settings: ReaderSettings, home: Path) -> None:
        self.settings = settings
        #: Why the model that the settings name is not at hand.
        self.failure: str | None = None
        self._files = ModelFiles("reader", settings.name, home)
        self._encoder: Encoder | None = None
        self._loading = Lock()
        self._next_try = float("inf") if settings.name.lower() == "none" else time.monotonic()
        self._has_said = False

    def reads(self, text: str) -> bool:
        """False with no model, and for a script that the model was not trained on."""
        return (self.settings.is_multilingual or is_mostly_latin(text)) and self._loaded() is not None

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """Logits: from about -11 for an unrelated text to about 10 for one that plainly answers."""
        encoder = self._loaded()
        assert encoder, "ask `reads` first"
        return encoder.run([(question, text) for text in texts], self._logit).tolist() if texts else []

    def say_if_absent(self) -> None:
        """Once in a process."""
        if self._loaded() is None and not self._has_said:
            self._has_said = True
            reason = self.failure or '`reader.name` is "none".'
            logging.getLogger(__name__).warning("Answers are weaker with no reader model. %s", reason)

    def _logit(self, output: Output) -> Output:
        if output.shape not in ((1,), (2,)):
            raise WikiError(f"{self._files} gives no score for a pair of texts. `reader.name` must be a cross-encoder.")
        return output[-1] - output[:-1].sum()

    def _loaded(self) -> Encoder | None:
        with self._loading:
            if self._encoder is None and time.monotonic() >= self._next_try:
                from wiki_pipeline.encoders.encoder import Encoder  # a structured answer loads no NumPy

                # A plain ONNX file is in floats: four times the size of a converted checkpoint, and slower.
                weights = [self.settings.file] if self.settings.file else [*INT8, CHECKPOINT, *FLOAT]
                try:
                    self._encoder, self.failure = Encoder(self._files, weights, self.settings.max_tokens), None
                except WikiError as error:
                    self._next_try, self.failure = time.monotonic() + _SECONDS_BETWEEN_TRIES, str(error)
        return self._encoder


def reader(home: Home) -> Reader:
    return _reader(home.settings.reader, home.path)


@lru_cache(maxsize=4)
def _reader(settings: ReaderSettings, home: Path) -> Reader:
    return Reader(settings, home)

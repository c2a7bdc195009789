"""A model that answering can do without."""

import logging
import time
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

from wiki_pipeline.errors import WikiError

Model = TypeVar("Model")

_SECONDS_BETWEEN_TRIES = 600


class IfAtHand(Generic[Model]):
    """Loads on first use. After a failure it says so once, and does not make each question wait for another try."""

    def __init__(self, load: Callable[[], Model], without_it: str) -> None:
        self.has_failed = False
        self._load, self._without_it = load, without_it
        self._model: Model | None = None
        self._loading = Lock()
        self._next_try = time.monotonic()

    def get(self) -> Model | None:
        with self._loading:
            if self._model is None and time.monotonic() >= self._next_try:
                try:
                    self._model = self._load()
                except WikiError as error:
                    if not self.has_failed:
                        logging.getLogger(__name__).warning("%s %s", self._without_it, error)
                    self._next_try = time.monotonic() + _SECONDS_BETWEEN_TRIES
                self.has_failed = self._model is None
        return self._model

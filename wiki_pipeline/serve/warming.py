"""Loads each new version's index and matrices, and the models, before a reader needs them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from wiki_pipeline.api import Wiki
from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.errors import WikiError
from wiki_pipeline.store.tables.warehouse import Asset

_SECONDS_BETWEEN_LOOKS = 2


@contextmanager
def keeping_warm(home: Path) -> Iterator[None]:
    stop = Event()
    thread = Thread(target=_watch, args=(Wiki(home), stop), name="warming", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _watch(wiki: Wiki, stop: Event) -> None:
    warm = None
    while not stop.is_set():
        try:
            if (tables := wiki.view().tables) is not warm:
                warm = tables
                _warm(wiki)
        except (WikiError, OSError) as error:  # whoever asks is told the same
            logging.getLogger(__name__).debug("%s", error)
        stop.wait(_SECONDS_BETWEEN_LOOKS)


def _warm(wiki: Wiki) -> None:
    title = wiki.home.settings.title
    wiki.search(title)
    reader(wiki.home).prepare()
    if wiki.view().tables.rows(Asset):
        wiki.discover(title)

"""unstructured's partitioners, set up to use no network and no language model."""

import os
import re
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from wiki_pipeline.parse.readers.pictures import crop_of

_TOKENIZER = "unstructured.nlp.tokenize"


def partitioner(name: str) -> ModuleType:
    """`unstructured.partition.NAME`."""
    os.environ["DO_NOT_TRACK"] = "true"  # read on import, and again for each document
    os.environ["UNSTRUCTURED_DISABLE_NOTICE"] = "1"
    # The real tokenizer imports spaCy and downloads a model, only to guess whether a paragraph is
    # "narrative". We take structure from the file's own markup, so plain splitting stands in for it.
    if _TOKENIZER not in sys.modules:
        tokenizer = sys.modules[_TOKENIZER] = ModuleType(_TOKENIZER)
        vars(tokenizer).update(
            sent_tokenize=re.compile(r"(?<=[.!?])\s+").split, word_tokenize=str.split, pos_tag=lambda text: []
        )
    return import_module(f"unstructured.partition.{name}")


def elements(name: str, **arguments: Any) -> list[Any]:
    # An empty language turns off its detection, which we do on the finished text.
    return getattr(partitioner(name), f"partition_{name}")(languages=[""], **arguments)


def picture_element(data: bytes, description: str, holder: Any, metadata: Any = None) -> Any:
    """`holder` is the XML that shows the picture, and may crop it."""
    from unstructured.documents.elements import Image

    element: Any = Image(description, metadata=metadata)
    element.picture = data, description, crop_of(holder)
    return element

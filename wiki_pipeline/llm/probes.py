"""Small calls that find out what a server really does with a schema and with a long input."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from wiki_pipeline.llm.errors import ModelFailed, TooLong
from wiki_pipeline.llm.ledger import Usage
from wiki_pipeline.llm.model import Model, Models

PURPOSE = "check"
SchemaSupport = Literal["enforced", "ignored", "refused"]

_ASKED, _ALLOWED = "hello", "quartz"
_PROMPT = f'Reply with this JSON alone: {{"word": "{_ASKED}"}}'
# A longer input would cost real money or many minutes, and servers that cut silently cut below it.
_LONGEST_PROBE = 12_000
_STATED_CONTEXT = re.compile(r"context[^.\d]{0,40}(\d{4,})", re.I)


class Word(BaseModel):
    # The prompt asks for another word, so only a server that enforces the schema sends this one.
    word: str = Field("", json_schema_extra={"enum": [_ALLOWED]})


@dataclass
class Cost:
    seconds: float = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Context(NamedTuple):
    tokens: int | None
    #: False if the model took all that was sent, and may take more.
    is_limit: bool


@contextmanager
def measured(model: Model) -> Iterator[Cost]:
    """What the calls for `PURPOSE` in the block cost, also if they fail."""

    def spent() -> Usage:
        lines = (line for line in Models(model.home).usage() if (line.model, line.purpose) == (model.name, PURPOSE))
        return next(lines, Usage(model.name, PURPOSE))

    cost, before, start = Cost(), spent(), time.monotonic()
    try:
        yield cost
    finally:
        cost.seconds, after = time.monotonic() - start, spent()
        cost.input_tokens = after.input_tokens - before.input_tokens
        cost.output_tokens = after.output_tokens - before.output_tokens


def schema_support(model: Model) -> SchemaSupport:
    word = model.call(PURPOSE, _PROMPT, "Go.", Word).word
    return "refused" if model.refuses_schemas else "enforced" if word == _ALLOWED else "ignored"


def context(model: Model) -> Context:
    """Sends as much as a build would, in words that are one token each, and sees how much is read."""
    size, failure = min(model.max_input_tokens, _LONGEST_PROBE), None
    with measured(model) as cost:
        try:
            model.call(PURPOSE, _PROMPT, " the" * size, Word)
        except ModelFailed as error:
            failure = error
    if cost.input_tokens:
        return Context(cost.input_tokens, True) if cost.input_tokens < size * 0.9 else Context(size, False)
    if failure and not isinstance(failure, TooLong):
        raise failure
    stated = _STATED_CONTEXT.search(str(failure))
    return Context(int(stated[1]) if stated else None, True)

"""Reading sentences is most of linking, so each reading is a pure function, kept under the key of its arguments.

A build or a reader's view reads only the documents for which the version before has no such key. A name that crosses a
threshold changes the arguments of the documents that hold it, and of no others.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import groupby
from types import GenericAlias
from typing import Any, TypeVar, TypeVarTuple, get_type_hints

from msgspec import msgpack

from wiki_pipeline.extract.rules.lexicon import Lexicon
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.store.tables.corpus import Sentence
from wiki_pipeline.store.tables.ledger import Reading
from wiki_pipeline.store.tableset import Tables

T = TypeVar("T")
Args = TypeVarTuple("Args")

_encoder = msgpack.Encoder(order="deterministic")


class Readings:
    def __init__(self, earlier: Tables, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._rules = fingerprint(code_version("wiki_pipeline.link"), lexicon.vocabulary.version)
        self._earlier = {row.inputs: row for row in earlier.rows(Reading)}
        #: Those that were asked for, which is all that the next version keeps.
        self.used: dict[str, Reading] = {}

    def each(
        self, read: Callable[[Lexicon, Sentence, *Args], T], calls: Iterable[tuple[Sentence, *Args]]
    ) -> Iterator[T]:
        """`read(lexicon, *call)` for each call. The arguments and the declared result must be plain data."""
        for _, group in groupby(calls, lambda call: call[0].doc_id):
            of_document = list(group)
            inputs = fingerprint(self._rules, read.__module__, read.__name__, of_document)
            if not (row := self.used.get(inputs) or self._earlier.get(inputs)):
                row = Reading(inputs, _encoder.encode([read(self.lexicon, *call) for call in of_document]))
            self.used[inputs] = row
            yield from _decoder(read).decode(row.results)


@cache
def _decoder(read: Callable[..., object]) -> "msgpack.Decoder[list[Any]]":
    return msgpack.Decoder(GenericAlias(list, get_type_hints(read)["return"]))

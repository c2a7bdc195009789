"""What `discover` returns."""

from msgspec import Struct


class Source(Struct, frozen=True):
    """Where a piece of knowledge comes from."""

    path: str
    char_start: int
    char_end: int


class FoundAsset(Struct, frozen=True):
    id: str  # as the warehouse spells it; for a family of shards, one real member
    score: float
    why: tuple[str, ...]  # the signals that scored, strongest first, each with its points
    knowledge: str  # the sections of its page that the intent calls for, as one slice
    kind: str  # table, dashboard or dataset
    description: str
    entity_id: str  # its page
    tokens: int  # in `knowledge`
    signals: dict[str, float]  # the points of each signal; they add up to `score`
    citations: tuple[Source, ...]


class FoundDocument(Struct, frozen=True):
    """A document that the gate passed on as worth reading."""

    path: str
    title: str


class Discovery(Struct, frozen=True):
    question: str
    intent: str
    assets: tuple[FoundAsset, ...]  # best first; empty when nothing matches
    documents: tuple[FoundDocument, ...]
    version: int

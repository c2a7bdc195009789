"""Vectors of short texts: each table, each past question, and each word that names something.

A vector is kept for every document that gives its text, so it is hidden only when all of those are.
"""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence

import numpy as np

from wiki_pipeline import index
from wiki_pipeline.discovery.assets import exports
from wiki_pipeline.discovery.terms import words
from wiki_pipeline.discovery.terms.matrices import Floats
from wiki_pipeline.home import Home
from wiki_pipeline.parse.warehouse import layout
from wiki_pipeline.records import Kind
from wiki_pipeline.store.tables.corpus import Claim
from wiki_pipeline.store.tables.warehouse import AssetVector
from wiki_pipeline.store.tableset import Tables

_WORDS_IN_TEXT = 60
_WORDS_OF_DESCRIPTION = 30
_SHORTEST_WORD = 3


def embed(tables: Tables, home: Home) -> list[AssetVector]:
    model = index.embedder(home)
    if model is None:
        return []
    wanted = [
        (document.doc_id, about, text)
        for document in exports.documents(tables)
        if model.may_read(document.visibility == "confidential")
        for about, text in dict.fromkeys(_texts(tables.where(Claim, doc_id=document.doc_id)))
        if text and model.understands(text)
    ]
    # Texts of like length are embedded together, with little padding.
    texts = sorted({text for _, _, text in wanted}, key=lambda text: (len(text), text))
    packed = dict(zip(texts, map(_pack, index.embed_cached(home, texts, "assets")), strict=True))
    return [AssetVector(doc_id, about, text, packed[text]) for doc_id, about, text in wanted]


def unpack(rows: Sequence[AssetVector]) -> Floats:
    if not rows:
        return np.zeros((0, 0), np.float32)
    packed = b"".join(b64decode(row.vector) for row in rows)
    matrix = np.frombuffer(packed, np.int8).reshape(len(rows), -1).astype(np.float32)
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def spread(places: Sequence[int], rows: Sequence[AssetVector], count: int) -> Floats | None:
    """A matrix of `count` rows with the vectors at their places, or None if there are none."""
    if not rows:
        return None
    found = unpack(rows)
    matrix = np.zeros((count, found.shape[1]), np.float32)
    matrix[places] = found
    return matrix


def embeddable(text: str) -> list[str]:
    return [word for word in words.split(text) if len(word) >= _SHORTEST_WORD and word.isalpha()]


def _pack(vector: Floats) -> str:
    return b64encode(np.round(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes()).decode()


def _texts(claims: Sequence[Claim]) -> Iterator[tuple[str, str]]:
    """Each text with the asset that it stands for, or with nothing for a question or a word."""
    assets: dict[str, list[Claim]] = {}
    for claim in claims:
        if claim.kind == "scenario":
            yield "", (question := layout.unescape(claim.value))
            yield from (("", word) for word in embeddable(question))
        if claim.kind in (Kind.NAME, Kind.DEFINITION, "columns", "asset_alias"):
            assets.setdefault(claim.subject, []).append(claim)
    for name, own in assets.items():
        said = " ".join(claim.value for claim in own if claim.kind in (Kind.DEFINITION, "asset_alias"))
        columns = [each.name for claim in own if claim.kind == "columns" for each in layout.read_columns(claim.quote)]
        # Without its catalog, so that copies of a table share one vector.
        head = words.spoken(" ".join(name.split(".")[-2:]))
        description = " ".join(layout.unescape(said).split()[:_WORDS_OF_DESCRIPTION])
        listed = ", ".join(dict.fromkeys(words.spoken(column.rpartition(".")[2]) for column in columns))
        yield name, " ".join(f"{head}: {description} {listed}".split()[:_WORDS_IN_TEXT])
        yield from (("", word) for word in embeddable(" ".join([name, *columns])))

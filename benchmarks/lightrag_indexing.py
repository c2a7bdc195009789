"""The baseline with a chat model: LightRAG with its defaults. `speed.py` runs it in an environment of its own."""

import asyncio
import logging
import sys
from pathlib import Path
from typing import Any

import numpy as np
from lightrag import LightRAG
from lightrag.llm.openai import openai_complete_if_cache
from lightrag.utils import EmbeddingFunc, Tokenizer

from benchmarks.plain_indexing import DIMENSIONS, Embedder


class Pieces:
    """Stands in for tiktoken, whose vocabulary is a download: the embedder's tokens, with their own text."""

    def __init__(self, embedder: Embedder) -> None:
        self._tokenizer = embedder.tokenizer
        self._ids: dict[str, int] = {}
        self._texts: list[str] = []

    def encode(self, text: str, **_: Any) -> list[int]:
        ends = [end for _, end in self._tokenizer.encode(text, add_special_tokens=False).offsets]
        pieces = [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        for piece in pieces:
            if self._ids.setdefault(piece, len(self._texts)) == len(self._texts):
                self._texts.append(piece)
        return [self._ids[piece] for piece in pieces]

    def decode(self, ids: list[int]) -> str:
        return "".join(self._texts[one] for one in ids)

    def __deepcopy__(self, memo: object) -> "Pieces":
        return self  # LightRAG copies its settings for each call


async def main(source: Path, target: str, url: str) -> None:
    embedder = Embedder()

    async def embed(texts: list[str]) -> np.ndarray:
        return await asyncio.to_thread(embedder.embed, texts)

    async def chat(prompt: str, **options: Any) -> str:
        return await openai_complete_if_cache("stub", prompt, base_url=url, api_key="none", **options)

    rag = LightRAG(
        working_dir=target,
        llm_model_func=chat,
        embedding_func=EmbeddingFunc(DIMENSIONS, func=embed),
        tokenizer=Tokenizer("pieces", Pieces(embedder)),
    )
    await rag.initialize_storages()
    paths = sorted(source.rglob("*.md"))
    names = ["_".join(path.relative_to(source).parts) for path in paths]
    await rag.ainsert([path.read_text("utf-8") for path in paths], file_paths=names)
    await rag.finalize_storages()


if __name__ == "__main__":
    logging.disable(logging.INFO)
    asyncio.run(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))

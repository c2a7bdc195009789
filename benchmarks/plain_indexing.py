"""The baseline: split all the text, embed it in sorted batches, and write it to LanceDB.

It imports nothing of the product, so the LightRAG baseline can share its embedder.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
WINDOW, BATCH, DIMENSIONS = 256, 8, 384


class Embedder:
    def __init__(self) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model_quantized.onnx"))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        tokens = [encoded.ids[:WINDOW] for encoded in self.tokenizer.encode_batch(list(texts))]
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        vectors = np.zeros((len(texts), DIMENSIONS), np.float32)
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
            for row, at in enumerate(batch):
                ids[row, : len(tokens[at])] = tokens[at]
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = (self._session.run(None, inputs)[0] * mask[..., None]).sum(1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main(source: Path, target: Path) -> None:
    import lancedb

    embedder, texts = Embedder(), []
    for path in sorted(source.rglob("*.md")):
        text = path.read_text("utf-8")
        spans = embedder.tokenizer.encode(text, add_special_tokens=False).offsets
        starts = [start for start, _ in spans[:: WINDOW - 2]]
        texts += [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]
    rows = [{"text": text, "vector": vector} for text, vector in zip(texts, embedder.embed(texts), strict=True)]
    lancedb.connect(target).create_table("chunks", rows, mode="overwrite")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

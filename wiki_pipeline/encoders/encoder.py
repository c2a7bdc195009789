"""A model and its tokenizer, loaded."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from wiki_pipeline.encoders.files import ModelFiles
from wiki_pipeline.errors import WikiError
from wiki_pipeline.hashing import code_version, fingerprint
from wiki_pipeline.runtime.process import cores

# No token is this long on average, so cutting here only spares the tokenizer a huge text.
_CHARACTERS_PER_TOKEN = 16

#: One text, or the two that a cross-encoder reads together.
Texts = Sequence[str]
Output = NDArray[np.float32]


class Encoder:
    """Safe to share between threads."""

    def __init__(self, files: ModelFiles, weights: Sequence[str], max_tokens: int) -> None:
        """`weights` are the files that may hold the model, the most wanted first."""
        # ONNX Runtime reports usage over HTTPS unless this is set before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._files, self._max_tokens = files, max_tokens
        model, tokenizer = files.find(*weights), files.find("tokenizer.json")
        configuration = files.find("config.json") if model.suffix == ".safetensors" else None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            model = _converted(model, configuration) if configuration else model
            load = partial(onnxruntime.InferenceSession, model, options, providers=["CPUExecutionProvider"])
            try:
                self._session = load()
            except Exception:  # only now, as reading the graph twice would slow every start
                files.fetch_weights(model, weights)
                self._session = load()
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except WikiError:
            raise
        except Exception as error:  # none of these libraries has a narrower base class
            raise WikiError(
                f"{files} cannot be loaded: {error}. `{files.table}.file` can name another of its files."
            ) from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def run(self, inputs: Sequence[Texts], reduce: Callable[[Output], Output]) -> Output:
        """A row for each input: its output, through `reduce`. They are run one at a time on each core.

        An int8 model scales its activations over the whole batch, so in a batch a text's result
        would depend on its neighbours, and an incremental build would differ from a clean one.
        """
        if len(inputs) == 1:
            return reduce(self._run_one(inputs[0]))[None]
        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(lambda texts: reduce(self._run_one(texts)), inputs)))

    def _run_one(self, texts: Texts) -> Output:
        first, *pair = (text[: self._max_tokens * _CHARACTERS_PER_TOKEN] for text in texts)
        encoded = self._tokenizer.encode(first, pair[0] if pair else None)
        ids = np.array([encoded.ids or [0]], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.array([encoded.type_ids or [0]], np.int64),
            "position_ids": np.arange(ids.size)[None],
        }
        try:
            (output,) = self._session.run([self._output], {name: known[name] for name in self._inputs})[0]
        except Exception as error:
            table = self._files.table
            raise WikiError(
                f"{self._files} failed. Is it the kind of model that [{table}] needs, "
                f"and does it take `{table}.max_tokens` = {self._max_tokens} tokens? ({error})"
            ) from None
        return output.astype(np.float32)


def _converted(weights: Path, configuration: Path) -> Path:
    """Made once, and kept in Hugging Face's cache, since a model's own folder may be read-only."""
    from huggingface_hub import cached_assets_path

    folder, status = cached_assets_path("wiki-pipeline", subfolder="onnx"), weights.stat()
    converter = code_version(f"{__package__}.bert")
    target = folder / f"{fingerprint(converter, str(weights.resolve()), status.st_size, status.st_mtime_ns)}.onnx"
    if not target.exists():
        from wiki_pipeline.encoders import bert

        with TemporaryDirectory(dir=folder) as scratch:
            bert.convert(weights, configuration, draft := Path(scratch, target.name))
            draft.replace(target)
    return target

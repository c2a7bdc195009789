"""An embedding model on this machine, run by ONNX Runtime."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from wiki_pipeline.errors import WikiError
from wiki_pipeline.process import cores
from wiki_pipeline.settings.search import EmbeddingSettings

_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# No token is this long on average, so cutting here only spares the tokenizer a huge text.
_CHARACTERS_PER_TOKEN = 16


class OnnxModel:
    def __init__(self, settings: EmbeddingSettings, home: Path) -> None:
        # ONNX Runtime reports usage over HTTPS unless this is set before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._settings = settings
        model = _find(settings, home, [settings.file] if settings.file else _MODEL_FILES)
        tokenizer = _find(settings, home, ["tokenizer.json"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # neither library has a narrower base class
            raise WikiError(f"The embedding model {settings.name} cannot be loaded: {error}") from None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(settings.max_tokens)
        self._inputs = [node.name for node in self._session.get_inputs()]
        outputs = [node.name for node in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def run(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One text at a time on each core.

        An int8 model scales its activations over the whole batch, so in a batch a text's vector
        would depend on its neighbours, and an incremental build would differ from a clean one.
        """
        if len(texts) == 1:
            return self._run_one(texts[0])[None]
        with ThreadPoolExecutor(cores()) as pool:
            return np.stack(list(pool.map(self._run_one, texts)))

    def _run_one(self, text: str) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode(text[: self._settings.max_tokens * _CHARACTERS_PER_TOKEN])
        ids = np.array([encoded.ids or [0]], np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        try:
            (output,) = self._session.run([self._output], {name: known[name] for name in self._inputs})[0]
        except Exception as error:
            raise WikiError(
                f"The embedding model {self._settings.name} failed. Is it a text embedding model, "
                f"and does it take `embedding.max_tokens` = {self._settings.max_tokens} tokens? ({error})"
            ) from None
        if output.ndim == 2:
            output = output.mean(axis=0) if self._settings.pooling == "mean" else output[0]
        return output.astype(np.float32)


def _find(settings: EmbeddingSettings, home: Path, names: Sequence[str]) -> Path:
    """The first of these files that the model has. The network is used only if none is on this machine."""
    folder = home / Path(settings.name).expanduser()
    if folder.is_dir():
        found = next((folder / name for name in names if (folder / name).is_file()), None)
    else:
        found = _from_hub(settings.name, names)
    if found is None:
        raise WikiError(
            f"The embedding model {settings.name} has no {' or '.join(names)}. "
            "Check `embedding.name` and `embedding.file` in wiki.toml."
        )
    return found


def _from_hub(model: str, names: Sequence[str]) -> Path | None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        for name in names:
            if isinstance(cached := try_to_load_from_cache(model, name), str):
                return Path(cached)
        for name in names:
            try:
                return Path(hf_hub_download(model, name))
            except RemoteEntryNotFoundError:
                continue
    except Exception as error:  # the client lets its HTTP library's own errors through
        cause = str(error).strip().partition("\n")[0]
        raise WikiError(
            f"The embedding model {model} is not a folder and could not be downloaded from Hugging Face "
            f"({cause}). In wiki.toml, under [embedding], set `name` to a folder that holds the model, "
            'or set name = "none" to search without vectors.'
        ) from None
    return None

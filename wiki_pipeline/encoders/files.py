"""A model's files, in a folder or on Hugging Face."""

import os
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from wiki_pipeline.errors import WikiError

INT8 = ("onnx/model_quantized.onnx", "model_quantized.onnx")
FLOAT = ("onnx/model.onnx", "model.onnx")
CHECKPOINT = "model.safetensors"


class ModelFiles(NamedTuple):
    #: The table of `wiki.toml` that names the model, for messages.
    table: str
    name: str
    home: Path

    def __str__(self) -> str:
        return f"The {self.table} model {self.name}"

    def find(self, *names: str) -> Path:
        """The first of these files that the model has. The network is used only if none is on this machine."""
        folder = self.home / Path(self.name).expanduser()
        if folder.is_dir():
            found = next((folder / name for name in names if (folder / name).is_file()), None)
        else:
            found = self._from_hub(names)
        if found is None:
            raise WikiError(
                f"{self} has no {' or '.join(names)}. Check `{self.table}.name` and `{self.table}.file` in wiki.toml."
            )
        return found

    def fetch_weights(self, graph: Path, names: Sequence[str]) -> None:
        """A large ONNX model keeps its weights in files beside `graph`, which was found as one of `names`."""
        import onnx

        name = next((name for name in names if graph.match(name)), graph.name)
        tensors = onnx.load(graph, load_external_data=False).graph.initializer
        locations = {entry.value for tensor in tensors for entry in tensor.external_data if entry.key == "location"}
        for location in sorted(locations):
            if Path(location).is_absolute() or ".." in Path(location).parts:
                raise WikiError(f"{self} names weights outside its own folder: {location}.")
            self.find((Path(name).parent / location).as_posix())

    def _from_hub(self, names: Sequence[str]) -> Path | None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            for name in names:
                if isinstance(cached := try_to_load_from_cache(self.name, name), str):
                    return Path(cached)
            for name in names:
                if self._is_on_hub(name):
                    return Path(hf_hub_download(self.name, name))
        except Exception as error:  # the client lets its HTTP library's own errors through
            cause = str(error).strip().partition("\n")[0]
            raise WikiError(
                f"{self} is not a folder and could not be downloaded from Hugging Face ({cause}). In wiki.toml, under "
                f'[{self.table}], set `name` to a folder that holds the model, or set name = "none" to do without it.'
            ) from None
        return None

    def _is_on_hub(self, name: str) -> bool:
        """A download would retry for half a minute with no network, and fail on a mirror's bare 404."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url
        from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

        try:
            get_hf_file_metadata(hf_hub_url(self.name, name))
        except HfHubHTTPError as error:
            if error.response.status_code != HTTPStatus.NOT_FOUND or isinstance(error, RepositoryNotFoundError):
                raise
            return False
        return True

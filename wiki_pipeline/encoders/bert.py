"""A BERT or RoBERTa checkpoint as an int8 ONNX graph, made without PyTorch.

The graph takes one unpadded text. It gives a classifier's logits if the checkpoint has that head, and
else the token vectors. Its fused operators are ONNX Runtime's own.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

_FAMILIES = ("bert", "roberta", "xlm-roberta")
_FUSED = "com.microsoft"
# Without VNNI instructions, x86 sums pairs of 8-bit products in 16 bits, which whole int8 weights overflow.
_WEIGHT_RANGE, _TABLE_RANGE = 63, 127
#: A classifier's two layers, as BERT and as RoBERTa name them.
_HEADS = (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"))


def convert(weights: Path, configuration: Path, target: Path) -> None:
    config = json.loads(configuration.read_bytes())
    kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    if kind[0] not in _FAMILIES or kind[1:] != ("gelu", "absolute"):
        raise ValueError(f"only plain BERT and RoBERTa weights can be converted, and these are {kind[0]}")
    graph = _Graph(weights, config)
    hidden = graph.embeddings()
    last = config["num_hidden_layers"] - 1
    for number in range(last + 1):
        hidden = graph.layer(f"encoder.layer.{number}", hidden, is_last=number == last)
    target.write_bytes(graph.model(graph.head(hidden)).SerializeToString())


class _Graph:
    def __init__(self, weights: Path, config: dict[str, Any]) -> None:
        self._path, self._config = weights, config
        with safe_open(weights, "np") as file:
            self._stored = {name.removeprefix("bert.").removeprefix("roberta."): name for name in file.keys()}  # noqa: SIM118
        self._head = next((head for head in _HEADS if f"{head[1]}.weight" in self._stored), None)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        self._model = helper.make_model(helper.make_graph([], "encoder", [], []), opset_imports=opsets, ir_version=9)

    def model(self, output: str) -> onnx.ModelProto:
        graph = self._model.graph
        for name in ("input_ids", "token_type_ids", "position_ids"):
            graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]))
        graph.output.append(helper.make_tensor_value_info(output, TensorProto.FLOAT, None))
        return self._model

    def embeddings(self) -> str:
        table, scales = _quantized(self._weight("embeddings.word_embeddings.weight"), _TABLE_RANGE)
        rows = self._node("Cast", self._node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        words = self._node("Mul", rows, self._node("Gather", scales[:, None], "input_ids"))
        # RoBERTa counts positions from the one after its padding token's number.
        first = 0 if self._config["model_type"] == "bert" else self._config["pad_token_id"] + 1
        places = self._node("Gather", self._weight("embeddings.position_embeddings.weight")[first:], "position_ids")
        types = self._node("Gather", self._weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
        return self._add_and_norm("embeddings", self._node("Add", words, types), places)

    def layer(self, name: str, hidden: str, *, is_last: bool) -> str:
        parts = [self._dense(f"{name}.attention.self.{part}", hidden) for part in ("key", "value")]
        if is_last and self._head:  # a classifier looks at the first token alone
            hidden = self._node("Gather", hidden, np.array([0], np.int64), axis=1)
        parts.insert(0, self._dense(f"{name}.attention.self.query", hidden))
        heard = self._node("MultiHeadAttention", *parts, domain=_FUSED, num_heads=self._config["num_attention_heads"])
        heard = self._dense(f"{name}.attention.output.dense", heard)
        hidden = self._add_and_norm(f"{name}.attention.output", heard, hidden)
        wide = self._node("Gelu", self._dense(f"{name}.intermediate.dense", hidden), domain=_FUSED)
        return self._add_and_norm(f"{name}.output", self._dense(f"{name}.output.dense", wide), hidden)

    def head(self, hidden: str) -> str:
        if not self._head:
            return hidden
        first = self._node("Gather", hidden, np.array(0, np.int64), axis=1)
        pooled = self._node("Tanh", self._node("Gemm", first, *self._pair(self._head[0]), transB=1))
        return self._node("Gemm", pooled, *self._pair(self._head[1]), transB=1)

    def _dense(self, name: str, given: str) -> str:
        weight, bias = self._pair(name)
        matrix, scales = _quantized(weight, _WEIGHT_RANGE)
        return self._node("DynamicQuantizeMatMul", given, matrix.T, scales, "", bias, domain=_FUSED)

    def _add_and_norm(self, name: str, first: str, second: str) -> str:
        norm, epsilon = self._pair(f"{name}.LayerNorm"), self._config["layer_norm_eps"]
        return self._node("SkipLayerNormalization", first, second, *norm, domain=_FUSED, epsilon=epsilon)

    def _pair(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self._weight(f"{name}.weight"), self._weight(f"{name}.bias")

    def _weight(self, name: str) -> NDArray[np.float32]:
        # Opened for each tensor: an open file is mapped, and all that was read of it would stay in memory.
        with safe_open(self._path, "np") as file:
            return file.get_tensor(self._stored[name]).astype(np.float32, copy=False)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        graph, names = self._model.graph, []
        for given in inputs:
            names.append(given if isinstance(given, str) else f"weight{len(graph.initializer)}")
            if not isinstance(given, str):
                graph.initializer.append(numpy_helper.from_array(given, names[-1]))
        output = f"value{len(graph.node)}"
        graph.node.append(helper.make_node(operator, names, [output], **attributes))
        return output


def _quantized(matrix: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers up to `limit`, and a scale for each row. The matrix is used up."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-8) / limit
    matrix /= scales[:, None]
    return np.rint(matrix, out=matrix).astype(np.int8), scales

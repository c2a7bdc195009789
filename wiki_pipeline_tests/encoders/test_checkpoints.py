"""Checkpoints are converted with no PyTorch, and give what the architecture says that they should."""

import hashlib
import json
import os
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from wiki_pipeline import index
from wiki_pipeline.encoders import bert
from wiki_pipeline.encoders.encoder import Encoder
from wiki_pipeline.encoders.files import FLOAT, ModelFiles
from wiki_pipeline.encoders.reader import reader
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home

WORDS = ["<s>", "<pad>", "</s>", "?", "car", "bread", "repair"]
WIDTH, HEADS, LAYERS = 16, 2, 2
HEAD = {"bert": ("bert.pooler.dense", "classifier"), "roberta": ("classifier.dense", "classifier.out_proj")}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "cache"))


def write_checkpoint(folder, family, classifier=True, **config):
    chance, weights = np.random.default_rng(0), {}

    def add(name, *shape, mean=0.0):
        weights[f"{name}.weight"] = chance.normal(mean, 0.3, shape).astype(np.float32)
        if not name.endswith("embeddings"):
            weights[f"{name}.bias"] = chance.normal(0, 0.1, shape[0]).astype(np.float32)

    for name, rows in (("word", len(WORDS)), ("position", 40), ("token_type", 2)):
        add(f"{family}.embeddings.{name}_embeddings", rows, WIDTH)
    add(f"{family}.embeddings.LayerNorm", WIDTH, mean=1)
    for layer in (f"{family}.encoder.layer.{number}" for number in range(LAYERS)):
        for name in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{name}", WIDTH, WIDTH)
        add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
        add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
        for name in ("attention.output", "output"):
            add(f"{layer}.{name}.LayerNorm", WIDTH, mean=1)
    for name, rows in zip(HEAD[family], (WIDTH, 1), strict=True) if classifier else ():
        add(name, rows, WIDTH)
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    known = {"model_type": family, "hidden_act": "gelu", "layer_norm_eps": 1e-12, "pad_token_id": 1}
    known |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(known | config))
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", "<s> $A </s> $B:1 </s>:1", [("<s>", 0), ("</s>", 2)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    return weights


def in_floats(weights, family, ids, types):
    """The token vectors, and the logit if there is a classifier."""

    def dense(name, given):
        return given @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, given):
        centred = given - given.mean(-1, keepdims=True)
        return centred / centred.std(-1, keepdims=True) * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    places = np.arange(len(ids)) + 2 * (family == "roberta")
    tables = (("word", ids), ("position", places), ("token_type", types))
    hidden = sum(weights[f"{family}.embeddings.{name}_embeddings.weight"][rows] for name, rows in tables)
    hidden = norm(f"{family}.embeddings.LayerNorm", hidden)
    for layer in (f"{family}.encoder.layer.{number}" for number in range(LAYERS)):
        parts = (dense(f"{layer}.attention.self.{name}", hidden) for name in ("query", "key", "value"))
        query, key, value = (part.reshape(len(ids), HEADS, -1).swapaxes(0, 1) for part in parts)
        heard = softmax(query @ key.swapaxes(1, 2) / np.sqrt(WIDTH / HEADS), axis=-1) @ value
        heard = dense(f"{layer}.attention.output.dense", heard.swapaxes(0, 1).reshape(len(ids), -1))
        hidden = norm(f"{layer}.attention.output.LayerNorm", hidden + heard)
        wide = dense(f"{layer}.intermediate.dense", hidden)
        wide = wide * (1 + erf(wide / np.sqrt(2))) / 2
        hidden = norm(f"{layer}.output.LayerNorm", hidden + dense(f"{layer}.output.dense", wide))
    inner, outer = HEAD[family]
    return hidden, dense(outer, np.tanh(dense(inner, hidden[0])))[0] if f"{outer}.weight" in weights else None


def home_with(folder, table):
    (folder / "wiki.toml").write_text(f'[{table}]\nname = "model"')
    return Home(folder)


@pytest.mark.parametrize("family", HEAD)
def test_a_cross_encoder_scores_a_pair_as_its_weights_say(tmp_path, family):
    weights = write_checkpoint(tmp_path / "model", family)
    expected = [in_floats(weights, family, [0, 4, 2, word, 2], [0, 0, 0, 1, 1])[1] for word in (5, 6)]
    assert reader(home_with(tmp_path, "reader")).scores("car", ["bread", "repair"]) == pytest.approx(expected, abs=0.06)


def test_the_same_loader_serves_an_embedding_model_and_converts_it_once(tmp_path):
    weights = write_checkpoint(tmp_path / "model", "bert", classifier=False)
    home = home_with(tmp_path, "embedding")
    expected = in_floats(weights, "bert", [0, 4, 6, 2], [0] * 4)[0].mean(axis=0)
    assert index.embedder(home).embed(["car repair"])[0] @ expected == pytest.approx(
        np.linalg.norm(expected), rel=0.002
    )
    (converted,) = (tmp_path / "cache").rglob("*.onnx")
    made = converted.stat().st_mtime_ns
    index.Embedder(home.settings.embedding, tmp_path).embed(["car"])
    assert converted.stat().st_mtime_ns == made


def test_weights_of_another_architecture_are_refused_by_name(tmp_path):
    write_checkpoint(tmp_path / "model", "bert", model_type="deberta-v2")
    with pytest.raises(WikiError, match=r"deberta-v2.*embedding\.file"):
        index.embedder(home_with(tmp_path, "embedding")).embed(["car"])


def test_an_embedding_model_named_as_the_reader_is_explained(tmp_path):
    write_checkpoint(tmp_path / "model", "bert", classifier=False)
    with pytest.raises(WikiError, match="must be a cross-encoder"):
        reader(home_with(tmp_path, "reader")).scores("car", ["bread"])


class Mirror(SimpleHTTPRequestHandler):
    """It answers for a file that it lacks with a bare 404, without the header by which Hugging Face explains it."""

    def end_headers(self):
        self.send_header("X-Repo-Commit", "0" * 40)
        self.send_header("ETag", hashlib.sha1(self.path.encode()).hexdigest())
        super().end_headers()


def keep_weights_apart(folder):
    (folder / "onnx").mkdir()
    bert.convert(folder / "model.safetensors", folder / "config.json", graph := folder / "onnx/model.onnx")
    onnx.save(onnx.load(graph), graph, save_as_external_data=True, location="weights.bin", size_threshold=200)
    (folder / "model.safetensors").unlink()


def test_separate_weights_are_loaded_from_a_folder_and_named_when_missing(tmp_path):
    for name in ("whole", "part"):
        (tmp_path / name).mkdir()
        write_checkpoint(tmp_path / name / "model", "bert")
        keep_weights_apart(tmp_path / name / "model")
    assert len(reader(home_with(tmp_path / "whole", "reader")).scores("car", ["bread"])) == 1
    (tmp_path / "part/model/onnx/weights.bin").unlink()
    with pytest.raises(WikiError, match=r"has no onnx/weights\.bin"):
        Encoder(ModelFiles("reader", "model", tmp_path / "part"), FLOAT, 16)


@pytest.mark.parametrize("weights_apart", [False, True])
def test_a_reader_is_downloaded_on_first_use_as_a_checkpoint_or_with_separate_weights(tmp_path, weights_apart):
    (tmp_path / "hub/acme/reader/resolve").mkdir(parents=True)
    write_checkpoint(tmp_path / "hub/acme/reader/resolve/main", "bert")
    if weights_apart:
        keep_weights_apart(tmp_path / "hub/acme/reader/resolve/main")
    (tmp_path / "wiki.toml").write_text('[reader]\nname = "acme/reader"')
    script = (
        "import sys; from wiki_pipeline.home import Home; from wiki_pipeline.encoders.reader import reader;"
        "print(reader(Home(sys.argv[1])).reads('car'))"
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Mirror, directory=tmp_path / "hub")) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path / "hf")}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | hub
        done = subprocess.run([sys.executable, "-c", script, tmp_path], env=environment, capture_output=True, text=True)
        server.shutdown()
    assert done.stdout == "True\n", done.stderr

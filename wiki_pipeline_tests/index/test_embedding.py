import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from wiki_pipeline import index
from wiki_pipeline.errors import WikiError
from wiki_pipeline.home import Home


def home_with(folder, settings):
    (folder / "wiki.toml").write_text(settings)
    return Home(folder)


def write_model(folder):
    """A real ONNX model in which "car" and "automobile" mean the same."""
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "car": 1, "automobile": 2, "bread": 3}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["hidden"])],
        "model",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])],
        [helper.make_tensor_value_info("hidden", TensorProto.FLOAT, [1, "tokens", 3])],
        [numpy_helper.from_array(np.eye(3, dtype=np.float32)[[0, 1, 1, 2]], "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    onnx.save(model, folder / "model.onnx")


@pytest.mark.parametrize(("pooling", "expected"), [("mean", 0.5**0.5), ("cls", 1)])
def test_an_onnx_model_in_a_folder_embeds(tmp_path, pooling, expected):
    write_model(tmp_path / "model")
    model = index.embedder(home_with(tmp_path, f'[embedding]\nname = "model"\npooling = "{pooling}"'))
    car, automobile, bread, both = model.embed(["car", "automobile", "bread", "car bread"])
    assert [car @ automobile, car @ bread, car @ both] == pytest.approx([1, 0, expected])


@pytest.mark.parametrize(
    ("name", "message"),
    [("./no such folder", 'name = "none"'), (".", "embedding.file"), ("broken", "cannot be loaded")],
)
def test_a_model_that_cannot_be_had_is_explained(tmp_path, name, message):
    write_model(tmp_path / "broken")
    (tmp_path / "broken" / "model.onnx").write_text("not a model")
    with pytest.raises(WikiError, match=message):
        index.embedder(home_with(tmp_path, f'[embedding]\nname = "{name}"')).embed(["car"])


def test_the_default_model_is_not_given_chinese(tmp_path):
    model = index.embedder(Home(tmp_path))
    assert model.understands("Où est le café?")
    assert not model.understands("limit-count 插件使用固定窗口算法")


def test_a_text_is_embedded_once_and_keeps_its_place(tmp_path, server):
    home = home_with(tmp_path, server.toml())
    first = index.embed_cached(home, ["car", "bread", "car"])
    second = index.embed_cached(home, ["bread", "automobile"])
    assert server.take() == ["car", "bread", "automobile"]
    assert second @ first.T == pytest.approx(np.array([[0, 1, 0], [1, 0, 1]]), abs=0.01)


def test_vectors_made_before_a_failure_are_not_made_again(tmp_path, server):
    home, texts = home_with(tmp_path, server.toml()), [f"text {number}" for number in range(100)]
    server.failure, server.fails_after = 400, 64
    with pytest.raises(WikiError, match=r"embedding\.base_url"):
        index.embed_cached(home, texts)
    server.failure = None
    index.embed_cached(home, texts)
    assert server.take() == texts


def test_a_damaged_vector_file_costs_only_its_vectors(tmp_path, server):
    home = home_with(tmp_path, server.toml())
    index.embed_cached(home, ["car"])
    (path,) = (tmp_path / "store").rglob("*.parquet")
    path.write_bytes(b"")
    assert (index.embed_cached(home, ["car"]) == index.embed_cached(home, ["car"])).all()
    assert server.take() == ["car", "car"]


def test_the_key_comes_from_the_named_variable_and_a_refusal_names_it(tmp_path, server, monkeypatch):
    monkeypatch.setenv("VECTOR_KEY", "wrong")
    server.failure = 401
    with pytest.raises(WikiError, match="VECTOR_KEY"):
        index.embedder(home_with(tmp_path, server.toml(api_key_env="VECTOR_KEY"))).embed(["car"])
    assert server.keys == {"Bearer wrong"}


@pytest.mark.slow
def test_the_default_model_finds_a_paraphrase_and_then_needs_no_network(build_wiki, monkeypatch):
    files = {"a.md": "# Fleet\n\nMechanics fix the automobiles.", "b.md": "# Canteen\n\nSoup is at noon."}
    project = build_wiki(files, "[embedding]\n")
    assert project.wiki().search("car repair").results[0].path == "a.md"

    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("The network was used."))
    model = index.Embedder(project.wiki().home.settings.embedding, project.home)
    alone, in_company = model.embed(["car repair"])[0], model.embed(["car repair", "soup " * 50])[0]
    assert (alone == in_company).all()

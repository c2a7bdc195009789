"""The embedding model and the reader."""

from typing import Annotated, Literal

from wiki_pipeline.settings.section import Section, doc

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_READER = "cross-encoder/ms-marco-MiniLM-L6-v2"


class EmbeddingSettings(Section, frozen=True):
    name: Annotated[
        str,
        doc(
            "An ONNX or BERT-family model on Hugging Face or in a folder (relative to the home), "
            'a model\'s name at `base_url`, or "none" for search without vectors.',
            min_length=1,
        ),
    ] = DEFAULT_MODEL
    file: Annotated[
        str | None,
        doc("The file within the model. Default: its int8 ONNX file, else `model.onnx`, else `model.safetensors`."),
    ] = None
    pooling: Annotated[
        Literal["mean", "cls"], doc("How an ONNX model's token vectors become one. Its model card says.")
    ] = "mean"
    max_tokens: Annotated[int, doc("How much of a chunk the model reads.", ge=8)] = 256
    query_prefix: Annotated[str, doc('Put before questions, such as "query: " for E5 models.')] = ""
    passage_prefix: Annotated[str, doc('Put before indexed text, such as "passage: " for E5 models.')] = ""
    multilingual: Annotated[
        bool | None,
        doc("Whether it reads scripts other than Latin. Default: false for the default model, else true."),
    ] = None
    min_similarity: Annotated[
        float, doc("The cosine below which this model's texts are unrelated: about 0.8 for E5.", ge=-1, le=1)
    ] = 0.3
    base_url: Annotated[str | None, doc("An OpenAI-compatible endpoint to use instead of ONNX.")] = None
    api_key_env: Annotated[
        str | None, doc("The environment variable that holds its key. Default: as for the chat models.")
    ] = None
    trusted: Annotated[bool, doc("Whether confidential text may be sent to that endpoint.")] = False

    @property
    def is_off(self) -> bool:
        return self.name.lower() == "none"

    @property
    def is_multilingual(self) -> bool:
        return self.name != DEFAULT_MODEL if self.multilingual is None else self.multilingual


class ReaderSettings(Section, frozen=True):
    name: Annotated[
        str,
        doc(
            "The cross-encoder that reads passages for `ask` and `search`: on Hugging Face, in a folder "
            '(relative to the home), or "none" to match by words and vectors alone.',
            min_length=1,
        ),
    ] = DEFAULT_READER
    file: Annotated[
        str | None,
        doc("The file within the model. Default: its int8 ONNX file, else `model.safetensors`, else `model.onnx`."),
    ] = None
    max_tokens: Annotated[int, doc("How much of a question and a window, together, the model reads.", ge=32)] = 256
    multilingual: Annotated[
        bool | None,
        doc("Whether it reads scripts other than Latin. Default: false for `ms-marco` models, else true."),
    ] = None
    windows: Annotated[int, doc("How many windows are read for an answer. Its time grows with this.", ge=1)] = 20
    min_confidence: Annotated[
        float, doc('Below this confidence the reply is "not found". Raise it for fewer wrong answers.', ge=0, le=1)
    ] = 0.5

    @property
    def is_off(self) -> bool:
        return self.name.lower() == "none"

    @property
    def is_multilingual(self) -> bool:
        return "ms-marco" not in self.name if self.multilingual is None else self.multilingual

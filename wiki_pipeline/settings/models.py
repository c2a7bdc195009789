"""Chat models and what they may cost."""

from typing import Annotated, Any

from msgspec import Meta

from wiki_pipeline.settings.section import Section, doc


class ModelSettings(Section, frozen=True):
    base_url: Annotated[str, doc("An OpenAI-compatible endpoint, such as `http://localhost:11434/v1`.")]
    name: Annotated[str, doc("The model's name at that endpoint.", min_length=1)]
    api_key_env: Annotated[
        str | None,
        doc(
            "The environment variable that holds the key. "
            "Default: `WIKI_API_KEY`, and for api.openai.com alone `OPENAI_API_KEY`."
        ),
    ] = None
    trusted: Annotated[bool, doc("Whether confidential text may be sent to it.")] = False
    revision: Annotated[str, doc("Change this when the same name serves new weights, to ask again.")] = ""
    context_tokens: Annotated[int, doc("The context that the server gives the model.", ge=2048)] = 8192
    max_output_tokens: Annotated[
        Annotated[int, Meta(ge=64)] | None,
        doc("The longest reply, reasoning included. Default: 30% of the context, and at most 8,192."),
    ] = None
    timeout_seconds: Annotated[float, doc("How long one request may take.", gt=0)] = 300
    retries: Annotated[int, doc("Further tries after a time-out, a 429 or a 5xx.", ge=0, le=10)] = 3
    concurrency: Annotated[int, doc("The most requests in flight, over all runs and workers.", ge=1)] = 4
    requests_per_minute: Annotated[int, doc("A rate limit over all runs and workers. 0: none.", ge=0)] = 0
    tokens_per_minute: Annotated[int, doc("The same, for input and output tokens.", ge=0)] = 0
    input_price: Annotated[float | None, doc("The price of a million input tokens, in any currency.")] = None
    output_price: Annotated[float | None, doc("The price of a million output tokens.")] = None
    options: Annotated[dict[str, Any], doc("Further fields of a request, such as `reasoning_effort`.")] = {}


class ModelsSettings(Section, frozen=True):
    extract: Annotated[ModelSettings | None, doc("The model that reads the prose. Without it, only the rules do.")] = (
        None
    )
    compile: Annotated[
        ModelSettings | None, doc("The stronger model, for merges, summaries, answers and core entities.")
    ] = None
    core: Annotated[tuple[str, ...], doc("Names of entities whose documents `models.compile` extracts as well.")] = ()
    core_from_queries: Annotated[
        int, doc("How many of the entities that are asked about most are core too. 0: none.", ge=0)
    ] = 20
    summaries: Annotated[bool, doc("Whether `models.compile` summarises pages and communities.")] = True
    infer_relations: Annotated[bool, doc("Whether `models.compile` proposes inferred relations.")] = True


class Budget(Section, frozen=True):
    max_tokens: Annotated[
        Annotated[int, Meta(ge=0)] | None, doc("A hard cap on input and output tokens for one build.")
    ] = None
    ledger: Annotated[
        str | None,
        doc("A Redis URL, where workers on several machines keep the cap and the limits together."),
    ] = None

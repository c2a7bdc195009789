"""`wiki models check`: tries each configured model on a built-in passage. No document is sent."""

import time

from msgspec import Struct
from msgspec.structs import replace

from wiki_pipeline import index
from wiki_pipeline.errors import WikiError
from wiki_pipeline.extract.model.extractor import ModelExtractor
from wiki_pipeline.home import Home
from wiki_pipeline.llm import Model, ModelFailed, Models, probes, served
from wiki_pipeline.records import SectionText, Statement
from wiki_pipeline.runtime import progress

# A shorter reply's time is mostly that of reading the prompt.
_TOKENS_FOR_A_RATE = 100
# About what a model writes for the passage.
_PASSAGE_REPLY_TOKENS = 300
_SCHEMA_FIX = "Replies may then need a second try. A current llama.cpp, Ollama or vLLM enforces schemas."


class TriedClaim(Struct, frozen=True):
    kind: str
    subject: str
    value: str
    #: Why the check rejected it.
    reason: str | None = None


class ModelCheck(Struct):
    """What could not be measured is None."""

    table: str
    name: str
    seconds: float | None = None
    output_tokens_per_second: float | None = None
    context_tokens: int | None = None
    #: False if the model read that much, and more was not tried.
    context_is_limit: bool = False
    json_schema: probes.SchemaSupport | None = None
    dimensions: int | None = None
    accepted: list[TriedClaim] = []
    doubtful: list[TriedClaim] = []
    rejected: list[TriedClaim] = []
    #: What would spoil a build, each with its fix.
    faults: list[str] = []
    #: What a build works around.
    advice: list[str] = []


class ModelsCheck(Struct, frozen=True):
    ok: bool
    models: list[ModelCheck]


def check_models(home: Home) -> ModelsCheck:
    models = Models(home)
    checks = [_check_chat(model, models) for model in (models.extract, models.compile) if model]
    if (embedder := index.embedder(home)) and embedder.settings.base_url:
        checks.append(_check_embedding(embedder, home.vocabulary.load("model_check")["passage"]))
    if not checks:
        raise WikiError(
            f"No model is configured. Add [models.extract], with `base_url` and `name`, to {home.path / 'wiki.toml'}."
        )
    return ModelsCheck(not any(check.faults for check in checks), checks)


def _check_chat(configured: Model, models: Models) -> ModelCheck:
    # With retries, a model that times out would keep the user waiting four times as long.
    model = Model(configured.home, configured.table, replace(configured.settings, retries=0), "")
    check, has_read = ModelCheck(model.table, model.name), False
    try:
        with progress.step(f"Waiting for {model.name} to say one word"):
            is_fast_enough = _one_word(check, model)
        if is_fast_enough:
            with progress.step(f"Waiting for {model.name} to read the passage"):
                has_read = _reading(check, model, models)
        with progress.step(f"Finding the context size of {model.name}"):
            _context(check, model, may_send=has_read)
    except ModelFailed as failure:
        check.faults.append(f"A call failed: {failure}.")
    except WikiError as error:
        check.faults.append(str(error))
    return check


def _one_word(check: ModelCheck, model: Model) -> bool:
    """Tries the schema, and tells whether the passage could be read in time."""
    timeout = model.settings.timeout_seconds
    for _ in range(2):  # a first call may be slow only because it loads the model
        with probes.measured(model) as cost:
            check.json_schema = probes.schema_support(model)
        rate = max(cost.output_tokens, 1) / cost.seconds
        if _PASSAGE_REPLY_TOKENS / rate <= timeout:
            break
    else:
        check.output_tokens_per_second = round(rate, 2)
        check.faults.append(
            f"One word took {cost.seconds:,.0f} s, so the passage would outlast `{model.table}.timeout_seconds` "
            f"({timeout:g}) and was not tried. Stop other work on the server's cores, name a smaller model, "
            f"or set that to {_timeout_for(model, rate)}."
        )
    if check.json_schema != "enforced":
        check.advice.append(f"The server {check.json_schema} the JSON schema. {_SCHEMA_FIX}")
    return not check.faults


def _timeout_for(model: Model, rate: float) -> int:
    return int(round(1.5 * model.max_output_tokens / rate, -1))


def _reading(check: ModelCheck, model: Model, models: Models) -> bool:
    """False if the call failed."""
    words, table, settings = model.home.vocabulary.load("model_check"), model.table, model.settings
    section = SectionText(words["passage"], (words["title"],), words["title"], "en")
    extractor = ModelExtractor(models, model.home.vocabulary)
    try:
        with probes.measured(model) as cost:
            found = extractor.try_on(model, section, probes.PURPOSE)
    except ModelFailed as failure:
        check.faults.append(f"Reading the passage failed: {failure}.")
        return False
    check.seconds = round(cost.seconds, 1)
    check.output_tokens_per_second = round(rate := cost.output_tokens / cost.seconds, 1)
    check.accepted, check.doubtful = (
        [TriedClaim(claim.kind, claim.subject or words["title"], _said(claim)) for claim in claims]
        for claims in (found.statements, found.doubts)
    )
    check.rejected = [TriedClaim(r.item.kind, r.item.subject, r.item.value, r.reason) for r in found.rejections]
    if not check.accepted:
        check.faults.append(
            f"It found nothing that the check accepts. Name a larger instruction model in `{table}.name`."
        )
    if (
        cost.output_tokens >= _TOKENS_FOR_A_RATE
        and (longest := model.max_output_tokens / rate) > settings.timeout_seconds
    ):
        check.faults.append(
            f"At this speed its longest reply takes {longest:,.0f} s, and `{table}.timeout_seconds` is "
            f"{settings.timeout_seconds:g}. Set it to {_timeout_for(model, rate)}."
        )
    return True


def _said(claim: Statement) -> str:
    """A relation's object says little without its type."""
    return f"{claim.qualifiers.get('predicate', '').replace('_', ' ')} {claim.value}".strip()


def _context(check: ModelCheck, model: Model, *, may_send: bool) -> None:
    table, settings = model.table, model.settings
    told = served.describe(settings, table)
    if told.slots and told.slots < settings.concurrency:
        check.advice.append(
            f"The server works on {told.slots} at a time, and requests that queue may time out. "
            f"Set `{table}.concurrency` to {told.slots}."
        )
    if not (told.context_tokens or may_send):
        return
    real, is_limit = (told.context_tokens, True) if told.context_tokens else probes.context(model)
    check.context_tokens, check.context_is_limit = real, is_limit
    if is_limit and (real or 0) < settings.context_tokens:
        check.faults.append(
            f"The server's context is less than `{table}.context_tokens` ({settings.context_tokens:,}). "
            f"Lower that{f' to {real}' if real else ''}, or give the server more: OLLAMA_CONTEXT_LENGTH for Ollama, "
            "-c for llama.cpp, --max-model-len for vLLM."
        )


def _check_embedding(embedder: index.Embedder, passage: str) -> ModelCheck:
    check, start = ModelCheck("embedding", embedder.settings.name), time.monotonic()
    try:
        check.dimensions = embedder.embed([passage, passage]).shape[1]
        check.seconds = round(time.monotonic() - start, 1)
    except WikiError as error:
        check.faults.append(str(error))
    return check

"""One structured request over HTTP, with bounded retries and every fault given its name."""

import logging
import re
import threading
import time
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import instructor
import openai
from instructor.core import InstructorRetryException
from instructor.v2.core.json import extract_json_from_codeblock
from openai.types.chat import ChatCompletion
from pydantic import BaseModel, ValidationError
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential, wait_random

from wiki_pipeline.errors import WikiError
from wiki_pipeline.llm import endpoint, replies, tokens
from wiki_pipeline.llm.errors import BudgetExhausted, ModelFailed, TooLong
from wiki_pipeline.llm.meter import Meter, Ticket
from wiki_pipeline.llm.refusals import LONGEST_WAIT_SECONDS, Refusal, brief
from wiki_pipeline.settings.models import ModelSettings
from wiki_pipeline.vocabulary import Vocabulary

S = TypeVar("S", bound=BaseModel)

BACKOFF_SECONDS = 0.5
_CONNECT_SECONDS = 4
# After this many calls in a row have used up their retries, the others fail at once for a while.
_FAILURES_BEFORE_REST = 8
_REST_SECONDS = 30
# One text may set a model brooding. This many in a row show that the settings are wrong.
_LOST_IN_THOUGHT_BEFORE_STOP = 3

_PAST_CONTEXT = re.compile(
    r"context.{0,20}(length|window|size)|too (long|large|many tokens)|maximum (model|input) length", re.I
)
# The last is llama.cpp's, for a model that puts its reply in a fence, as it then does at each try.
_NO_SCHEMA = re.compile(r"response.format|schema|structured|grammar|guided|match the expected \S+ format", re.I)

# It logs every fault as an error, and here each is raised with a better message.
logging.getLogger("instructor").setLevel(logging.CRITICAL)


class _Transient(Exception):
    """Worth another try."""


class _Adjusted(Exception):
    """The server refused something that requests will now leave out."""


class Client:
    def __init__(
        self, settings: ModelSettings, table: str, meter: Meter, max_output: int, vocabulary: Vocabulary
    ) -> None:
        self._settings = settings
        self._table = table
        self._meter = meter
        self._max_output = max_output
        self._vocabulary = vocabulary
        self._host = endpoint.host(settings, table)
        # Retries are ours: the two libraries' defaults multiply to twelve requests, none of them metered.
        self._openai = openai.OpenAI(
            base_url=settings.base_url,
            api_key=endpoint.key(settings, table) or "none",  # without one, the library would send $OPENAI_API_KEY
            max_retries=0,
            timeout=openai.Timeout(settings.timeout_seconds, connect=_CONNECT_SECONDS),
        )
        self._refused: frozenset[str] = frozenset()
        self._lock = threading.Lock()
        self._has_answered = False
        self._failures = 0
        self._lost_in_thought = 0
        self._resting_until = 0.0

    @property
    def refuses_schemas(self) -> bool:
        return "response_format" in self._refused

    def complete(self, purpose: str, system: str, user: str, schema: type[S]) -> S:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        while True:  # ends, since each adjustment is made once
            refused = self._refused
            mode = instructor.Mode.MD_JSON if "response_format" in refused else instructor.Mode.JSON_SCHEMA
            create: Any = instructor.patch(create=partial(self._send, purpose, refused), mode=mode)
            try:
                # One retry, in which the model is shown what was wrong with its reply.
                return create(response_model=schema, messages=messages, max_retries=1)
            except InstructorRetryException as error:  # it wraps whatever went wrong
                cause = error.__cause__
                if isinstance(cause, ValidationError):
                    first = cause.errors()[0]
                    where = ".".join(map(str, first["loc"])) or "the reply"
                    raise ModelFailed(f"the reply does not fit the schema ({where}: {first['msg']})") from None
                if not isinstance(cause, _Adjusted):
                    raise cause or error from None

    def _send(self, purpose: str, refused: frozenset[str], **request: Any) -> ChatCompletion:
        if time.monotonic() < self._resting_until:
            raise ModelFailed(f"{self._host} failed {_FAILURES_BEFORE_REST} calls in a row")
        tries = self._settings.retries + 1
        retrying = Retrying(
            retry=retry_if_exception_type(_Transient),
            stop=stop_after_attempt(tries),
            wait=wait_exponential(BACKOFF_SECONDS, max=32 * BACKOFF_SECONDS) + wait_random(0, BACKOFF_SECONDS),
            reraise=True,
        )
        try:
            completion = retrying(self._attempt, purpose, refused, request)
        except _Transient as fault:
            self._failures += 1
            if self._failures >= _FAILURES_BEFORE_REST:
                self._resting_until = time.monotonic() + _REST_SECONDS
            raise ModelFailed(f"{fault} (tries: {tries})") from None
        self._failures = 0
        return completion

    def _attempt(self, purpose: str, refused: frozenset[str], request: dict[str, Any]) -> ChatCompletion:
        prompt = "\n".join(message["content"] or "" for message in request["messages"])
        schema = str(request.get("response_format", ""))
        with self._meter.request(purpose, prompt, self._max_output, schema) as ticket:
            limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
            body = ({} if "temperature" in refused else {"temperature": 0}) | self._settings.options
            body = {name: value for name, value in body.items() if not name.startswith("max_")}
            try:
                completion = self._openai.chat.completions.create(
                    model=self._settings.name, extra_body=body | {limit: ticket.max_output}, **request
                )
            except openai.APIStatusError as error:
                ticket.cost = (0, 0)
                raise self._explain(error, refused, ticket) from None
            except openai.APIConnectionError as error:
                raise self._explain_silence(error, ticket) from None
            except ValueError:
                raise _Transient(f"{self._host} sent a reply that is not JSON") from None
            return self._accept(completion, prompt, ticket)

    def _accept(self, completion: Any, prompt: str, ticket: Ticket) -> ChatCompletion:
        """Books a reply, and leaves only its JSON in it."""
        if not isinstance(completion, ChatCompletion):
            ticket.cost = (0, 0)
            if self._has_answered:
                raise _Transient(f"{self._host} sent something other than a chat completion")
            raise self._wrong_url("it does not answer with chat completions")
        self._has_answered = True
        choice = completion.choices[0] if completion.choices else None
        reply = replies.read(completion, prompt)
        ticket.cost = (reply.input_tokens, reply.output_tokens)
        completion.usage = None  # instructor adds it up, and trips over the partial ones that proxies send
        if reply.is_cut_off and ticket.max_output < self._max_output:
            raise BudgetExhausted("`budget.max_tokens` left too little room for a whole reply.")
        if reply.is_lost_in_thought:
            raise self._explain_thought()
        if choice is None or choice.message is None:
            raise _Transient(f"{self._host} sent a reply with no message")
        self._lost_in_thought = 0
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise ModelFailed(f"the model refused: {brief(choice.message.refusal or 'content filter')}")
        if reply.is_cut_off:
            raise TooLong(f"the reply was cut off; see `{self._table}.max_output_tokens`")
        # Ollama drops input past its context without a word. Only the suspiciously round count shows it.
        read = reply.input_tokens
        if read > 1000 and (read + 8) % 1024 <= 16 and read < tokens.likely(prompt) * 0.85:
            raise TooLong(f"the server read only {read:,} tokens; see `{self._table}.context_tokens`")
        # Servers that accept a schema and ignore it send fences and reasoning in any mode.
        choice.message.content = reply.answer
        with suppress(ValueError):
            choice.message.content = extract_json_from_codeblock(reply.answer)
        return completion

    def _explain_thought(self) -> WikiError:
        """Not `TooLong`: less input does not shorten the thought, and each half would be paid for in full."""
        self._lost_in_thought += 1
        cure = (
            f"spent its {self._max_output:,} reply tokens on reasoning; raise `{self._table}.max_output_tokens`, or "
            f'set `{self._table}.options` to {{ reasoning_effort = "none" }} or "low" '
            "(for llama.cpp and vLLM, to { chat_template_kwargs = { enable_thinking = false } })"
        )
        if self._lost_in_thought >= _LOST_IN_THOUGHT_BEFORE_STOP:
            return WikiError(f"Call after call, {self._settings.name} {cure}.")
        return ModelFailed(f"the model {cure}")

    def _explain(self, error: openai.APIStatusError, refused: frozenset[str], ticket: Ticket) -> Exception:
        refusal = Refusal(error, self._settings, self._table, self._vocabulary)
        status, table, text, said = refusal.status, self._table, refusal.text, refusal.said
        if fault := refusal.of_the_account(has_answered=self._has_answered):
            return fault
        if status in (400, 404) and re.search(r"model.{0,100}(not found|not exist)|invalid model", text, re.I):
            return WikiError(f'`{table}.name`: {self._host} has no model "{self._settings.name}" ({said}).')
        if status in (404, 405):
            return self._wrong_url(said)
        if status == 429 or status == 503:
            if refusal.wait > LONGEST_WAIT_SECONDS:
                self._resting_until = time.monotonic() + _REST_SECONDS
                return ModelFailed(f"{self._host} asks for a wait of {refusal.wait:,.0f} s ({said})")
            ticket.pause = refusal.wait
            return _Transient(said)
        if status == 413 or _PAST_CONTEXT.search(text):
            return TooLong(f"the input is past the model's context; see `{table}.context_tokens` ({said})")
        if feature := self._unsupported(status, text, refused):
            with self._lock:
                self._refused |= {feature}
            return _Adjusted()
        return _Transient(said) if refusal.is_passing else ModelFailed(said)

    def _unsupported(self, status: int, text: str, refused: frozenset[str]) -> str | None:
        """The part of the request that the server seems not to know."""
        suspects = {
            "max_tokens": "max_completion_tokens" in text,
            "temperature": "temperature" in text,
            # Not every server says what it dislikes, so the schema is the first thing to go.
            "response_format": _NO_SCHEMA.search(text) or (status in (400, 422) and not self._has_answered),
        }
        return next((name for name, named in suspects.items() if named and name not in refused), None)

    def _explain_silence(self, error: openai.APIConnectionError, ticket: Ticket) -> Exception:
        cause = error.__cause__
        if type(cause).__name__ in ("ConnectError", "ConnectTimeout", "ProxyError", "UnsupportedProtocol"):
            ticket.cost = (0, 0)
            if not self._has_answered:
                return self._wrong_url(f"cannot connect: {cause}")
        if isinstance(error, openai.APITimeoutError):
            return _Transient(f"no reply in time; see `{self._table}.timeout_seconds`")
        return _Transient(f"the connection to {self._host} broke: {cause}")

    def _wrong_url(self, why: str) -> WikiError:
        return WikiError(
            f"`{self._table}.base_url`: no model answers at {self._host} ({why}). "
            "Check that the server runs, and that the URL ends as it documents, usually in /v1."
        )
